# SPDX-License-Identifier: GPL-2.0
# A healthy consumer raises no alarm: while it connects, works, rests, starts again and leaves.
# Those that have connected stay for the later cases, so that all rest at the same time.
load lib
load ../consumers/lib

SCRAPES=/run/out/scrapes
CONNECTED=/run/connected

setup_file() {
	rm -rf $SCRAPES
	mkdir $SCRAPES
	wire_up
	module_up watch=1
}

teardown() {
	[[ ${BATS_TEST_COMPLETED:-} ]] || cqscope save --no-lines "/run/out/case-${BATS_TEST_TMPDIR##*/}.json"
}

scrape() {
	cqscope stat --prometheus >"$SCRAPES/$1"
}

nothing_is_late() {
	shows 'pending --no-lines --older-than 5s' 'none(.pending[]; .idle | not)'
}

# A guest that stalls makes any request late for a moment.
is_silent() {
	local text

	within 10 nothing_is_late
	text=$(cqscope pending --no-lines --older-than 1h | tee /dev/stderr)
	[[ $text == "No request "* && $text != *"no receives"* ]]
}

has_no_failure() {
	shows 'why --no-lines' '.findings == []'
	shows 'incidents --no-lines' 'none(.incidents[]; .kind != "teardown" or .cause != null) and .lost == 0'
	shows stat '.totals.failed + .totals.rejected + .missed + .strays + .store.dropped == 0 and
		all(.totals, .owners[], .qps[], .srqs[]; balances)'
	shows 'events --no-lines' 'any(.events[]; .type == "established") and none(.events[]; .type |
		test("^(no_|reject|unreachable|abandoned|port_down)|_(error|failed|refused)$"))'
}

# looking COMMAND...: keeps what 'pending' says while the command runs.
looking() {
	in_background "$@"
	while kill -0 "$JOB" 2>/dev/null; do
		cqscope pending --no-lines --json >>"$BATS_TEST_TMPDIR/looks"
		sleep 1
	done
	wait "$JOB"
}

# busy NAME OWNER...
busy() {
	local owner

	looking "$1_connect"
	echo "$1" >>$CONNECTED
	looking "$1_work" 120
	for owner in "${@:2}"; do
		shows stat "owner(\"$owner\").completed >= 50"
	done
	holds 'all(.no_receives == [])' --slurp <"$BATS_TEST_TMPDIR/looks"
}

# each VERB [ARGUMENT]
each() {
	local name

	[[ -s $CONNECTED ]] || skip "it needs the cases that connect a consumer"
	for name in $(<$CONNECTED); do
		"${name}_$1" "${@:2}"
	done
}

@test "busy: iSER" {
	scrape busy.before
	busy iser ib_iser ib_isert
}

@test "busy: NVMe" {
	busy nvmf nvme_rdma nvmet_rdma
}

@test "busy: SRP, which polls its send CQ only when it needs a buffer" {
	busy srp ib_srp ib_srpt
}

@test "busy: 9p, which posts a receive for each request" {
	[[ $GUEST != 5.10 && $GUEST != 6.1 ]] || skip "on this kernel the file cannot be opened with O_DIRECT"
	busy 9p 9pnet_rdma
}

@test "busy: RDS" {
	[[ $GUEST != newest ]] || skip "this kernel's RDS leaks and warns when it is unloaded, also without cqscope"
	busy rds rds_rdma
}

@test "busy: SMC-R" {
	[[ $GUEST != 5.10 ]] || skip "this kernel's SMC-R cannot use RoCE v2"
	[[ $GUEST != 6.1 ]] || skip "this kernel's SMC makes no QP on these devices, and falls back to TCP"
	[[ $GUEST != newest ]] || skip "this kernel is built without SMC"
	busy smc smc
}

@test "busy: NFS" {
	busy nfs rpcrdma
}

@test "busy: rtrs, which has one wr_cqe for sends and receives" {
	[[ $GUEST == 6.12 ]] || skip "Debian does not configure rtrs, and only the source of 6.12 is at hand"
	busy rtrs rtrs_core
}

@test "none of them has had a failure" {
	scrape busy.after
	is_silent
	has_no_failure
}

@test "idle: nothing is late" {
	each work 6 # which leaves SRP with sends that it has not polled
	scrape idle.before
	cp $SCRAPES/{idle,waking}.before
	sleep 10
	scrape idle.after
	cqscope save --no-lines /run/out/idle.json
	is_silent
	has_no_failure
}

@test "after the rest, all work again" {
	each work 30
	scrape waking.after
	is_silent
}

@test "leaving is no failure" {
	scrape leaving.before
	each leave
	within 60 shows stat '.qps == []'
	scrape leaving.after
	cqscope save --no-lines /run/out/left.json
	is_silent
	shows 'incidents --no-lines' 'all(.incidents[]; .established)'
	has_no_failure
}

@test "no alert rule has fired, but for a real error" {
	scrape fault.before
	nvme_connect
	spoil nvmet_rdma rkey_of="$RDMA_WRITE"
	one_by_one read 4k
	scrape fault.after
	tests/consumers/alerts $SCRAPES fault:RdmaCompletionFailed:nvmet_rdma fault:RdmaFailure
}
