# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the inner shells expand these
# 'run' stands between a shell and its command, which neither of them may notice.
load run

# counter: a command that logs its signals, until the file "end" is there.
counter() {
	cat >counter <<-'END'
		#!/usr/bin/python3
		import os, signal, time
		log = os.open("log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
		for name in "INT", "HUP", "USR1", "TERM":
		    signal.signal(getattr(signal, "SIG" + name), lambda *_, name=name: os.write(log, (name + "\n").encode()))
		print(os.getpid(), file=open("pid", "w"), flush=True)
		while not os.path.exists("end") and os.path.exists("counter"):
		    time.sleep(0.02)
		exit(7)
	END
	chmod +x counter
}

logged() {
	same "$(paste -sd ' ' log)" "$1"
}

is_in_state() {
	[[ $(ps -o stat= -p "$2") == [$1]* ]]
}

terminal() {
	tmux -S socket "$@" 3>&-
}

screen_has() {
	terminal capture-pane -p | grep -q "$1"
}

@test "signals are passed on, each once" {
	counter
	cqscope run -- ./counter 2>said 3>&- &
	RUN=$!
	soon test -s pid
	kill -HUP "$RUN"
	soon logged HUP
	kill -USR1 "$RUN"
	soon logged 'HUP USR1'
	kill -TERM "$RUN"
	soon logged 'HUP USR1 TERM'
	touch end
	run_ends 7
	is_tidy
}

@test "a command that is stopped and continued by its own pid does not stop 'run'" {
	counter
	cqscope run -- ./counter 2>said 3>&- &
	RUN=$!
	soon test -s pid
	kill -STOP "$(<pid)"
	soon is_in_state T "$(<pid)"
	touch end
	kill -CONT "$(<pid)"
	soon has 'no process' said
	run_ends 7
}

@test "on a terminal, Ctrl-C arrives once, Ctrl-Z stops the job, and fg continues it" {
	counter
	terminal new-session -d -c "$PWD" timeout --foreground -s HUP 120 bash --norc -i
	terminal send-keys 'cqscope run -- ./counter' Enter
	soon test -s pid
	terminal send-keys C-c
	soon logged INT
	terminal send-keys C-z
	soon screen_has Stopped
	is_in_state T "$(<pid)"
	terminal send-keys 'fg; echo "status $?"' Enter
	soon is_in_state SR "$(<pid)"
	touch end
	soon screen_has '^status 7'
	logged INT

	terminal send-keys "clear; cqscope run -- $SCENES stuck hang >out" Enter
	soon has '^ready' out
	terminal send-keys C-c 'echo "status $?"' Enter
	soon screen_has '^status 130'
	screen_has 'was killed by SIGINT'
	terminal kill-server
	is_tidy
}

@test "a pipe ends when the command closes it, not when 'run' ends" {
	cqscope run -- sh -c 'exec >&-; until [ -e end ]; do sleep 0.05; done' 2>said |
		{ timeout 30 cat || touch late; touch end; }
	[[ ! -e late ]]
}

@test "a command that is missing or cannot be run ends as in a shell" {
	ends 127 -- ./missing
	has 'missing could not be run' said
	touch plain
	ends 126 -- ./plain
}

@test "the library is found where it is installed, whatever that path holds" {
	prefix="$PWD/my apps:\$1"
	mkdir -p "$prefix"/{bin,lib/cqscope}
	cp "$BUILD/cqscope" "$prefix/bin"
	"$prefix/bin/cqscope" run -- touch ran 2>said
	has 'nothing is recorded, since libcqscope-preload.so is neither' said
	[[ -e ran ]]
	run ! "$prefix/bin/cqscope" run --strict -- true
	cp "$BUILD/libcqscope-preload.so" "$prefix/lib/cqscope"
	"$prefix/bin/cqscope" run -- "$SCENES" key unknown 2>said
	has FAILURE said
	is_tidy
}

@test "other preloaded libraries and ASan's options stay, and an inner 'run' takes over" {
	LD_PRELOAD=libm.so.6 ASAN_OPTIONS=detect_leaks=0 ends 0 -- cqscope run -- sh -c 'echo "$LD_PRELOAD $ASAN_OPTIONS"'
	same "$(<out)" "libm.so.6:$(realpath "$BUILD")/libcqscope-preload.so detect_leaks=0:verify_asan_link_order=0"
}

@test "captures that cannot be saved are told of, and the findings are still printed" {
	ends 0 -- sh -c 'rmdir saved && "$0" key unknown' "$SCENES"
	has FAILURE said
	has '1 capture could not be saved' said
}
