# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the variables are jq's
# The formats and filters of 'cqscope chains'.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash

# chains JQ: a capture of the chains that JQ makes. f("a b") is the frames of a, called by b.
chains() {
	jq -nc 'def f($names): [$names | splits(" ") | {function: ., module: "m", offset: 16, inlined: false}];
		'"$1" | capture_of >"$CAPTURE"
}

show() {
	cqscope chains --from "$CAPTURE" --no-lines "$@"
}

pprof() {
	show --format pprof >"$BATS_TEST_TMPDIR/profile"
	gzip -t "$BATS_TEST_TMPDIR/profile"
	go tool pprof "$@" "$BATS_TEST_TMPDIR/profile"
}

setup() {
	CAPTURE=$BATS_TEST_TMPDIR/capture.json
	chains '{count: 60, frames: f("send queue write")},
		{count: 20, frames: f("send queue read"), truncated: true},
		{count: 10, frames: f("send queue")},
		{count: 10, frames: f("recv work"), owner: "other", device: "rxe1"},
		{count: 3, frames: f("fail"), source: "error", side: "target", branch: "wc_error",
			owner: null, device: null}'
}

offwake() {
	chains '{source: "offwake", owner: null, device: null, comm: "sleep", count: 4, time_ns: 2000400600,
		frames: f("schedule do_nanosleep"),
		waker: {comm: "swapper/0", truncated: false, frames: f("wake_up hrtimer_wakeup")}}'
}

@test "the tree" {
	show | same 'Calls that posted work requests: 100
COUNT  SHARE  CHAIN, callers below
   90  90.0%  test on rxe0
   90  90.0%  └ send+0x10 [m]
                queue+0x10 [m]
   60  60.0%    ├ write+0x10 [m]
   20  20.0%    ├ read+0x10 [m]
                │ (truncated)
   10  10.0%    └ (no further caller)
   10  10.0%  other on rxe1
   10  10.0%  └ recv+0x10 [m]
                work+0x10 [m]

Error branches that the iSER handlers took: 3
COUNT  SHARE  CHAIN, callers below
    3 100.0%  target.wc_error
    3 100.0%  └ fail+0x10 [m]'
	LC_ALL=C show | grep -cP '[^ -~]' | same 0
}

@test "small branches are summed up, and not dropped" {
	show --source post --min-share 25% | tail -n 4 | same '   60  60.0%    ├ write+0x10 [m]
   20  20.0%    ├ (1 below --min-share 25)
   10  10.0%    └ (no further caller)
   10  10.0%  (1 below --min-share 25)'
	chains '{source: "cpu", owner: null, device: null, comm: "fio"} +
		({count: 999, frames: f("hot")}, {count: 1, frames: f("cold")})'
	show | grep -F '(1 below --min-share 0.5)'
	show --min-share 0 | grep cold
}

@test "the tree fits its terminal, however deep it is, and keeps each line and column" {
	local width

	chains 'range(60) as $depth | [range($depth + 1) | f("é" * 40 + "\(.)")[0] +
		{file: "/src/a_file.c", line: 1234, column: 56}]'
	for width in 50 80 132; do
		COLUMNS=$width show >"$BATS_TEST_TMPDIR/tree"
		(($(wc -L <"$BATS_TEST_TMPDIR/tree") <= width))
		iconv -f UTF-8 "$BATS_TEST_TMPDIR/tree" | grep -c ':1234:56$' | same 60
	done
	script -qec "stty cols 72; cqscope chains --no-lines --from ${SAMPLE@Q}" /dev/null </dev/null |
		tr -d '\r' | wc -L | same 72
}

@test "folded stacks" {
	show --format folded | same 'test;write;queue;send 60
test;[truncated];read;queue;send 20
test;queue;send 10
other;work;recv 10
target.wc_error;fail 3'
	chains '{count: 2, frames: f("a;b")}, {count: 3, frames: (f("a;b") | .[0].offset = 99)}'
	show --format FOLDED | same 'test;a\x3bb 5'
}

@test "a wait is folded as sleeper, --, waker reversed, in microseconds" {
	offwake
	show --format folded | same 'sleep;do_nanosleep;schedule;--;wake_up;hrtimer_wakeup;swapper/0 2000401'
	show | tail -n 6 | same ' 2.00 s 100.0%  sleep
 2.00 s 100.0%  └ schedule+0x10 [m]
                  do_nanosleep+0x10 [m]
                  -- woken by swapper/0
                  wake_up+0x10 [m]
                  hrtimer_wakeup+0x10 [m]'
}

@test "go tool pprof reads the counts, the stacks and the labels" {
	pprof -top | awk 'NF == 6 && $1 ~ /^[0-9]+$/ { print $6, $1, $4 }' | sort | same '[truncated] 0 20
fail 3 3
queue 0 90
read 0 20
recv 10 10
send 90 90
work 0 10
write 0 60'
	pprof -top -tagfocus device=rxe1 | grep -E 'accounting for 10, .* of 103 total'
}

