# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the variables are the inner shell's
# A program does under 'cqscope run' just what it does alone.

# shellcheck source=tests/host/run.bash
. tests/host/run.bash

# is_unchanged COMMAND...: in its output and its status.
is_unchanged() {
	local status=0

	timeout 60 "$@" >alone 2>/dev/null 3>&- || status=$?
	ends $status -- "$@"
	diff alone out >differences || { head differences && return 1; }
}

@test "a random program has the same results, errno and completions" {
	for seed in {11..16}; do
		is_unchanged "$SCENES" random "$seed" 5000
		(($(wc -l <out) > 5000))
		shows stat '.totals | .failed > 0 and .rejected > 0'
	done
}

@test "so it has when the memory runs out" {
	"$SCENES" random 1 20000 crowded >alone
	ends 0 --memory 8M -- "$SCENES" random 1 20000 crowded
	cmp alone out
	shows stat '.missed > 10 and .totals.completed > 0'
}

@test "it finds the same signals, descriptors, threads and children" {
	is_unchanged "$SCENES" surroundings
	is_unchanged env --ignore-signal=INT,PIPE --block-signal=USR1 "$SCENES" surroundings
	has 'signal 10 is blocked' out
	env --ignore-signal=HUP,CHLD --block-signal=TERM "$SCENES" surroundings >alone 3>&-
	env --ignore-signal=HUP,CHLD --block-signal=TERM cqscope run -- "$SCENES" surroundings >out 3>&-
	diff alone out
}

@test "it may close descriptors that are not its own, and use their numbers" {
	is_unchanged "$SCENES" descriptors
	counts 'send: 55, recv: 55' completed=110
}

@test "its input, output and status pass through" {
	is_unchanged sh -c 'exit 42'
	is_unchanged sh -c 'kill -USR1 $$'
	same "$(echo typed | cqscope run -- cat 2>/dev/null)" typed
}

@test "a process that uses no verbs leaves no capture, and loads no other library" {
	ends 0 -- cat /proc/self/maps
	has libcqscope-preload out
	lacks "libunwind|libibverbs|$CQSCOPE_SHM_DIR" out
	same "$(ls saved 2>/dev/null)" ''
}

@test "a program that is built with AddressSanitizer" {
	is_unchanged "$STANDIN/scenes-asan" sends
	counts 'send: 10, recv: 10' completed=20
}

@test "posts from a signal handler, a small stack and a cancelled thread" {
	record handler
	shows stat "(.totals.posted | add) == $(<out)"
	record small_stack 16
	counts 'send: 10, recv: 10' completed=20
	record cancelled
	counts 'send: 10, recv: 10' completed=20
}

@test "one thread may poll a completion while another destroys its QP" {
	record threads churn_on_cq 8 3000
	shows stat '.totals | .posted.rdma_write == 24000 and .completed + .abandoned - .untracked == 24000'
	is_healthy
}

@test "fork and exit while another thread is in the verbs" {
	record busy_fork
	[[ $(sends_of_each) == "$(printf '1 %.0s' {1..20})"* ]]
}

@test "a plugin's destructor may wait for a thread that uses verbs" {
	ends 0 -- "$STANDIN/loader" twice "$STANDIN" destructor
	counts 'send: 20, recv: 20' completed=40
}

@test "a library's handlers of fork may use verbs, and take a lock that is held around verbs" {
	ends 0 -- "$STANDIN/scenes-linked" atfork
	[[ $(sends_of_each) == "$(printf '1 %.0s' {1..10})"* ]]
	lacks dropped said
}

@test "memory that is not the CPU's to read is not read" {
	for kind in gpu dmabuf iova implicit protected unmapped truncated; do
		record memory $kind
		counts 'send: 3, recv: 3' completed=6
	done
}

@test "no message is read beyond its end, or its region's" {
	record edge
	shows stat '.totals | .posted.send == 303 and .failed == 10'
}

@test "an rdma-core that is not understood is left alone, and that is said" {
	for layout in no_compat other_compat not_extended; do
		record layout $layout
		has rdma-core said
		ends 1 --strict -- "$SCENES" layout $layout
	done
}

@test "QPs that show no request are told of, with what to try" {
	record silent
	has UCX_TLS said
}

@test "without shared memory the program runs, and that is said" {
	"$SCENES" random 1 1000 >alone
	CQSCOPE_SHM_DIR=$PWD/missing cqscope run -- "$SCENES" random 1 1000 >out 2>said
	cmp alone out
	has 'nothing is recorded' said
}

@test "a limit on the size of files does not kill it" {
	for blocks in 1 20000; do
		is_unchanged bash -c 'ulimit -f "$1" && exec "$0" many 500 1024' "$SCENES" $blocks
		has 'memory' said
	done
}

@test "nor does a limit on its address space" {
	is_unchanged bash -c 'ulimit -v 30000 && exec "$0" sends' "$SCENES"
	has 'memory' said
}

@test "nor does shared memory that fills up" {
	unshare -rm true || skip "no user namespace can be made here, so no small file system"
	for size in 64k 12m; do
		unshare -rm sh -c 'mount -t tmpfs -o "size=$0" small "$CQSCOPE_SHM_DIR" && exec "$@"' $size \
			cqscope run -- "$SCENES" many 500 1024 2>said
		has 'memory' said
	done
}
