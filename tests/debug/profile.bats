# SPDX-License-Identifier: GPL-2.0
# Profiles under KASAN, lockdep and kmemleak.
load ../guest/lib

setup_file() {
	module_up
	insmod "$BUILD/cqs_spin.ko"
}

@test "both profiles at once outlive a CPU and a module" {
	local online=/sys/devices/system/cpu/cpu1/online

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
