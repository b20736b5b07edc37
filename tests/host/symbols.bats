# SPDX-License-Identifier: GPL-2.0
# Source lines and inlined frames.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash

setup_file() {
	local name

	MODULES=$(tests/symbols/modules)
	export MODULES KO=$MODULES/small/inlines.ko CAPTURE=$BATS_FILE_TMPDIR/inlines.json
	export WANTED=$BATS_FILE_TMPDIR/wanted
	for name in inlines namesakes; do
		instructions "$MODULES/small/$name.ko" >"$BATS_FILE_TMPDIR/$name"
	done
	calls inlines 'true' | capture_of >"$CAPTURE"
	places --debug-dir "$KO" <"$CAPTURE" >"$WANTED"
}

setup() {
	DIR=$BATS_TEST_TMPDIR/debug
	mkdir "$DIR"
}

teardown() {
	[[ ! ${SERVER:-} ]] || kill "$SERVER"
}

# calls MODULE CONDITION: a chain of one frame for each such call of sink() or note().
calls() {
	jq -c "select(.callee == \"sink\" or .callee == \"note\") | select($2) | [.frame]" \
		"$BATS_FILE_TMPDIR/$1"
}

# places [OPTION...]: a line for each chain of the capture on stdin.
places() {
	cqscope chains --from - --json "$@" | jq -r '.chains[].frames | map(.function +
		if .line then " \(.line):\(.column)" else "" end +
		if .instance then "#\(.instance)" else "" end) | join(" < ")'
}

calls_in() {
	calls inlines ".frame.function == \"$1\"" | capture_of | places --debug-dir "$KO"
}

finds_lines() {
	places "$@" <"$CAPTURE" 2>"$BATS_TEST_TMPDIR/said" | diff "$WANTED" -
	grep -q '^leaf 6:' "$WANTED"
	diff /dev/null "$BATS_TEST_TMPDIR/said"
}

# finds_none REGEX [OPTION...]: the frames stay as they were, and one line says why.
finds_none() {
	cqscope chains --from "$CAPTURE" --json "${@:2}" 2>"$BATS_TEST_TMPDIR/said" | jq -S .chains |
		diff <(jq -S .chains.chains "$CAPTURE") -
	cat "$BATS_TEST_TMPDIR/said"
	[[ $(wc -l <"$BATS_TEST_TMPDIR/said") == 1 && $(<"$BATS_TEST_TMPDIR/said") =~ $1 ]]
}

@test "two calls on two lines" {
	calls_in two_lines | same 'leaf 6:42 < two_lines 12:10
leaf 6:42 < two_lines 13:10'
}

@test "two calls on one line" {
	calls_in one_line | same 'leaf 6:42 < one_line 16:30
leaf 6:42 < one_line 16:40'
}

@test "nested calls" {
	calls_in nested | same 'leaf 6:42 < mid 7:48 < nested 17:28
leaf 6:42 < mid 7:58 < nested 17:28
leaf 6:42 < mid 7:48 < nested 17:37
leaf 6:42 < mid 7:58 < nested 17:37'
}

@test "two calls that a macro makes at one line and column" {
	calls_in in_macro | same 'leaf 6:42 < in_macro 18:30#1
leaf 6:42 < in_macro 18:30#2'
}

@test "a cold piece is shown under its function" {
	calls inlines '.section == ".text.unlikely"' | capture_of >"$DIR/capture"
	places --debug-dir "$KO" <"$DIR/capture" | same 'moan 19:66 < with_cold 23:3'
	cqscope chains --from "$DIR/capture" --debug-dir "$KO" |
		grep -E 'with_cold \(with_cold\.cold\+0x[0-9a-f]+\) \[inlines\] inlines\.c:23:3$'
}

@test "a call that is the last instruction of its inlined function" {
	calls_in last_insn | same 'bare 27:43 < last_insn 28:24
bare 27:43 < last_insn 28:33'
}

@test "init code, under either of its names" {
	local name

	for name in inl_init init_module; do
		calls inlines '.section == ".init.text"' | jq -c ".[0].function = \"$name\"" | capture_of |
			places --debug-dir "$KO" | same 'leaf 6:42 < inl_init 29:43'
	done
}

@test "a frame has its file, and only the outermost of an address is not inlined" {
	calls inlines '.frame.function == "nested"' | capture_of |
		cqscope chains --from - --json --debug-dir "$KO" |
		jq -c '.chains[0].frames[] | [.inlined, .module, .file]' |
		same "$(printf "[%s,\"inlines\",\"${KO%ko}c\"]\n" true true false)"
}

