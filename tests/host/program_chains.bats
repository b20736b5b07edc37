# SPDX-License-Identifier: GPL-2.0
# Call chains in programs: capturing them, and naming their frames.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash

INPUTS=$PWD/tests/inputs/stacks

setup_file() {
	make -s stacks-tests BUILD=build/host
	export STACKS=$PWD/build/host/stacks
	clang -O2 -D_GNU_SOURCE -Iuser/preload -Iuser -Ikmod tests/stacks/shapes.c "$STACKS/harness.o" \
		-lunwind -o "$STACKS/shapes-clang"
}

setup() {
	DIR=$BATS_TEST_TMPDIR
	export DUMP=$DIR/dump
}

# holds CONDITION: of the figures in the dump, in the shell's arithmetic.
holds() {
	local figures

	figures=$("$STACKS/read" status "$DUMP")
	((${figures// /,}, $1)) || { echo "not $1: $figures" && return 1; }
}

# shapes CONDITION CASE [ARGUMENT...]: in each build.
shapes() {
	local build

	for build in plain framed clang; do
		echo "$build ${*:2}"
		"$STACKS/shapes-$build" "${@:2}"
		holds "$1"
	done
}

# build NAME [FLAG...]: of sender.c.
build() {
	gcc -O2 -g -DSEND=send_all -Itests/stacks "${@:2}" "$INPUTS/sender.c" "$STACKS/harness.o" -o "$DIR/$1"
}

plugin() {
	gcc -O2 -shared -fPIC "${@:2}" "$INPUTS/plugin.c" -o "$DIR/$1"
}

capture() {
	timeout 60 "$STACKS/read" capture "$DUMP" "$SAMPLE"
}

# places [OPTION...]: a line for each chain of the capture on stdin, less the C library's frames.
places() {
	timeout 60 cqscope chains --from - --json "$@" 2>"$DIR/said" | jq -r '.chains[].frames |
		.[:map(.module | startswith("libc.so")) | index(true)] |
		map(.function + if .line then ":\(.line)" else "" end) | join(" < ")'
}

LINES_OF_SENDER='post_one:6 < send_all:11 < main:16'

has_lines() {
	capture | places "$@" | same "$LINES_OF_SENDER"
}

has_no_names() {
	[[ $(capture | places) =~ ^sender\+0x[0-9a-f]+\ \<\ sender\+0x[0-9a-f]+$ ]]
}

# split FILE: moves its debug information and symbols to FILE.debug.
split() {
	objcopy --only-keep-debug "$1" "$1.debug"
	strip "$1"
}

@test "random stacks with alloca, arrays and realignment agree with unw_backtrace" {
	for seed in ${SEED:-1 2}; do
		shapes 'posts == 4000 && chains > 300 && remembered > 3000 && !dropped' random "$seed"
	done
}

@test "verify mode walks every remembered stack, and finds no disagreement" {
	CQSCOPE_CHAIN_VERIFY=1 "$STACKS/shapes-plain" random 3
	holds 'verified == remembered && verified > 3000 && !disagreements'
}

@test "verify mode sees a wrong chain" {
	CQSCOPE_CHAIN_VERIFY=1 "$STACKS/shapes-plain" spoilt
	holds 'verified == 2 && disagreements == 1'
}

@test "a frame of any size is walked once" {
	shapes 'posts == 1000 && walked == 1' sizes
}

@test "deep recursion is truncated, and remembered" {
	shapes 'posts == 150 && walked <= 66 && chains > 50' deep
}

@test "threads on small stacks count exactly, each in its own block" {
	shapes 'posts == 8080 && !dropped' threads
}

@test "a chain ends at a signal's frame, on either stack" {
	shapes 'posts == 3 && walked == 1' signal
}

@test "a chain ends with its coroutine, which may have 12 KiB of stack" {
	shapes 'posts == 3 && walked == 1' coroutine 12288
}

@test "a return address of 0 ends only the stack that has it" {
	shapes 'posts == 4 && walked == 2' zero
}

@test "a library that takes another's place has its own chains, and one that returns has its old ones" {
	plugin small.so -DROOM=200
	plugin large.so -DROOM=3000
	shapes 'posts == 6 && chains == 2 && walked == 3' plugins "$DIR"/{small,large,small}.so
	"$STACKS/shapes-plain" plugins "$DIR"/{small,large,small}.so
	capture | cqscope chains - --json --no-lines |
		jq -r '.chains[] | "\(.count) \(.frames[1].module) \([.frames[1:4][].function] | join(" "))"' |
		sort | same $'2 large.so plugin_call case_plugins main\n4 small.so plugin_call case_plugins main'
}

@test "code without unwind information cuts its chain short" {
	plugin bare.so -DROOM=200 -fno-asynchronous-unwind-tables -fno-unwind-tables
	(cd "$DIR" && "$STACKS/shapes-plain" plugins ./bare.so)
	holds 'posts == 2 && walked == 1'
	capture | cqscope chains - --json 2>/dev/null |
		jq -r '.chains[] | "\(.truncated) \(.frames[-1] | "\(.function) \(.path)")"' |
		same "true plugin_call $DIR/bare.so"
}

@test "a child that is forked during a walk starts afresh" {
	CQSCOPE_CHAIN_VERIFY=1 "$STACKS/shapes-plain" fork
	holds 'verified > 0 && !disagreements'
}

@test "files that took the numbers of libunwind's pipe are left alone" {
	"$STACKS/shapes-plain" descriptors 3>&- 4>&-
}

@test "a full store counts its drops, and walks no stack twice" {
	"$STACKS/shapes-plain" many 4200 1000000000
	holds 'chains == 4096 && posts == 2 * 4096 && dropped == 2 * 104 && walked == 4200'
}

@test "memory that cannot be committed is never touched, and no post goes uncounted" {
	for room in 65536 70000 100000 150000; do
		"$STACKS/shapes-plain" many 300 "$room"
		holds 'posts + dropped == 600 && dropped > 0'
	done
	"$STACKS/shapes-plain" many 300 0
	holds '!posts && !chains'
}

@test "without libunwind a chain is its caller, and the reader knows" {
	build sender
	: >"$DIR/libunwind.so.8"
	LD_LIBRARY_PATH=$DIR "$DIR/sender"
	holds 'lacks_unwinder && posts == 1'
	capture | places | same 'post_one:6 < send_all:11'
}

@test "frames have inlined functions and lines, wherever the program is loaded" {
	for flags in -pie -no-pie -Wl,--build-id=none -gdwarf-4 -gz; do
		build 'sender' "$flags"
		"$DIR/sender"
		has_lines
	done
	capture | cqscope chains - 2>/dev/null | grep -E 'send_all\+0x[0-9a-f]+ \[sender\] sender.c:11:9'
	capture | places --no-lines | same 'send_all < main'
}

@test "C++ names are demangled, with lines and without" {
	g++ -O2 -g -Itests/stacks "$INPUTS/queue.cc" "$STACKS/harness.o" -o "$DIR/queue"
	"$DIR/queue"
	capture | places |
		same 'rdma::Queue<int>::ring:9 < rdma::Queue<int>::send:14 < (anonymous namespace)::flush:23 < main:29'
	capture | places --no-lines | same 'rdma::Queue<int>::send < (anonymous namespace)::flush < main'
}

@test "a stripped program shows what addr2line takes" {
	build sender
	split "$DIR/sender"
	"$DIR/sender"
	has_no_names
	grep 'no source lines for sender.*build with -g' "$DIR/said"
	address=$(capture | cqscope chains - 2>/dev/null | grep -om1 "$DIR/sender+0x[0-9a-f]*")
	addr2line -s -e "$DIR/sender.debug" "${address##*+}" | same sender.c:6
}

@test "a debug file is found by its link, with a build id or without" {
	for id in sha1 none; do
		build sender -Wl,--build-id=$id
		split "$DIR/sender"
		objcopy --add-gnu-debuglink="$DIR/sender.debug" "$DIR/sender"
		"$DIR/sender"
		has_lines
		mkdir -p "$DIR/.debug"
		mv "$DIR/sender.debug" "$DIR/.debug"
		has_lines
		build .debug/sender.debug -Wl,--build-id=$id -USEND -DSEND=other
		has_no_names
	done
}

@test "a capture keeps its names, and gains lines on another machine" {
	build sender
	mkdir -p "$DIR"/{tree/bin,links}
	cp "$DIR/sender" "$DIR/tree/bin"
	id=$(build_id "$DIR/sender")
	mkdir -p "$DIR/links/.build-id/${id:0:2}"
	objcopy --only-keep-debug "$DIR/sender" "$DIR/links/.build-id/${id:0:2}/${id:2}.debug"
	strip -g "$DIR/sender"
	"$DIR/sender"
	capture >"$DIR/capture.json"
	rm "$DIR/sender"
	places <"$DIR/capture.json" | same 'send_all < main'
	for place in tree links tree/bin/sender; do
		places --debug-dir "$DIR/$place" <"$DIR/capture.json" | same "$LINES_OF_SENDER"
	done
	cqscope save --from "$DIR/capture.json" --debug-dir "$DIR/tree" - | places | same "$LINES_OF_SENDER"
}

@test "debug information that dwz has split is joined, or not used" {
	build sender
	build twin -O1
	dwz -m "$DIR/common.debug" -M "$DIR/common.debug" "$DIR"/{sender,twin}
	"$DIR/sender"
	has_lines
	mkdir "$DIR/moved"
	mv "$DIR/common.debug" "$DIR/moved"
	mkfifo "$DIR/common.debug"
	has_lines --debug-dir "$DIR/moved"
	capture | places | same 'send_all < main'
	grep dwz "$DIR/said"
}

@test "a file that was replaced, or is gone, names nothing" {
	for id in sha1 none; do
		build sender -Wl,--build-id=$id
		"$DIR/sender"
		build sender -Wl,--build-id=$id -USEND -DSEND=send_two
		has_no_names
		grep -E "$DIR/sender: (another build|it has changed)" "$DIR/said"
		rm "$DIR/sender"
		has_no_names
	done
}

@test "a path that has become a pipe, a device or a folder is not opened" {
	build sender
	"$DIR/sender"
	rm "$DIR/sender"
	mkfifo "$DIR/sender"
	has_no_names
	ln -sf /dev/zero "$DIR/sender"
	has_no_names
	ln -sf "$DIR" "$DIR/sender"
	has_no_names
}

@test "a file's name stays text" {
	name=$'sen\e[1m\xffder'
	build "$name" -s
	"$DIR/$name"
	capture | cqscope chains - >"$DIR/shown" 2>&1
	grep -F 'sen\x1b[1m' "$DIR/shown"
	[[ $(<"$DIR/shown") != *$'\e'* ]]
}

@test "a damaged copy is read without harm" {
	"$STACKS/shapes-plain" many 8 1000000000
	for seed in ${SEED:-1 2 3}; do
		(($(timeout 120 "$STACKS/read" damaged "$DUMP" "$seed") > 0))
	done
	head -c "$(stat -c %s "$DUMP")" /dev/zero | tr '\0' '\377' >"$DIR/ones"
	"$STACKS/read" damaged "$DIR/ones" 1 | same 0
}
