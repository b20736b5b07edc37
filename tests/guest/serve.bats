# SPDX-License-Identifier: GPL-2.0
# 'cqscope serve', with initiators that are not ours.
load lib

setup_file() {
	rxe_up
	modprobe rdma_ucm
	module_up
	iscsid_up
}

setup() {
	cqscope reset
}

teardown() {
	iser_logout || true
	[[ -z ${SERVER:-} ]] || stop_serving
}

# verify SIZE BYTES
verify() {
	run_fio randwrite --bs="$1" --size="$2" --verify=crc32c --verify_fatal=1 >/dev/null
}

# iscsiadm loses an answer that comes before its sending call has returned, so nothing may overtake it.
discover() {
	local status=0

	set_all /sys/devices/system/cpu/cpu1 online=0
	chrt --fifo 1 iscsiadm -m discovery -t sendtargets -I iser -p "$ADDR" || status=$?
	set_all /sys/devices/system/cpu/cpu1 online=1
	return $status
}

no_errors() {
	shows stat '.iser.target.errors | del(.unsupported) | all(. == 0)'
}

@test "discovery finds the target, and fio verifies 512 bytes, 12 KiB and 1 MiB" {
	serve --size 32M
	discover | grep -Fx "$ADDR:3260,1 $IQN"
	iscsiadm -m node -o delete
	iser_login
	(($(blockdev --getsize64 "$DISK") == 32 << 20))
	verify 512 256k
	verify 12k 3M
	verify 1M 8M
	iser_logout
	no_errors
}

@test "a file system survives a new login" {
	serve
	iser_login
	mkfs.ext4 -q "$DISK"
	mount "$DISK" /mnt
	cp "$BUILD/cqscope.ko" /mnt
	umount /mnt
	iser_logout
	iser_login
	fsck.ext4 -fn "$DISK"
	mount "$DISK" /mnt
	cmp "$BUILD/cqscope.ko" /mnt/cqscope.ko
	umount /mnt
	no_errors
}

@test "an initiator that offers CHAP is let in without it" {
	serve
	iser_login node.session.auth.{authmethod=CHAP,username=someone,password=not-asked-for}
	no_errors
}

@test "writes arrive by every mix of immediate and unsolicited data" {
	serve
	for keys in 'Yes No' 'No No' 'No Yes' 'Yes Yes'; do
		iser_login node.session.iscsi.ImmediateData="${keys% *}" node.session.iscsi.InitialR2T="${keys#* }"
		grep -qx "$([[ ${keys#* } == Yes ]] && echo 1 || echo 0)" /sys/class/iscsi_session/*/initial_r2t
		run_fio randwrite --bsrange=512-64k --size=2M --verify=crc32c --verify_fatal=1 >/dev/null
		iser_logout
	done
	no_errors
}

@test "the initiator invalidates for itself if the target will not" {
	serve --local-invalidate
	iser_login
	cqscope watch
	verify 64k 2M
	shows stat 'owner("ib_iser").posted.local_inv > 0 and (owner("cqscope").posted | has("send_with_inv") | not)'
	cqscope unwatch
}

@test "pings in both directions keep an idle session" {
	serve --timeout 5s
	iser_login
	sleep 12
	one_by_one read 4k
	iser_logout
	iser_login node.conn[0].timeo.noop_out_{interval=1,timeout=3}
	sleep 6
	one_by_one read 4k
	no_errors
	grep -q '2 accepted, 0 failed' "$SERVER_LOG"
}

@test "what is not implemented, or out of range, gets sense data" {
	serve
	iser_login
	sg_inq "$DISK" | grep -qi cqscope
	sg_luns "$DISK" | grep -q 0000000000000000
	sg_sync "$DISK"
	fails_with 9 'Invalid command operation code' sg_raw "$DISK" c1 00 00 00 00 00
	fails_with 22 'out of range' sg_raw -r 512 "$DISK" 28 00 7f ff ff ff 00 00 01 00
	shows stat '.iser.target.errors | .bad_lba == 1 and .unsupported >= 1'
	verify 4k 64k
}

@test "task management: a lost response is aborted, and the unit can be reset" {
	serve --fault drop-response --fault-at 20
	cqscope watch
	cqscope reset
	iser_login
	echo 2 >"/sys/block/${DISK##*/}/device/timeout"
	one_by_one read 4k 40
	sg_reset --no-esc --device "$DISK"
	shows stat 'all(owner("ib_iser", "cqscope").commands; .aborted == 1 and .unread == 0)'
	within 10 shows pending '.commands == []'
	cqscope unwatch
	verify 4k 64k
	grep -q '1 accepted, 0 failed' "$SERVER_LOG"
}

