# SPDX-License-Identifier: GPL-2.0
# Counting the stock drivers' work.
load lib

setup_file() {
	rxe_up
	lio_up
	iser_login
	export ISER_DISK=$DISK
	module_up chain_verify=1
}

setup() {
	DISK=$ISER_DISK
	cqscope watch
	cqscope reset
}

known_mix() {
	run_fio randread --number_ios=750 >/dev/null
	run_fio randwrite --bs=64k --number_ios=100 >/dev/null
}

# counted INITIATOR TARGET [BATCH]: what known_mix must give.
counted() {
	within 10 shows stat "(owner(\"$1\") | (.posted | del(.recv)) == {reg_mr: 850, send: 850} and
			all(.posted.recv, .latency_ns.count * ${3:-1}; . - 850 | fabs < ${3:-1})) and
		(owner(\"$2\").posted == {rdma_write: 750, rdma_read: 100, send_with_inv: 850, recv: 850})"
	counters_balance
}

stacks_were_remembered() {
	shows stat '.store | .verified > 1000 and .remembered > 9 * .walked and .disagreements == 0 and .dropped == 0'
}

@test "iSER, logged in before the module was loaded, is counted exactly" {
	known_mix
	counted ib_iser ib_isert "$ISER_BATCH"
	stacks_were_remembered
	shows chains '[.chains[] | select(.owner == "ib_iser")] |
		all(.source == "post" and (.frames[0].function | test("^iser_"))) and
		((map(.count) | add) - 850 - 850 / '"$ISER_BATCH"' | fabs < 1)'
	shows chains '[.chains[] | select(.owner == "ib_isert")] | length > 0 and all(through("^isert_"))'
	shows chains 'all(.chains[].frames[]; .module != "cqscope")'
}

@test "debugfs agrees with the command" {
	known_mix
	counted ib_iser ib_isert "$ISER_BATCH"
	within 10 shows stat 'owner("ib_isert").pending == 128'
	cqscope stat --json >"$BATS_TEST_TMPDIR/stat"
	gojq -r '.totals | "posted \([.posted[]] | add)", (.posted | to_entries[] | "posted.\(.key) \(.value)"),
		(to_entries[] | select(.value | numbers) | "\(.key) \(.value)"),
		(.bytes | to_entries[] | "bytes.\(.key) \(.value)"),
		(.commands | "commands.latency_ns.max \(.latency_ns.max)",
			(to_entries[] | select(.value | numbers) | "commands.\(.key) \(.value)")),
		(.latency_ns | to_entries[] | "latency_ns.\(.key) \(.value)")' "$BATS_TEST_TMPDIR/stat" |
		sort | diff - <(sed '/^initiator/,$d' "$DEBUGFS"/counters | sort)
	grep -q 'owner ib_isert posted 2550 ' "$DEBUGFS"/qps
	grep -q '^id ' "$DEBUGFS"/chains
	cqscope chains --json | gojq -r '.chains[] | "\(.id) \(.count)"' | sort |
		diff - <(awk '$1 == "id" { print $2, $6 }' "$DEBUGFS"/chains | sort)
}

@test "a write of 4 KiB is one send at each end" {
	run_fio randwrite --number_ios=192 >/dev/null
	within 10 shows stat 'all(.owners[]; .posted == {send: 192, recv: 192})'
}

@test "unwatch keeps what was recorded, and records no more" {
	one_by_one read 4k 10
	cqscope unwatch
	one_by_one read 4k 10
	shows stat 'owner("ib_iser") | .posted.send == 10 and .pending == 0 and .abandoned > 0'
	counters_balance
	cqscope watch
	one_by_one read 4k 10
	shows stat 'owner("ib_iser").posted.send == 20'
	counters_balance
}

@test "the counters balance when watching starts and is reset under load" {
	cqscope unwatch
	in_background run_fio randrw --time_based --runtime=6 --output=/dev/null
	for _ in 1 2 3; do
		sleep 0.5
		cqscope watch
		cqscope reset
		cqscope unwatch
	done
	cqscope watch
	wait "$JOB"
	counters_balance
	shows stat '.totals | .pending <= 256 and .failed == 0'
}

@test "stat --interval gives rates" {
	in_background run_fio randread --time_based --runtime=60 --output=/dev/null
	within 30 shows stat '.totals.completed > 0'
	cqscope stat --interval 300ms --count 3 --json |
		holds 'length == 3 and .[2].totals.completed - .[1].totals.completed == .[2].interval.totals.completed' --slurp
	cqscope stat --interval 300ms --count 1 | grep -q 'POSTED/s'
	pkill -x fio
	wait "$JOB" || true
}

@test "watch -- COMMAND counts only that, passes on its status, and leaves watching as it was" {
	one_by_one read 4k 5
	cqscope watch --json -- dd if="$DISK" of=/dev/null iflag=direct bs=4k count=7 status=none |
		holds 'owner("ib_iser").posted.send == 7'
	shows stat '.devices[0].watched'
	cqscope unwatch
	fails_with 3 OWNER cqscope watch -- sh -c 'exit 3'
	fails_with 127 no-such-program cqscope watch -- no-such-program
	fails_with 143 OWNER cqscope watch -- sh -c 'kill $$'
	shows stat '.devices[0].watched | not'
}

@test "after a reset within COMMAND, the summary counts from there and says so" {
	one_by_one read 4k 5
	cqscope watch --json -- \
		sh -c "cqscope reset && dd if=$DISK of=/dev/null iflag=direct bs=4k count=200 status=none" \
		2>"$BATS_TEST_TMPDIR/warning" | holds 'owner("ib_iser").posted.send == 200'
	grep 'was reset while the command ran' "$BATS_TEST_TMPDIR/warning"
	shows stat ".resets == $(counter resets)"
}

@test "--fail-on-error fails for an error, but not for a teardown or an earlier error" {
	faulty="cqscope load --address $ADDR --fault bad-rkey || true"
	cqscope watch -- sh -c "$faulty"
	fails_with 1 rem_access_err cqscope watch --fail-on-error -- sh -c "$faulty"
	cqscope watch --fail-on-error -- cqscope load --address "$ADDR" --ios 10
}

@test "--fail-on-error fails for an error that a reset has wiped" {
	fails_with 1 "Errors: $BAD_KEY_ERRORS, whose records were lost or reset" cqscope watch --fail-on-error -- \
		sh -c "cqscope load --address $ADDR --fault bad-rkey; cqscope reset"
	cqscope watch --fail-on-error -- cqscope reset
}

@test "top's owner agrees with its only QP, under load" {
	in_background run_fio randread --time_based --runtime=600 --output=/dev/null
	within 30 shows stat '.totals.completed > 0'
	cqscope top --json --interval 300ms --count 4 >"$BATS_TEST_TMPDIR/lines"
	pkill -x fio
	wait "$JOB" || true
	holds 'any(.interval.totals.completed > 0) and all(.[] | ., .interval;
		[owner("ib_iser"), (.qps[] | select(.owner == "ib_iser")) | {posted, completed, latency_ns}] |
		length == 2 and .[0] == .[1])' --slurp <"$BATS_TEST_TMPDIR/lines"
}

