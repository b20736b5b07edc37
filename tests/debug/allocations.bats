# SPDX-License-Identifier: GPL-2.0
# Fails the module's allocations, one after another.
load ../guest/lib

setup_file() {
	rxe_up
	lio_up
	iser_login
	export DISK
	set_all /sys/kernel/debug/failslab ignore-gfp-wait=N verbose=0
	insmod "$BUILD/cqs_starve.ko"
}

# starving COMMAND...: runs it until each of its allocations has failed once. Whatever it says
# then, the stock initiator must still work.
starving() {
	local armed=/sys/module/cqs_starve/parameters/armed failures=0

	while echo Y >$armed; do
		"$@" &>>"$BATS_TEST_TMPDIR/out" || true
		[[ $(<$armed) == N ]] || break
		failures=$((failures + 1))
		reads
	done
	echo N >$armed
	echo "# $failures allocations were failed" >&3
	((failures > 0))
}

cycle() {
	module_up watch=1 chain_capacity=64 && rmmod cqscope
}

reads() {
	one_by_one read 4k 2
}

@test "loading unwinds" {
	starving cycle
	[[ ! -e /sys/module/cqscope ]]
}

read_everything() {
	cqscope reset
	cqscope watch
	reads
	cat "$DEBUGFS"/* >/dev/null
	cqscope chains
	cqscope unwatch
}

@test "watching and reading unwind" {
	module_up chain_capacity=64
	starving read_everything
}

connect_again() {
	set_all /sys/module/cqs_poster/parameters connect='2 1' post='1 1' connect='0 0' || exit
	cqscope reset
}

@test "a watched consumer never fails because of us" {
	cqscope watch
	insmod "$BUILD/cqs_poster.ko"
	starving connect_again
	rmmod cqs_poster
	cqscope unwatch
}

@test "a load and its target unwind" {
	starving cqscope load --address "$ADDR" --depth 1 --size 64k --ios 2 --rw mix --verify
	grep -q 'load failed' "$BATS_TEST_TMPDIR/out"
	[[ $(rdma resource show qp | grep -c 'type RC') == 2 ]]
}

@test "nothing has leaked" {
	rmmod cqscope
	nothing_leaked
}
