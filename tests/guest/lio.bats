# SPDX-License-Identifier: GPL-2.0
# 'cqscope load' against the kernel's LIO target.
load lib

setup_file() {
	rxe_up
	lio_up 4096
	module_up
}

setup() {
	cqscope reset
}

lio_load() {
	cqscope load --address "$ADDR" --target "$IQN" --initiator "$HOST_IQN" "$@"
}

@test "verified loads pass" {
	verifies lio_load
	lio_load --ios 200 --local-invalidate --rw mix --bs 64k --overwrite
}

@test "IPv6" {
	cqscope load --address "[$ADDR6]:3260" --target "$IQN" --initiator "$HOST_IQN" --ios 100 --json |
		holds '.ios == 100'
}

@test "a depth beyond the command window waits for it" {
	lio_load --depth 256 --ios 1000 --json | holds '.ios == 1000 and .errors == 0'
}

@test "nothing is written without --overwrite" {
	written() {
		cat "$LIO"/core/rd_mcp_0/iser/statistics/scsi_lu/write_mbytes
	}
	before=$(written)
	fails_with 2 --overwrite lio_load --rw write
	fails_with 2 --overwrite lio_load --verify
	lio_load --bs 64k --ios 50
	(($(written) == before))
}

@test "capacity and block size come from the target" {
	fails_with 1 'blocks of 4096 bytes' lio_load --bs 512
	fails_with 1 'holds only 67108864 bytes' lio_load --size 65M
}

# login_fails REGEX COMMAND...: LIO's disconnection can overtake its refusal, but not every time.
login_fails() {
	local text

	for _ in {1..30}; do
		text=$("${@:2}" 2>&1) && return 1
		[[ $text == *"disconnected during the login: check"* ]] || break
	done
	echo "$text"
	[[ $text =~ $1 ]]
}

@test "refusals of a login are put in words" {
	[[ $GUEST != newest ]] || skip "this kernel's LIO always flushes its refusal before that has left"
	login_fails 'login failed.*name' cqscope load --address "$ADDR" --target "$IQN".other
	login_fails 'does not admit this initiator' cqscope load --address "$ADDR" --target "$IQN"
	set_all "$LIO_GROUP" attrib/authentication=1
	login_fails 'wants authentication' lio_load
	set_all "$LIO_GROUP" attrib/authentication=0
}

@test "refusals of a command are put in words" {
	fails_with 1 'LUN 5 failed.*(no such|not supported|not exist)' lio_load --lun 5
	set_all "$LIO_GROUP/acls/$HOST_IQN/lun_0" write_protect=1
	fails_with 1 'a write of LUN 0 failed.*protected' lio_load --rw write --overwrite
	set_all "$LIO_GROUP/acls/$HOST_IQN/lun_0" write_protect=0
}

@test "its pings are answered, and a unit attention is retried" {
	set_all "$LIO_GROUP/acls/$HOST_IQN/attrib" nopin_timeout=3 nopin_response_timeout=3
	cqscope watch
	in_background lio_load --rate 1 --connections 8 --time 10s --json >"$BATS_TEST_TMPDIR/out"
	within 30 shows stat '.iser.initiator.commands > 0'
	mkdir "$LIO_GROUP/lun/lun_1" "$LIO_GROUP/acls/$HOST_IQN/lun_1"
	ln -s "$LIO/core/rd_mcp_0/iser" "$LIO_GROUP/lun/lun_1/disk"
	ln -s "$LIO_GROUP/lun/lun_1" "$LIO_GROUP/acls/$HOST_IQN/lun_1/disk"
	wait "$JOB"
	holds '.ios == 10 and .errors == 0' <"$BATS_TEST_TMPDIR/out"
	shows stat '.iser.initiator.errors.retried > 0'
	shows 'chains --owner ib_isert' 'any(.chains[].frames; .[0].function == "isert_post_response" and
		(.[1].function | test("tx_thread|immediate_queue|nopin")))' # the pings
	cqscope unwatch
}

@test "it outlives the initiator's faults" {
	for fault in bad-rkey bad-lkey bad-opcode overlong-send disconnect; do
		fails_with 1 'load failed' lio_load --fault $fault --fault-at 20 --ios 100 --timeout 3s
	done
	lio_load --ios 100
}