@test "inlined calls stay apart in the tree, in folded stacks and in pprof" {
	calls inlines '.frame.function | IN("one_line", "in_macro", "nested")' | capture_of >"$DIR/capture"
	set -- cqscope chains --from "$DIR/capture" --debug-dir "$KO"
	"$@" --format folded | same 'test;one_line;leaf@16:30_[i] 1
test;one_line;leaf@16:40_[i] 1
test;nested;mid@17:28_[i];leaf@7:48_[i] 1
test;nested;mid@17:28_[i];leaf@7:58_[i] 1
test;nested;mid@17:37_[i];leaf@7:48_[i] 1
test;nested;mid@17:37_[i];leaf@7:58_[i] 1
test;in_macro;leaf@18:30#1_[i] 1
test;in_macro;leaf@18:30#2_[i] 1'
	"$@" | grep -c '^ *1  12.5% ' | same 8
	"$@" --format pprof >"$DIR/profile"
	go tool pprof -raw "$DIR/profile" | grep -cE '^ +[0-9]+: 0x.* leaf .*/inlines\.c:6' | same 8
	go tool pprof -traces "$DIR/profile" | grep -c ' mid (inline)$' | same 4
}

@test "compressed modules" {
	local packer

	for packer in xz:xz zstd:zst gzip:gz; do
		"${packer%:*}" -c "$KO" >"$DIR/inlines.ko.${packer#*:}"
		finds_lines --debug-dir "$DIR"
		rm "$DIR"/*
	done
}

@test "a separate debug file: beside a stripped module, renamed, or under .build-id" {
	local id

	id=$(build_id "$KO")
	strip -g -o "$DIR/inlines.ko" "$KO"
	finds_none 'no source lines for inlines.*no debug information' --debug-dir "$DIR"
	objcopy --only-keep-debug --compress-debug-sections "$KO" "$DIR/inlines.ko.debug"
	finds_lines --debug-dir "$DIR"
	mkdir -p "$DIR/a b/c" "$DIR/.build-id/${id:0:2}"
	mv "$DIR/inlines.ko.debug" "$DIR/a b/c/other.debug"
	finds_lines --debug-dir "$DIR"
	mv "$DIR/a b/c/other.debug" "$DIR/.build-id/${id:0:2}/${id:2}.debug"
	finds_lines --debug-dir "$DIR"
}

@test "vmlinux, which is linked and lies at the top of memory" {
	ld -o "$DIR/vmlinux" --build-id --unresolved-symbols=ignore-all -e 0 -Ttext-segment=0xffffffff81000000 "${KO%ko}o"
	calls inlines true | jq -c --arg id "$(build_id "$DIR/vmlinux")" '.[0] += {module: "vmlinux", build_id: $id}' |
		capture_of | places --debug-dir "$DIR" | diff "$WANTED" -
}

@test "a vmlinux that has only BTF, as in Debian's headers, is not called damaged" {
	objcopy --add-section .BTF="$WANTED" --set-section-flags .BTF=alloc,readonly "${KO%ko}o" "$DIR/o"
	ld -o "$DIR/whole" --build-id --unresolved-symbols=ignore-all -e 0 "$DIR/o"
	objcopy -j .BTF "$DIR/whole" "$DIR/vmlinux"
	calls inlines true | jq -c '.[0].module = "vmlinux"' | capture_of >"$DIR/capture"
	cqscope chains "$DIR/capture" --debug-dir "$DIR/vmlinux" 2>&1 >/dev/null |
		grep '^cqscope: no source lines for vmlinux: install'
}

@test "the advice on source lines comes only beside frames" {
	jq '.pending.pending |= map(select(.idle))' "$SAMPLE" >"$DIR/idle"
	cd "$DIR"
	for command in stat pending 'save copy --from' 'report -o page'; do
		# shellcheck disable=SC2086
		[[ ! $(cqscope $command idle 2>&1 >/dev/null) ]]
	done
	cqscope pending "$SAMPLE" 2>&1 | grep -c 'no source lines' | same 1
	cqscope save --from idle --debug-dir . copy 2>&1 | grep -c 'no source lines' | same 1
}

@test "a module beside the command" {
	cp "$(command -v cqscope)" "$KO" "$DIR"
	PATH=$DIR:$PATH finds_lines
}

@test "a rebuilt module of the same name gives no lines, and does not hide the right one" {
	finds_none 'rebuilt/inlines.ko: another build' --debug-dir "$MODULES/rebuilt"
	finds_lines --debug-dir "$MODULES/rebuilt" --debug-dir "$MODULES/small"
}

@test "without debug files: function and offset, and one line on how to get more" {
	finds_none '^cqscope: no source lines for inlines: .*--debug-dir DIR.*DEBUGINFOD_URLS'
	cqscope chains --from "$CAPTURE" | grep -E ' two_lines\+0x[0-9a-f]+ \[inlines\]$'
	cqscope chains --from "$CAPTURE" --debug-dir "$KO" --no-lines 2>&1 | grep -c 'inlines\.c\|no source' | same 0
}

@test "each command that shows frames takes --debug-dir" {
	local command

	for command in chains incidents pending profile top watch save report; do
		refuses 2 'nowhere: No such file' $command --debug-dir "$DIR/nowhere"
	done
}

@test "debug files that are cut short, or are no files" {
	local packer

	for packer in cat: xz:.xz zstd:.zst gzip:.gz; do
		"${packer%:*}" <"$KO" | head -c 3000 >"$DIR/inlines.ko${packer#*:}"
		finds_none 'inlines.ko.*: damaged' --debug-dir "$DIR"
		rm "$DIR"/*
	done
	mkfifo "$DIR/pipe"
	ln -s pipe "$DIR/inlines.ko"
	finds_none 'no source lines' --debug-dir "$DIR"
}

@test "files that only have a debug file's name, as Kconfig.debug has, use up no descriptors" {
	local name

	for name in {1..40}; do
		echo config >"$DIR/Kconfig$name.debug"
	done
	mkdir "$BATS_TEST_TMPDIR/later"
	cp "$KO" "$BATS_TEST_TMPDIR/later/renamed.ko"
	(
		ulimit -n 32
		finds_lines --debug-dir "$DIR" --debug-dir "$BATS_TEST_TMPDIR/later"
	)
}

@test "a frame that cannot be in the file gets no line" {
	local change

	for change in '.offset = 0' '.offset = .size + 1' '.gone = true' \
		'del(.build_id)' '.build_id = "../../x"'; do
		echo "$change"
		calls inlines '.frame.function == "two_lines"' | jq -c ".[0] |= ($change)" | capture_of |
			places --debug-dir "$KO" | same $'two_lines\ntwo_lines'
	done
}

# files: where the innermost frame of each chain on stdin is.
files() {
	capture_of | cqscope chains --from - --json --debug-dir "$MODULES/small" |
		jq -r '.chains[].frames | map(select(.inlined | not))[0] | "\(.file // "none" | sub(".*/"; "")):\(.line)"'
}