@test "after a late watch, pending says what it cannot know, until a send completes" {
	cqscope unwatch
	cqscope pending | grep 'No device is being watched'
	cqscope watch
	cqscope pending | grep 'Not known: whether ib_iser'
	shows 'stat --qps' 'all(.qps[]; .adopted and .state == "rts" and .connection.peer_qpn > 0)'
	one_by_one read 4k "$ISER_BATCH"
	within 10 shows pending '.partial == [] and .no_receives == []'
}

@test "a user-space QP is listed with its process, and a summary tells of it" {
	modprobe rdma_ucm
	in_background rping -s -a "$ADDR"
	server=$JOB
	within 30 shows events 'any(.events[]; .type == "listening")'
	in_background rping -c -a "$ADDR"
	within 30 shows 'stat --qps' "[.user_qps[] | select(.owner == \"rping\" and .established) | .pid] | sort == [$server, $JOB]"
	kill -STOP "$JOB"
	cqscope stat --qps | grep -E "rping\[$JOB\] +rc +rts +$ADDR:[0-9]+ +$ADDR:7174 "
	cqscope watch -- true | paste -sd ' ' | grep 'requests and errors are not seen: 2 of rping'
	kill -KILL "$JOB" "$server"
	within 30 shows stat '.user_qps == [] and .user_qps_seen == {rping: 2}'
	cqscope watch --json -- true | holds '.user_qps_seen == {}'
}

@test "in another network namespace, it says that" {
	[[ $GUEST != frames ]] || skip "this small kernel has no network namespaces"
	fails_with 1 'is loaded, but.*initial network namespace' unshare --net cqscope stat
}

@test "a stream ends when its reader does" {
	for command in 'incidents --follow' 'stat --interval 1h' 'top --json --interval 1h'; do
		# shellcheck disable=SC2086
		timeout 60 cqscope $command | true
		((PIPESTATUS[0] == 0))
	done
}

@test "the metrics are valid, and say what stat says" {
	one_by_one read 4k 32
	cqscope stat --prometheus >"$BATS_TEST_TMPDIR/metrics"
	grep -Fx 'cqscope_posted_total{device="rxe0",owner="ib_iser",opcode="send"} 32' "$BATS_TEST_TMPDIR/metrics"
	grep -Fx 'cqscope_latency_seconds_count{device="rxe0",owner="ib_iser"} '$((32 / ISER_BATCH)) "$BATS_TEST_TMPDIR/metrics"
	promtool check metrics <"$BATS_TEST_TMPDIR/metrics"
	names=$(grep -oE 'cqscope_[a-z_]+' user/dist/alerts.yml)
	for name in $names; do
		grep -q "^${name}[{ ]" "$BATS_TEST_TMPDIR/metrics"
	done
}