@test "go tool pprof charges a wait to where the task slept, and has its waker as labels" {
	offwake
	pprof -top | awk '$2 == "100%" { print $1, $NF }' | same '2s do_nanosleep'
	pprof -traces | grep -E '^ +waker: +swapper/0$'
	pprof -top -tagfocus 'waker_chain=^wake_up;hrtimer_wakeup$' | grep -E 'accounting for 2s, .* of 2s total'
	chains '{source: "offwake", count: 1, time_ns: 3e9,
		frames: f("__schedule schedule schedule_timeout wait_for_completion schedule_on_each_cpu")}'
	pprof -top | awk '$2 == "100%" { print $1, $NF }' | same '3s wait_for_completion'
}

@test "a capture's profile is chosen by its source, and a missing one is explained" {
	show --source cpu 2>&1 | tr -d '\n' | grep 'no such profile.*cqscope profile cpu.*--save'
	jq '.profile = {source: "cpu", capacity: 8, dropped: 2, period_ns: 10000000, only_comm: "<b>",
		user_samples: 5, idle_samples: 6, duration_ns: 1000000000,
		chains: [{source: "cpu", comm: "fio", count: 7, truncated: false, frames: .chains.chains[0].frames}]}' \
		"$CAPTURE" >"$CAPTURE.new"
	mv "$CAPTURE.new" "$CAPTURE"
	show --source cpu --format folded 2>/dev/null | same 'fio;write;queue;send 7'
	show --source cpu | grep '^2 dropped'
	show 2>&1 | grep 'also has a profile: give --source cpu'
	show --source post 2>&1 | grep -c profile | same 0
	refuses 2 'source cpu alone' chains "$CAPTURE" --source post,cpu
	cqscope report "$CAPTURE" --no-lines -o - | tr -d '\n' | grep -qE \
		'cpu profile ran for 1 s, only for tasks named &[^<]*5 samples of user space and 6 .*CPU samples.*2 samples were dropped'
	cqscope save --from "$CAPTURE" --no-lines - | jq '.chains.chains = []' >"$CAPTURE.new"
	mv "$CAPTURE.new" "$CAPTURE"
	pprof -top | grep -F 'of 70ms total'
}

@test "filters" {
	counts() { show --json "$@" | jq -c '[.chains[].count]'; }

	counts --owner other | same '[10]'
	counts --owner other,test | same '[60,20,10,10]'
	counts --owner other --owner test --device rxe0 | same '[60,20,10]'
	counts --source error | same '[3]'
	show --format folded --device rxe1 | same 'other;work;recv 10'
	show --owner nobody 2>&1 | same 'cqscope: none of the 5 chains passes the filters
No call chains.'
}

@test "no chains, and dropped ones, in every format" {
	jq '.chains = {chains: [], dropped: 7}' "$SAMPLE" >"$CAPTURE"
	show | grep '^7 dropped'
	show --format json | jq .dropped | same 7
	show --format folded 2>&1 | same 'cqscope: 7 dropped, for lack of room: raise the module parameter chain_capacity'
	pprof -comments | same '7 dropped'
}

@test "bad usage, and output that cannot be written" {
	local format

	refuses 2 'text, folded, pprof' chains --format svg
	refuses 2 'post, error, cpu or offwake' chains --source posts
	refuses 2 'empty name' chains --owner a,
	refuses 2 'percentage' chains --min-share 0,5
	refuses 2 'percentage' chains --min-share nan
	refuses 2 'does not go with' chains --from "$CAPTURE" --json --format folded
	script -qc 'cqscope chains --format pprof' /dev/null </dev/null | grep 'send it to a file'
	for format in text folded pprof json; do
		{ show --format $format 2>&1 >/dev/full || echo "status $?"; } | xargs |
			same 'cqscope: the output could not be written: No space left on device status 1'
	done
}

@test "every format accounts for each call of random chains" {
	local seed total

	for seed in 1 2 3; do
		jq -c '.chains.chains[].frames[]' "$SAMPLE" | sort -u | head -n $((seed * seed * 3)) |
			random_chains $seed 300 8 | capture_of >"$CAPTURE"
		total=$(jq '[.chains.chains[].count] | add' "$CAPTURE")
		show --format folded | awk '{ sum += $NF } END { print sum }' | same "$total"
		pprof -top | grep -F "of $total total"
		# A branch that no deeper one follows is a leaf of the tree.
		LC_ALL=C show | awk 'match($0, /%  [ |]*[+`] /) {
			if (RLENGTH <= depth) sum += count
			depth = RLENGTH; count = $1 } END { print sum + count }' | same "$total"
	done
}
