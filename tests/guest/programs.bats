# SPDX-License-Identifier: GPL-2.0
# 'run' on unmodified programs: exact counts, and no finding.
load lib
load programs

setup_file() {
	rxe_up
	programs_up
}

PERFTEST='-d rxe0 -x 1 -F -n 50 -s 1024'

@test "ib_write_bw, whose passive side is explained" {
	pair 18515 "ib_write_bw $PERFTEST" "ib_write_bw $PERFTEST $ADDR"
	counts client '.posted == {rdma_write: 50} and .bytes.rdma_write == 51200 and .pending == 0'
	grep -q '^Findings: none' client.err
	grep -q 'BW average' client.out
	grep -q 'No work request was seen' server.err
	tr '\n' ' ' <server.err | grep 'normal for an idle QP, or for the passive side'
	shows "chains $(capture_of client)" '([.chains[].count] | add) == 50 and all(.chains[]; .owner == "ib_write_bw" and .device == "rxe0")'
}

@test "rping, through the connection manager" {
	pair 7174 "rping -s -a $ADDR -C 10" "rping -c -a $ADDR -C 10"
	counts client '.posted == {recv: 21, send: 20}'
	counts server '.posted == {rdma_read: 10, rdma_write: 10, recv: 21, send: 20}'
	shows 'events saved' '[.events[] | select(.type == "established") | .endpoints.side] | sort == ["active", "passive"]'
}

PINGPONG='-d rxe0 -g 1 -n 50 -r 16'

@test "ibv_rc_pingpong, with events and with ibv_wr_*" {
	pair 18515 "ibv_rc_pingpong $PINGPONG -e" "ibv_rc_pingpong $PINGPONG -N $ADDR"
	for end in client server; do
		counts $end '.posted == {recv: 61, send: 50} and .completed == 100 and .bytes.recv == 50 * 4096'
	done
}

@test "a user other than root records, and sees only their own programs" {
	chmod -R a+rwX "$BATS_TEST_TMPDIR/.." /dev/infiniband
	cp "$BUILD"/{cqscope,libcqscope-preload.so,vpeer} .
	AS=(setpriv --reuid=1000 --regid=1000 --clear-groups env PATH="$PWD:$PATH")
	start server vpeer server rxe0 . late_poll
	start client bash -c 'vpeer client rxe0 . late_poll; true'
	within 120 test -e ready
	"${AS[@]}" cqscope stat --json | holds '(.processes | length) == 2 and all(.qps[]; .pid > 0)'
	shows stat '(.processes | length) == 2'
	fails_with 1 'root|module' setpriv --reuid=1001 --regid=1001 --clear-groups ./cqscope stat
	touch go
	ends_with 0 "${STARTED[0]}"
	ends_with 0 "${STARTED[1]}"
	is_healthy
	counts client '.posted == {rdma_write: 10, send: 10} and .completed == 20'
	[[ ! -d /sys/module/cqscope ]]
}

@test "a child with QPs that has lost the library is named" {
	in_background vpeer server rxe0 . late_poll
	start client bash -c 'env -u LD_PRELOAD vpeer client rxe0 . late_poll; true'
	within 120 shows stat '.processes[0] | .program == "vpeer" and .unrecorded == "not_preloaded"'
	touch go
	ends_with 1 "$JOB"
	tr '\n' ' ' <client.err | grep 'vpeer .* had QPs but not the library.*cannot be ruled out'
	shows 'why saved' 'any(.unseen[]; test("had QPs but not the library"))'
}
