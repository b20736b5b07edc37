# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
# The hints of modules that were built with count_hints.h. load.bats has those of cqscope itself.

load lib

HINTED=/sys/module/cqs_hinted/parameters

setup() {
	rmmod cqs_hinted 2>/dev/null || true
	[[ -e $DEBUGFS ]] || module_up
	cqscope reset
	cqscope hints on
}

take_branches() {
	echo >$HINTED/run
}

# has_counted RUNS: each run takes both branches 100,000 times on each of two CPUs.
has_counted() {
	shows 'hints --module cqs-hinted' '
		[.hints[] | select(.function == "take_branches") | [.condition, .expected, .right, .wrong]] | sort ==
		[["next(&nr_evaluations) % 4", false, 50000 * $runs, 150000 * $runs],
		 ["round % 10", true, 180000 * $runs, 20000 * $runs]]' --argjson runs "$1"
}

@test "another module's hints count exactly, on all CPUs, and only while switched on" {
	insmod "$BUILD/cqs_hinted.ko"
	take_branches
	has_counted 1
	cqscope hints off
	take_branches
	has_counted 1
	cqscope hints | grep -E '^(modules/)?cqs_hinted.c:[0-9]+ +take_branches +unlikely +50000 +150000 +75.00 +next'
	cqscope hints -m cqs_hinted | grep -E 'set_run .* never reached +is_faulty'
	grep -q ' take_branches likely right 180000 wrong 20000 module cqs_hinted$' "$DEBUGFS"/hints
	shows hints 'none(.hints[]; .condition // "" | test("sizeof.long"))'
	[[ $(ls $HINTED) == $'is_faulty\nrun' ]]
	cqscope reset
	has_counted 0
}

@test "counts outlive their module, add up over its lives, and go with a reset" {
	fails_with 1 'Protocol error' insmod "$BUILD/cqs_hinted.ko" is_faulty=1
	for _ in 1 2; do
		insmod "$BUILD/cqs_hinted.ko"
		take_branches
		rmmod cqs_hinted
	done
	has_counted 2
	shows 'hints -m cqs_hinted' 'all(.hints[]; .gone) and
		[.hints[] | select(.function | test("^hinted_")) | [.function, .right, .wrong]] ==
		[["hinted_init", 2, 1], ["hinted_exit", 2, 0]]'
	cqscope hints | grep '^cqs_hinted (unloaded): '
	cqscope reset
	fails_with 1 'no module named cqs_hinted.*count_hints.h' cqscope hints -m cqs_hinted
	fails_with 2 'all modules at once' cqscope hints on -m cqs_hinted
}

@test "a build with other hints begins anew, and their text stays text" {
	insmod "$BUILD/cqs_hinted.ko"
	take_branches
	rmmod cqs_hinted
	LC_ALL=C sed 's/round % 10/round\x1b[2J;/g' "$BUILD/cqs_hinted.ko" >"$BATS_TEST_TMPDIR/edited.ko"
	insmod "$BATS_TEST_TMPDIR/edited.ko"
	shows 'hints -m cqs_hinted' 'all(.hints[] | select(.function == "take_branches"); .right + .wrong == 0)'
	cqscope hints -m cqs_hinted | grep -F 'round\x1b[2J;'
}

@test "the module needs no cqscope, which may come after it and go before it" {
	insmod "$BUILD/cqs_hinted.ko"
	take_branches
	rmmod cqscope
	take_branches
	module_up
	take_branches
	has_counted 0
	cqscope hints on
	take_branches
	has_counted 1
}

# counts_under_fio MODULE FUNCTION: FUNCTION has a hint that each of fio's I/Os passes once.
counts_under_fio() {
	cqscope reset
	run_fio randrw --number_ios=1000 --size=16M >/dev/null
	cqscope hints -m "$1" --json | holds 'all(.hints[]; .module == $name) and
		any(.hints[]; .function == $function and .right + .wrong >= 1000 and .wrong == 0) and
		any(.hints[]; .right + .wrong == 0)' --arg name "$1" --arg function "$2"
	cqscope hints -m "$1" >"/run/out/$1.hints"
}

# in_place_of_stock MODULE FILE
in_place_of_stock() {
	modprobe "$1"
	rmmod "$1"
	insmod "$BUILD/counting/$2"
}

@test "stock ib_isert and nvme-rdma count under fio" {
	[[ -e $BUILD/counting/ib_isert.ko ]] || skip "their source is at hand only for 6.12"
	rxe_up
	in_place_of_stock ib_isert ib_isert.ko
	in_place_of_stock nvme_rdma nvme-rdma.ko
	lio_up
	iser_login
	counts_under_fio ib_isert isert_recv_done
	iser_logout
	nvmet_up
	nvme_connect
	counts_under_fio nvme_rdma nvme_rdma_recv_done
	nvme_disconnect
	rmmod nvme_rdma
	shows 'hints -m nvme_rdma' 'all(.hints[]; .gone) and .hints[0].right + .hints[0].wrong > 0'
}