@test "NVMe-RDMA, connected while watching, is counted exactly" {
	nvmet_up
	nvme_connect
	cqscope reset
	known_mix
	counted nvme_rdma nvmet_rdma
	stacks_were_remembered
	# shellcheck disable=SC2016
	shows 'stat --qps' '. as {$qps, $cqs} | all($qps[] | select(.owner == "nvme_rdma"); . as $host |
		.state == "rts" and .established and .mtu == 4096 and .send_size > 0 and .age_ns > 0 and
		.endpoints.side == "active" and .endpoints.remote_port == 4420 and
		any($qps[]; .qpn == $host.connection.peer_qpn and .owner == "nvmet_rdma" and
			.endpoints.side == "passive" and .endpoints.remote_port == $host.endpoints.local_port) and
		any($cqs[]; .serial == $host.send_cq and .size > 0 and .demand >= $host.send_size))'
	nvme_disconnect
	shows stat 'owner("nvme_rdma") | .posted.reg_mr == 850 and .pending == 0'
}

@test "SRP, which has two CQs and an SRQ, balances" {
	[[ $GUEST != frames ]] || skip "this small kernel has no SRP"
	srp_up
	cqscope reset
	known_mix
	# On a slow machine SRP sends some commands again.
	# shellcheck disable=SC2016
	within 10 shows stat 'owner("ib_srp").posted.send as $sent | $sent >= 850 and
		owner("ib_srpt").posted.send == $sent'
	counters_balance
	stacks_were_remembered
	# It polls its send CQ only when it needs a buffer.
	within 10 shows pending '[.pending[] | select(.owner == "ib_srp")] | all(.idle) and any(.unpolled)'
	cqscope stat --prometheus | grep -x 'cqscope_oldest_due_seconds.*"ib_srp"} 0.0*'
	set_all /sys/class/srp_remote_ports/* delete=1
}

@test "only the devices named are watched; with none named, later ones too" {
	cqscope unwatch
	cqscope watch rxe0
	ip link add net1 up type dummy
	ip address add 198.51.100.1/24 dev net1
	rdma link add rxe1 type rxe netdev net1
	shows stat '.devices | map(.watched) == [true, false]'
	rdma link delete rxe1
	cqscope watch
	rdma link add rxe1 type rxe netdev net1
	cqscope load --address 198.51.100.1 --ios 10
	shows stat 'any(.accounts[]; .device == "rxe1" and .posted.reg_mr == 12)'
}

@test "a busy device that takes a deleted one's name has one account, and no phantom completions" {
	ip link add net2 up type dummy
	ip address add 203.0.113.1/24 dev net2
	rdma link add earlier type rxe netdev net2
	cqscope load --address 203.0.113.1 --ios 10
	cqscope load --address "$ADDR" --ios 10
	rdma link delete earlier
	one_by_one read 4k 20
	cqscope watch --json -- sh -c "rdma dev set rxe0 name earlier &&
		dd if=$DISK of=/dev/null iflag=direct bs=4k count=7 status=none" >"$BATS_TEST_TMPDIR/summary"
	cqscope stat --prometheus | sed 's/ [^ ]*$//' | grep -v '^#' | sort | uniq -d >"$BATS_TEST_TMPDIR/twice"
	rdma dev set earlier name rxe0
	diff /dev/null "$BATS_TEST_TMPDIR/twice"
	holds '[.accounts[] | select(.posted.send > 0 and .owner != "ib_isert") | [.device, .owner, .posted.send]] ==
		[["earlier", "ib_iser", 7]]' <"$BATS_TEST_TMPDIR/summary"
}

@test "with no room for incidents, --fail-on-error still fails" {
	rmmod cqscope
	module_up incident_capacity=0
	fails_with 1 "Errors: $BAD_KEY_ERRORS, " cqscope watch --fail-on-error -- sh -c "cqscope load --address $ADDR --fault bad-rkey; true"
	cqscope incidents | grep -x 'No incident is in the log.'
}

@test "with no room for ledgers, requests are still counted" {
	rmmod cqscope
	module_up watch=1 ledger_mb=0
	one_by_one read 4k 32
	shows stat 'owner("ib_iser") | .posted.send == 32 and .abandoned == 96 and .untracked == '$((32 + 32 / ISER_BATCH))
	counters_balance
}

@test "a shallow, small store truncates and counts its drops" {
	rmmod cqscope
	fails_with 1 Invalid module_up chain_depth=1000
	dmesg | grep -q 'chain_depth=1000 is out of range'
	module_up watch=1 chain_depth=2 chain_capacity=1
	one_by_one read 4k 32
	shows chains '(.chains | length == 1 and all(.truncated and .count == 32)) and .dropped == '$((64 + 32 / ISER_BATCH))
	cqscope stat | grep -q 'raise the module parameter chain_capacity'
}

@test "loading, watching and unloading under fio harm nothing" {
	rmmod cqscope
	survives_cycles 10
}
