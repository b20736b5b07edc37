# SPDX-License-Identifier: GPL-2.0
# Loads, targets and profiles under KASAN, lockdep and kmemleak; and a load on iWARP.
load ../guest/lib

setup_file() {
	rxe_up
	module_up watch=1
}

small_load() {
	cqscope load --address "$ADDR" --rw mix --verify --size 1M --depth 4 "$@"
}

@test "the checkers are compiled into the module, and awake" {
	for symbol in __asan_load8 __ubsan_handle_{out_of_bounds,shift_out_of_bounds,load_invalid_value} lock_acquire; do
		nm -u "$BUILD/cqscope.ko" | grep " $symbol"
	done
	grep -E '^ debug_locks: +1$' /proc/lockdep_stats
	echo scan=off >/sys/kernel/debug/kmemleak # which fails once kmemleak has given up
}

@test "SIGKILL ends a load and a target" {
	serve --size 1M
	in_background cqscope load --address "$ADDR" --target "$IQN" --time 1h --depth 4
	within 60 shows stat '.iser.initiator.commands > 10'
	kill -KILL "$JOB" "$SERVER"
	wait "$JOB" "$SERVER" || (($? == 137))
	shows stat '.qps == []'
}

@test "a private load passes over siw" {
	rdma link delete rxe0
	rxe_up siw
	cqscope reset
	for size in 4k 128k; do
		small_load --bs $size --ios 100 --json |
			holds '.device == "siw0" and .ios == 100 and .errors + .miscompares == 0'
	done
	# siw itself reports loc_qp_op_err when the close overtakes its last send.
	shows incidents 'any(.incidents[]; .kind == "teardown") and
		all(.incidents[]; .cause == null or .cause.status == "loc_qp_op_err")'
	fails_with 1 'load failed' small_load --ios 100 --fault bad-rkey --timeout 10s
	counters_balance
	rdma link delete siw0
	rxe_up
}

# bats test_tags=long
@test "connections over siw are logged, with IPv6 and a listener on every address" {
	rdma link delete rxe0
	rxe_up siw
	modprobe rdma_ucm
	cqscope reset
	in_background cmpeer accept :: 7004 >"$BATS_TEST_TMPDIR/peer"
	within 60 grep listening "$BATS_TEST_TMPDIR/peer"
	[[ $(cmpeer connect "$ADDR6" 7004 1) == 1 && $(cmpeer connect "$ADDR6" 7005 1) == 0 ]]
	kill "$JOB"
	wait "$JOB" || true
	shows 'events --owner cmpeer' ".events | none(.[]; .ongoing or .type == \"abandoned\") and
		(map(select(.type | test(\"listen\")).text) ==
			[\"listening on [::]:7004\", \"stopped listening on [::]:7004\"]) and
		(map(select(.type == \"established\").device) == [\"siw0\", \"siw0\"]) and
		(map(select(.type == \"rejected\") | [.endpoints.remote_address, .error]) ==
			[[\"$ADDR6\", \"ECONNREFUSED\"]])"
	rdma link delete siw0
	rxe_up
}

@test "both profiles at once outlive a CPU and a module" {
	local online=/sys/devices/system/cpu/cpu1/online

	insmod "$BUILD/cqs_spin.ko"
	cd "$BATS_TEST_TMPDIR"
	cqscope profile offwake --json --capacity 2k -- bash -c "
		cqscope profile cpu --json --capacity 2k --frequency 20 -- bash -c '
			echo 0 >$online; echo 1 >$online; sleep 0.5
			echo 1500 >/sys/module/cqs_spin/parameters/ms; rmmod cqs_spin' >cpu.out" >offwake.out
	holds 'any(.chains[]; .frames[0] | .function == "cqs_spin_loop" and .gone)' <cpu.out
	holds 'any(.chains[]; .comm == "sleep" and through("do_nanosleep") and (.waker | through("hrtimer_wakeup")))' <offwake.out
}

@test "the module unloads under a profile, and leaves nothing behind" {
	fails_with 1 unloaded cqscope profile offwake --capacity 16 -- rmmod cqscope
	nothing_leaked
}
