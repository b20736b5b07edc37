# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
# CPU and off-CPU profiles, of tasks whose right answers are known.

load lib

SPIN=/sys/module/cqs_spin/parameters
SUMS='def sum(chains; $key): [chains | .[$key]] | add // 0;
	def samples($regex): sum(.chains[] | select(through($regex)); "count");'

setup_file() {
	module_up
	# Once, so that no test waits for the host's files.
	cqscope profile offwake --json --time 1ms | jq . >/dev/null
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	[[ -e $SPIN ]] || insmod "$BUILD/cqs_spin.ko"
	echo 0 >$SPIN/depth
}

teardown() {
	# shellcheck disable=SC2046
	kill $(jobs -p) 2>/dev/null || true
	echo 1 >/sys/devices/system/cpu/cpu1/online
}

# profile KIND [OPTION...] SCRIPT: the JSON of a profile while bash runs SCRIPT.
profile() {
	cqscope profile --json "${@:1:$#-1}" -- bash -c "${*: -1}"
}

# A script's words for taking another name.
as() {
	printf 'printf %%s %q >/proc/$$/comm;' "$1"
}

spin() {
	echo "echo $1 >$SPIN/ms;"
}

is_sampling() {
	grep -q cqscope/profile /sys/devices/system/cpu/hotplug/states
}

@test "a task that sleeps 4 x 500 ms gets 2 s under do_nanosleep, woken by hrtimer_wakeup" {
	local timer='[hardirq]'

	[[ $GUEST != rt ]] || timer='[softirq]'
	# A sleep can end late, so the upper bound is what the loop took.
	profile offwake --comm sleep 'begun=${EPOCHREALTIME/./}; for i in 1 2 3 4; do sleep 0.5; done
		echo $((${EPOCHREALTIME/./} - begun)) >took_us' >naps.json
	holds "$SUMS"'
		[.chains[] | select(through("^do_nanosleep$") and (.waker | through("^hrtimer_wakeup$")))] as $naps |
		sum($naps[]; "count") == 4 and (sum($naps[]; "time_ns") | . > 1.8e9 and . < $took_us * 1000) and
		all($naps[]; .waker.comm == $timer and .frames[0].function == "__schedule") and
		all(.chains[]; .comm == "sleep" and .source == "offwake") and .dropped == 0' \
		--arg timer "$timer" --argjson took_us "$(<took_us)" <naps.json
}

@test "folded: the sleeper outermost first, --, then its waker reversed, with both names" {
	mkfifo pipe
	cqscope profile offwake --format folded --comm reader -- bash -c "
		exec 5<>pipe
		(printf writer >/proc/self/comm; sleep 1; echo >&5) &
		$(as reader) read -r <&5" >folded.out
	grep -E '^reader;.*;vfs_read;.*pipe_read;.*;__schedule;--;try_to_wake_up;.*pipe_write;.*;writer [0-9]{6,7}$' folded.out
}

@test "a wait that outlasts the profile counts, and so does being preempted" {
	profile offwake --comm stuck "(printf stuck >/proc/self/comm; read -rt 9 <> <(:)) &>/dev/null 3>&- & sleep 1.5" |
		holds '.chains[0] | .outcome == "asleep" and .waker.comm == "[asleep]" and .time_ns > 0.5e9'
	profile offwake --comm rival "taskset -pc 0 \$\$; $(as rival) while :; do :; done & $(spin 1000) kill \$!" |
		holds "$SUMS"'sum(.chains[] | select(.outcome == "preempted" and .waker.frames == []); "time_ns") > 0.5e9'
}

@test "no wake-up is lost when two tasks wake each other across CPUs" {
	mkfifo ping pong
	# A task is known only from its first switch under that name, which the sleep brings about.
	profile offwake --comm player "exec 5<>ping 6<>pong; $(as player) sleep 0.1
		for ((i = 0; i < 500; i++)); do read -r <&5; echo >&6; done &
		for ((i = 0; i < 500; i++)); do echo >&5; read -r <&6; done; wait" | holds "$SUMS"'
		[.chains[] | select(through("pipe_read") and .outcome != "preempted")] as $reads |
		sum($reads[]; "count") > 250 and all($reads[]; .waker.comm == "player" and (.waker | through("pipe_write")))'
}

@test "a busy loop in a module gets most of the samples, on whichever CPU it runs" {
	for cpu in 0 1; do
		profile cpu "taskset -pc $cpu \$\$; $(spin 2500)" | holds "$SUMS"'
			sum(.chains[] | select(.frames[0] | .function == "cqs_spin_loop" and .module == "cqs_spin"); "count")
				> sum(.chains[]; "count") / 2 and
			(.chains[0] | .comm == "bash" and .source == "cpu" and through("vfs_write") and (.truncated | not)) and
			.cpus == 2 and .dropped == 0'
	done
}

@test "--frequency sets the rate; user space and idle time are counted apart" {
	profile cpu --frequency 20 --comm spinner "$(as spinner) $(spin 2000)" |
		holds "$SUMS"'samples("cqs_spin_loop") | . > 10 and . <= 42'
	profile cpu 'for ((i = 0; i < 30000; i++)); do :; done; sleep 0.5' |
		holds '.user_samples > 0 and (.idle_samples > 0 or .pmu_cpus > 0)'
}

@test "--pid and --comm leave other tasks out, and a long name is cut as the kernel cuts it" {
	in_background bash -c "$(as other) while :; do $(spin 100) done"
	in_background bash -c "$(as a-name-of-more-than-15-bytes) while :; do $(spin 50) read -rt 0.05 <> <(:); done"
	within 30 grep -q a-name "/proc/$JOB/comm"
	for kind in cpu offwake; do
		for filter in "--pid $JOB" "--comm a-name-of-more-than-15-bytes"; do
			shows "profile $kind --time 700ms $filter" '[.chains[].comm] | unique == ["a-name-of-more-"]'
		done
	done
}

