# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
# cqscope top in tmux, under a load on the stock iSER drivers.

load lib

setup_file() {
	module_up
	wire_up
	lio_up
	iser_login
	export DISK
	in_background run_fio randwrite --time_based --runtime=1h --thinktime=50ms --iodepth=1 \
		--continue_on_error=all &>/dev/null
	LOAD=$JOB
	within 60 pgrep -P "$LOAD"
	LOAD=$(pgrep -P "$LOAD")
	export LOAD
}

teardown_file() {
	kill -KILL "$LOAD"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[[ ${BATS_TEST_COMPLETED:-} ]] || screen || true
	tmux kill-server || true
	wire_mend
	kill -CONT "$LOAD"
}

# start [OPTION...]: top on 120 x 40, in a shell that notes the terminal's settings around it.
start() {
	rm -f before after status
	tmux -u new-session -d -x 120 -y 40 "echo earlier; stty -g >before
		sh -c 'echo \$\$ >pid; exec cqscope top $*'
		echo \$? >status; stty -g >after; sleep 600" 3>&- 4>&-
	within 60 sees '^ib_iser '
}

screen() {
	tmux capture-pane -p
}

sees() {
	screen | grep -E "$1"
}

press() {
	tmux send-keys "$@"
}

# names_are REGEX: the names of the table's rows, joined by commas.
names_are() {
	screen | sed -nE '4,$s/^(ib_\w+( rxe[01] QP)?|  rxe[01] QP).*/\1/p' | paste -sd, | grep -xE "$1"
}

is_restored() {
	within 30 test -s after
	[[ $(<status) == "$1" && $(<before) == "$(<after)" ]]
	[[ $(tmux display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}') == '0 1 0' ]]
	sees '^earlier'
}

@test "rates and latency are shown by owner and by QP, under a watch that ends with top" {
	local rates=' +[1-9][0-9.]* +[1-9][0-9.]* +0 +0 .* [0-9.]+ [umn]?s +[1-9][0-9.]* ?[KM]iB +[0-9.]+ [umn]?s '

	start
	for name in ib_iser ib_isert '  rxe0 QP [0-9]+' '  rxe1 QP [0-9]+'; do
		within 30 sees "^$name$rates"
	done
	sees 'watching rxe0, rxe1 until top ends'
	press q
	is_restored 0
	shows stat 'all(.devices[]; .watched | not)'
}

@test "a watch that was there stays as it was" {
	cqscope watch rxe1
	start
	sees 'watching rxe1$'
	press q
	is_restored 0
	shows stat '[.devices[] | select(.watched) | .device] == ["rxe1"]'
	cqscope unwatch
}

@test "keys sort and group the rows, and the cursor stays on its row" {
	start --sort name
	within 30 names_are 'ib_iser,  rxe1 QP,ib_isert,  rxe0 QP'
	press Down r
	within 30 names_are 'ib_isert,  rxe0 QP,ib_iser,  rxe1 QP'
	sees '^4/4 '
	press Tab
	within 30 names_are 'ib_isert,ib_iser'
	press Tab r
	within 30 names_are 'ib_iser rxe1 QP,ib_isert rxe0 QP'
	press Right
	within 30 sees ' -POST/s'
	press '<' '<'
	within 30 sees '[-]CMD-AGE'
	press p
	within 30 sees PAUSED
	[[ $(screen) == "$(sleep 2 && screen)" ]]
}

@test "Enter shows a row's chains, and only its own" {
	start --sort name
	press Enter
	within 60 sees '^Call chains of ib_iser: [1-9]'
	sees 'iser_post_(send|recv).*\[ib_iser\]'
	fails_with 1 '' sees isert_
	press q End c
	within 60 sees '^Call chains of ib_isert, for all its QPs on rxe0'
	sees '\[ib_isert\]'
	press End
	within 30 sees '^Lines [0-9]+-([0-9]+) of \1 '
	press q
	within 30 sees "^$ADDR(:3260)? to $FAR_ADDR.*peer QP [0-9]+.*; state rts, MTU 4096"
	press a
	within 30 sees "^rxe1 +[0-9]+ +ib_iser +rc +rts +$FAR_ADDR"
	press '?'
	within 30 sees '^Keys:'
	press Escape
	within 30 sees '^\+NAME'
}

@test "a stuck send shows its age and its poster, and idle receives do not" {
	((ISER_BATCH == 1)) || skip "this kernel's ib_iser does not signal the send, so only its command shows as stuck"
	kill -STOP "$LOAD"
	start --sort oldest
	within 30 sees ' 0 pending$'
	wire_cut
	in_background one_by_one write 4k
	within 30 sees '^ib_iser .* 1 +[0-9.]+ s( +-){4} +0 B +- +[0-9.]+ s$'
	press Enter End
	within 60 sees '^  1 send on rxe1 QP [0-9]+, for up to [0-9.]+ s'
	wire_mend
	wait "$JOB"
}

@test "it follows a resize, down to one cell and back" {
	start
	sees 'P99\.9'
	tmux resize-window -x 50 -y 10
	within 30 sees '^NAME +-POST/s +FAILED +PENDING +P99$'
	screen | tail -n 1 | grep 'Enter chains'
	for size in 1 3 7; do
		tmux resize-window -x $size -y $size
		press i q
		sleep 0.3
	done
	tmux resize-window -x 130 -y 45
	within 30 sees 'P99\.9'
	screen | sed -n 45p | grep 'q quit'
}

@test "signals restore the terminal" {
	for signal in TERM INT QUIT; do
		start
		kill -$signal "$(<pid)"
		is_restored 0
		tmux kill-server
		within 30 fails_with 1 'no server' tmux has-session
	done
}

@test "without a terminal it says so; --json streams lines" {
	fails_with 1 'needs a terminal.*--json' cqscope top
	fails_with 1 "type 'dumb'" script -qec 'TERM=dumb cqscope top' /dev/null
	fails_with 2 'name, posted' cqscope top --sort size
	cqscope top --json --interval 1s --count 2 >lines
	[[ $(wc -l <lines) == 2 ]]
	holds 'all(.incidents == [] and (.qps | length) == 2 and all(.qps[]; .in_flight >= 0)) and
		any(.interval | .seconds >= 1 and owner("ib_iser").completed > 0)' --slurp <lines
}

@test "an incident appears, in full at a key, and once in the stream" {
	cqscope watch
	start
	spoil ib_isert rkey_of="$RDMA_WRITE"
	in_background one_by_one read 4k
	within 60 sees '^[0-9:]{8} ib_isert on rxe0 QP [0-9]+: error: rem_access_err on rdma_write'
	within 30 sees '^ib_isert +[0-9.]+ +[0-9.]+ +1 '
	press i
	within 60 sees '^Incident [0-9]+: '
	wait "$JOB" || true
	cqscope top --json --interval 200ms --count 2 |
		holds 'map([.incidents[] | select(.kind == "error")] | length) == [1, 0]' --slurp
}

@test "an error is readable after the screen has been given back" {
	start
	rmmod cqscope
	is_restored 1
	sees 'module has been unloaded'
}