@test "several initiators share the disk at once" {
	serve
	iser_login
	in_background cqscope load --address "$ADDR" --target "$IQN" --connections 3 --size 8M --rw mix \
		--verify --overwrite --time 3s
	run_fio randwrite --offset=32M --size=2M --verify=crc32c --verify_fatal=1 >/dev/null
	wait "$JOB"
	no_errors
}

@test "it listens only where it was told, under its own name, for as many as it was told" {
	ip address add 192.0.2.7/24 dev net0
	serve --connections 2
	fails_with 1 'refused the connection' cqscope load --address 192.0.2.7 --target "$IQN"
	fails_with 1 'no target of this name' cqscope load --address "$ADDR" --target "$IQN".other
	fails_with 1 'something else listens' cqscope serve --address "$ADDR" --target "$IQN"
	fails_with 1 'no RDMA device has address' cqscope serve --address 0.0.0.0 --target "$IQN"
	within 10 grep -q '0 connected, 1 accepted' "$SERVER_LOG"
	iser_login
	fails_with 1 'has no room.*serve --connections' cqscope load --address "$ADDR" --target "$IQN" --connections 2
	shows stat '.iser.target.errors.too_many_connections == 1'
	verify 4k 64k
}

@test "a load says what depth the window let it reach, and when the target has no room" {
	serve --size 1M --connections 1024
	cqscope load --address "$ADDR" --target "$IQN" --depth 256 --ios 300 |
		grep "^Depth  *64 of 256 was reached: the target's command window"
	set_all /sys/module/cqscope/parameters memory_budget_mb=50
	fails_with 1 'the target at .* has no room: .*memory budget' \
		cqscope load --address "$ADDR" --target "$IQN" --connections 20
	set_all /sys/module/cqscope/parameters memory_budget_mb=0
	within 10 grep -E 'refused for lack of memory: serve needs .* load \(pid [0-9]+\) holds' "$SERVER_LOG"
}

# bats test_tags=long
@test "initiators that keep coming and going do not flood the output, whose last line is right" {
	serve --size 1M
	began=$SECONDS
	cqscope load --address "$ADDR" --target "$IQN" --depth 1 --ios 1 --warmup 250ms --runs 45 >/dev/null
	stop_serving
	printed=$(grep -c accepted "$SERVER_LOG")
	((printed >= 30 && printed <= 32 + (SECONDS - began) / 10))
	tail -n 1 "$SERVER_LOG" | grep '45 accepted, 0 failed'
}

@test "a peer that breaks the rules gets a counted refusal, and harms no other session" {
	serve --timeout 5s
	iser_login
	in_background run_fio randwrite --size=1M --verify=crc32c --verify_fatal=1 --time_based \
		--runtime=8 --output=/dev/null
	for case in silence=timeout endless-login=login_failed early-command=bad_opcode \
		long-segment=bad_length excess-data=bad_length wrong-offset=bad_offset wrong-tag=bad_tag \
		no-stag=bad_stag wrong-cmdsn=bad_sequence far-lba=bad_lba; do
		before=$(counter "target.${case#*=}")
		rogue "$ADDR" "$IQN" "${case%=*}"
		echo "$case"
		(($(counter "target.${case#*=}") == before + 1))
	done
	wait "$JOB"
	[[ $(cat /sys/class/iscsi_session/*/state) == LOGGED_IN ]]
	within 10 grep -q '1 connected, 11 accepted' "$SERVER_LOG"
}

# bats test_tags=long
@test "the stock initiator recovers from each fault that ends a connection" {
	for fault in bad-rkey bad-lkey bad-opcode overlong-send disconnect; do
		serve --fault $fault --fault-at 20 --size 1M
		iser_login node.conn[0].timeo.noop_out_{interval=1,timeout=4}
		one_by_one read 4k 40
		within 10 grep -q ' 2 accepted' "$SERVER_LOG"
		iser_logout
		stop_serving
	done
}