@test "a stack past the limit keeps its innermost frames, and says so" {
	echo 150 >$SPIN/depth
	profile cpu "$(spin 700)" | holds '[.chains[] | select(.frames[0].function == "cqs_spin_loop")] |
		length > 0 and all(.truncated and (.frames | length) == 96)'
}

@test "chains keep their names when their module goes during the profile" {
	profile cpu "$(spin 700) rmmod cqs_spin" | holds '[.chains[].frames[] | select(.function == "cqs_spin_loop")] |
		length > 0 and all(.module == "cqs_spin" and .gone)'
}

@test "a CPU that goes and comes during the profile is sampled" {
	local online=/sys/devices/system/cpu/cpu1/online

	echo 0 >$online
	profile cpu --comm late "echo 1 >$online; echo 0 >$online; echo 1 >$online
		taskset -pc 1 \$\$; $(as late) $(spin 700)" | holds "$SUMS"'samples("cqs_spin_loop") > 0 and .cpus == 2'
}

@test "a full profile counts its drops, and the recorder loses nothing" {
	rxe_up
	cqscope watch
	for kind in cpu offwake; do
		profile $kind --capacity 2 "cqscope load --address $ADDR --ios 200" |
			holds '(.chains | length) <= 2 and .dropped > 0 and (.source == "cpu" or .dropped_ns > 0)'
	done
	shows chains '.dropped == 0 and (.chains | length) > 2 and all(.chains[]; .source == "post")'
	cqscope unwatch
	cqscope profile offwake --capacity 1 --format folded -- sleep 0.1 2>&1 >/dev/null | grep 'dropped.*--capacity'
}

@test "a task's name stays text in every format" {
	local name=$'\e[2J"\';\t\xff<b>\n'
	local script

	script="$(as "$name") $(spin 300) sleep 0.1; true" # or bash would become sleep, and lose the name
	for kind in cpu offwake; do
		profile $kind --comm "$name" "$script" |
			holds '[.chains[].comm] | unique == [$want]' --arg want '\x1b[2J"'\'';\x09\xff<b>\x0a'
		cqscope profile $kind --comm "$name" -- bash -c "$script" >text.out
		cqscope profile $kind --comm "$name" --format folded -- bash -c "$script" >folded.out
		grep -F '\x1b[2J' text.out
		grep -F '\x1b[2J"'\''\x3b\x09\xff<b>\x0a;' folded.out
		[[ $(cat text.out folded.out | tr -d '\n') != *[[:cntrl:]]* ]]
	done
	cqscope profile offwake --format pprof -- bash -c "$script" | zcat >pprof.out
	grep -qaF '\x1b[2J"'\'';\x09\xff<b>\x0a' pprof.out
}

@test "Ctrl-C prints what there is, and even SIGKILL leaves nothing running" {
	in_background cqscope profile cpu --json >result
	within 30 is_sampling
	echo 300 >$SPIN/ms
	kill -INT "$JOB"
	wait "$JOB"
	holds "$SUMS"'samples("cqs_spin_loop") > 0' <result

	in_background cqscope profile cpu
	within 30 is_sampling
	kill -KILL "$JOB"
	wait "$JOB" || true
	fails_with 1 '' is_sampling
}

@test "profiles run side by side, and a command's status and output are passed on" {
	cqscope profile offwake --json --comm sleep -- bash -c \
		'cqscope profile offwake --json --comm sleep -- sleep 0.3 >inner' >outer
	for file in inner outer; do
		holds '[.chains[] | select(through("do_nanosleep"))] | .[0].count == 1 and .[0].frames[0].function == "__schedule"' <$file
	done
	fails_with 7 said cqscope profile cpu -- sh -c 'echo said; exit 7'
}

@test "a saved profile reads back whole; without one, chains tells the way to it" {
	for kind in cpu offwake; do
		profile $kind --save $kind.json "$(spin 300) sleep 0.1; true" >printed
		shows "chains $kind.json --source $kind" '.chains == $printed[0].chains and (.chains | length) > 0' \
			--slurpfile printed printed
		cqscope report $kind.json --no-lines -o - | grep -c "The $kind profile ran for"
		fails_with 0 "keeps no profile.*cqscope profile $kind.*--save" cqscope chains --source $kind
	done
	cqscope profile offwake --time 10ms --no-lines --save - | holds '.profile.source == "offwake" and has("stat")'
	fails_with 1 'nowhere/x.json could not be written' cqscope profile cpu --save nowhere/x.json
}

@test "bad usage names its cause" {
	fails_with 2 'cpu or offwake' cqscope profile
	fails_with 2 'cpu or offwake' cqscope profile gpu
	fails_with 2 'frequency' cqscope profile cpu --frequency 10001
	fails_with 2 'frequency' cqscope profile offwake --frequency 10
	fails_with 2 'capacity' cqscope profile cpu --capacity 0
	fails_with 2 'empty' cqscope profile cpu --comm ''
	fails_with 2 'either' cqscope profile cpu --time 1 -- true
	fails_with 1 'no process or thread has id 4194305' cqscope profile cpu --pid 4194305
	fails_with 0 'no such task' cqscope profile offwake --comm nobody --time 10ms
}

@test "the module can be unloaded under running profiles" {
	local jobs=()

	for kind in offwake cpu; do
		in_background cqscope profile $kind 2>$kind.log
		jobs+=("$JOB")
		within 30 grep -q profiling $kind.log
	done
	rmmod cqscope
	kill "${jobs[@]}"
	within 30 grep -q unloaded cpu.log
	within 30 grep -q unloaded offwake.log
}