@test "static functions of one name are told apart by their size" {
	calls namesakes '.frame.function == "other_size" and .frame.offset < 20' | files |
		same $'namesake_a.c:7\nnamesake_b.c:7'
}

@test "static functions of one name and size are told apart by their caller, or get no line" {
	local frame

	frame=$(calls namesakes '.frame.function == "same_size"' | sort -u)
	[[ $(wc -l <<<"$frame") == 1 ]]
	jq -c "select(.callee == \"same_size\") | $frame + [.frame]" "$BATS_FILE_TMPDIR/namesakes" | files |
		same $'namesake_a.c:6\nnamesake_b.c:6'
	files <<<"$frame" | same none:null
}

@test "debuginfod" {
	local id port

	id=$(build_id "$KO")
	mkdir -p "$DIR/buildid/$id"
	busybox httpd -f -p 127.0.0.1:0 -h "$DIR" 3>&- &
	SERVER=$!
	for _ in {1..100}; do
		port=$(ss -Hltnp | awk -v pid="pid=$SERVER," 'index($0, pid) { sub(/.*:/, "", $4); print $4 }')
		[[ ! $port ]] || break
		sleep 0.1
	done
	[[ $port ]]
	export DEBUGINFOD_URLS=http://127.0.0.1:$port no_proxy=127.0.0.1

	DEBUGINFOD_CACHE_PATH=$DIR/cache1 finds_none 'no source lines'
	cp "$MODULES/rebuilt/inlines.ko" "$DIR/buildid/$id/debuginfo"
	DEBUGINFOD_CACHE_PATH=$DIR/cache2 finds_none 'no source lines'
	objcopy --only-keep-debug "$KO" "$DIR/buildid/$id/debuginfo"
	DEBUGINFOD_CACHE_PATH=$DIR/cache3 finds_lines
}

@test "a capture that is given its lines keeps them, and is not given them twice" {
	cqscope save --from "$CAPTURE" --debug-dir "$KO" "$DIR/lines.json"
	places <"$DIR/lines.json" | diff "$WANTED" -
	places --debug-dir "$KO" <"$DIR/lines.json" | diff "$WANTED" -
}

@test "every instruction of ib_iser.ko is where addr2line -i says" {
	local ko=$MODULES/iser/ib_iser.ko section

	instructions "$ko" >"$DIR/all"
	for section in $(jq -r .section "$DIR/all" | uniq); do
		jq "select(.section == \"$section\") | .address" "$DIR/all" | xargs printf '%#x\n' |
			addr2line -afi -j "$section" -e "$ko"
	done | sed 's/ (discriminator .*//; s|/\./|/|g' | awk '
		/^0x/ { if (NR > 1) print line; line = ""; next }
		{ name = $0; getline; if ($0 !~ /:[?0]$/ || line) line = line " " name " " $0 }
		END { print line }' >"$DIR/theirs"
	jq -c '[.frame]' "$DIR/all" | capture_of | cqscope chains --from - --json --debug-dir "$ko" |
		jq -r '.chains[].frames | map(select(.line) | " \(.function) \(.file):\(.line)") | add // ""' |
		sed 's|/\./|/|g' >"$DIR/ours"
	diff "$DIR/theirs" "$DIR/ours" | head -n 20
	cmp "$DIR/theirs" "$DIR/ours"
	echo "# $(grep -c . "$DIR/ours") addresses have lines; $(awk 'NF > 2' "$DIR/ours" | wc -l) are inlined" >&3
	(($(awk 'NF > 2' "$DIR/ours" | wc -l) >= 1000))
}
