# SPDX-License-Identifier: GPL-2.0
# Fails the module's allocations, one after another.
# bats file_tags=long
load ../guest/lib

setup_file() {
	rxe_up
	lio_up
	iser_login
	export DISK
	set_all /sys/kernel/debug/failslab ignore-gfp-wait=N verbose=0
	insmod "$BUILD/cqs_starve.ko"
	module_up chain_capacity=64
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

reads() {
	one_by_one read 4k 2
}

watch_once() {
	cqscope watch
	reads
	cqscope reset
	cqscope unwatch
}

@test "watching unwinds" {
	starving watch_once
}

# A capture holds every table.
@test "reading unwinds" {
	cqscope watch
	reads
	fails_with 1 rem_access_err cqscope load --address "$ADDR" --size 64k --depth 1 --fault bad-rkey
	starving cqscope save --no-lines /run/capture
	starving cat "$DEBUGFS"/*
	cqscope save --no-lines /run/capture
	shows 'events /run/capture' 'any(.events[]; .type == "incident")'
}

add_device() {
	rdma link add rxe1 type rxe netdev net1 || exit 1
	cqscope stat
	rdma link delete rxe1 || exit 1
}

@test "a device that comes while we watch never fails because of us" {
	cqscope watch
	ip link add net1 up type dummy
	starving add_device
}

connect_program() {
	[[ $(cmpeer connect "$ADDR" 7001 1) == 1 ]] || exit 1
}

@test "nor does a program's connection" {
	modprobe rdma_ucm
	cqscope watch
	in_background cmpeer accept "$ADDR" 7001 >/run/accepting
	within 120 grep listening /run/accepting
	starving connect_program
	kill "$JOB"
}

@test "the profiles unwind" {
	cqscope unwatch
	for kind in cpu offwake; do
		starving cqscope profile $kind --no-lines --capacity 16 --time 100ms
	done
}

connect_again() {
	set_all /sys/module/cqs_poster/parameters connect='2 1' post='1 1' connect='0 0' || exit 1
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

cycle() {
	module_up chain_capacity=64 && rmmod cqscope
}

@test "loading unwinds, and nothing has leaked" {
	rmmod cqscope
	starving cycle
	[[ ! -e /sys/module/cqscope ]]
	nothing_leaked
}
