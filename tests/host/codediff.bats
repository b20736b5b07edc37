#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154,SC2086,SC2016
load scratch

compilers=(gcc "gcc -fno-pie -mcmodel=kernel" clang aarch64-linux-gnu-gcc "clang -target aarch64-linux-gnu"
	"clang -target bpf" "clang -target bpfeb")
differing='.functions[] | select(.change != "same") | "\(.function):\(.change)"'

# build OBJECT COMPILER FLAG...
build() {
	$2 -O2 "${@:3}" -c "$inputs/objdiff/edits.c" -o "$1"
}

stock_module() {
	find "$("$top/tests/vm/kernel" "$1")/lib/modules" -name "$2.ko*"
}

@test "a callee, string, table or number that changes at the same size is a change, on each machine" {
	for compiler in "${compilers[@]}"; do
		build old.o "$compiler"
		for edit in callee local_callee string table immediate; do
			echo "$compiler: $edit"
			build new.o "$compiler" -DEDIT_$edit
			run -1 cqscope codediff --json old.o new.o
			gives "$differing" $edit:changed
			gives '[.functions[] | .old_bytes == .new_bytes and .old_bytes > 0] | all' true
		done
	done
}

@test "moved and reordered functions, renumbered symbols and debug information are no change" {
	for compiler in "${compilers[@]}"; do
		echo "$compiler"
		build old.o "$compiler" -fdata-sections
		build new.o "$compiler" -fdata-sections -DNOISE -g
		run -1 cqscope codediff --json old.o new.o
		gives "$differing" noise:added
		run -1 cqscope codediff --json new.o old.o
		gives "$differing" noise:removed
	done
}

@test "how code and data are cut into sections is no change" {
	for compiler in gcc clang; do
		build old.o $compiler
		build new.o $compiler -ffunction-sections -fdata-sections -DNOISE
		run -1 cqscope codediff --json old.o new.o
		gives "$differing" noise:added
	done
}

@test "an empty variable, as a lock's key is, is not taken for its neighbour" {
	cat >key.c <<-'END'
		static int NEIGHBOUR __attribute__((used, section(".bss")));
		static struct {} key __attribute__((section(".bss")));
		void *get_key(void) { return &key; }
	END
	for compiler in gcc aarch64-linux-gnu-gcc; do
		$compiler -O2 -fno-section-anchors -DNEIGHBOUR=one -c key.c -o old.o
		$compiler -O2 -fno-section-anchors -DNEIGHBOUR=other -c key.c -o new.o
		same "$(nm old.o | grep -cE '^0+ b (key|one)$')" 2
		run -1 cqscope codediff --json old.o new.o
		gives '.functions[].change, (.data[] | "\(.name):\(.change)")' "same one:removed other:added"
	done
}

@test "the same code exits with 0, and --all lists it" {
	build old.o gcc
	run -0 cqscope codediff --all old.o old.o
	[[ $output =~ local_callee\ +same && $output == *"9 same, 0 changed, 0 added, 0 removed; +0 bytes" ]]
}

@test ".cold, .part and .isra pieces go with their function" {
	gcc -O2 -DCOLD=1 -DPART=1 -DISRA=1 -c "$inputs/objdiff/pieces.c" -o old.o
	same "$(nm old.o | grep -oE '\w+\.(cold|part|isra)' | paste -sd ' ')" "halved.part pruned.isra whole.cold"
	for edit in "2 1 1 whole" "1 2 1 halved" "1 1 2 pruned"; do
		read -r cold part isra function <<<"$edit"
		gcc -O2 -DCOLD=$cold -DPART=$part -DISRA=$isra -c "$inputs/objdiff/pieces.c" -o new.o
		run -1 cqscope codediff --json old.o new.o
		gives '.functions[].function' "caller halved pruned whole"
		gives "$differing" $function:changed
	done
	gives '.functions[] | select(.function == "whole") | .old_bytes' \
		"$(nm -St d old.o | awk '$4 ~ /^whole/ { sum += $2 } END { print sum }')"
}

@test "static functions of one name are told apart by their files" {
	for version in 1 2; do
		echo "static int __attribute__((used)) helper(void) { return 7; }" >a.c
		echo "static int __attribute__((used)) helper(void) { return $version; }" >b.c
		gcc -O2 -c a.c b.c
		if ((version == 1)); then ld -r a.o b.o -o 1.o; else ld -r b.o a.o -o 2.o; fi
	done
	run -1 cqscope codediff --json 1.o 2.o
	gives '.functions[] | "\(.file):\(.change)"' "a.c:same b.c:changed"
}

@test "a file that is stripped of its static functions gets a warning" {
	echo 'static int hidden(int n) { return n * 3; } int (*hook)(int) = hidden; void shown(void) {}' >hook.c
	for tools in "" aarch64-linux-gnu-; do
		${tools}gcc -O2 -c hook.c
		${tools}strip --strip-debug hook.o -o named.o
		${tools}strip --strip-unneeded hook.o -o nameless.o
		run -0 --separate-stderr cqscope codediff hook.o named.o
		same "$stderr" ""
		run -0 --separate-stderr cqscope codediff nameless.o nameless.o
		[[ $stderr == *"nameless.o has code without symbols"* ]]
	done
}

@test "a change in a stripped file's static function is seen all the same" {
	for factor in 3 5; do
		echo "static int hidden(int n) { return n * $factor; } int (*hook)(int) = hidden;" |
			gcc -w -O2 -c -xc - -o $factor.o
		strip --strip-unneeded $factor.o
	done
	run -1 --separate-stderr cqscope codediff --json 3.o 5.o
	gives '.data[] | select(.kind == "section") | .name, .details[]' ".text code that has no symbol"
}

# edited COMPILER FILE EDIT: compares the file with and without -DEDIT.
edited() {
	echo "$1: $3"
	$1 -O2 -D"$3" -c "$inputs/objdiff/$2" -o new.o
	run -1 cqscope codediff --json old.o new.o
}
changes='.functions[], .data[] | select(.change != "same") | "\(.function // .name):\(.change)", .details[]?'

@test "a change in data is shown with what it is, on each machine" {
	for compiler in "gcc -fno-pie -mcmodel=kernel" "clang -target aarch64-linux-gnu" "clang -target bpfeb"; do
		$compiler -O2 -c "$inputs/objdiff/data.c" -o old.o
		while read -r edit expected; do
			edited "$compiler" data.c "$edit"
			gives "$changes" "$expected"
		done <<-'END'
			HANDLER=two operations:changed pointer at 8: one -> two
			LIMIT=9 limit:changed contents: 8 -> 9
			NAME="b" names:changed pointer at 0: "a" -> "b"
			LINKAGE=__attribute__((weak)) two:changed linkage: global -> weak
			PLACE=".exit.text" start:changed section: .init.text -> .exit.text
			EXPORT="two" exports:changed data that has no symbol
			ROOM=1048576 buffer:changed
		END
		gives '.data[] | select(.name == "buffer") | .old_bytes, .new_bytes' "16 1048576"
	done
	run -1 cqscope codediff old.o new.o
	[[ $output =~ buffer\ +variable\ +changed\ +16\ +1048576\ +\+1048560 ]]
}

@test "static variables of one name that swap their values have changed" {
	for values in "1 2" "2 1"; do
		printf 'int %s(void) { static int count = %s; return count++; }\n' f ${values% *} g ${values#* } |
			gcc -O2 -c -xc - -o "${values% *}.o"
	done
	run -1 cqscope codediff --json 1.o 2.o
	gives '[.data[].details[]?] | sort[]' "contents: 1 -> 2 contents: 2 -> 1"
}

@test "data that has only moved is the same, and what is not compared is named" {
	for compiler in gcc clang "clang -target aarch64-linux-gnu"; do
		for file in data.c edits.c; do
			$compiler -O2 -c "$inputs/objdiff/$file" -o old.o
			$compiler -O2 -g -fdata-sections -ffunction-sections -DNOISE -c "$inputs/objdiff/$file" -o new.o
			run -1 cqscope codediff --json old.o new.o
			gives '[.data[] | select(.change != "same") | .change] | unique[]' added
			gives '[.data[] | select(.change != "same" and .kind == "section")] | length' 0
		done
	done
	run -0 cqscope codediff new.o new.o
	[[ ${lines[0]} == "Not compared: "*"debug information"*"unwind tables"* ]]
}

@test "all that a BPF loader acts on is compared" {
	compiler="clang -target bpf -g -I/usr/include/$(gcc -dumpmachine)"
	$compiler -O2 -c "$inputs/objdiff/core.bpf.c" -o old.o
	while read -r edit expected; do
		edited "$compiler" core.bpf.c "$edit"
		gives "$changes" "$expected"
	done <<-'END'
		FIELD=__state program:changed CO-RE relocation 1: existence of struct task_struct.state -> existence of struct task_struct.__state
		ENUMERATOR=STOPPED program:changed CO-RE relocation 2: existence of enum mode.RUNNING -> existence of enum mode.STOPPED
		HOOK="tp_btf/sched_wakeup" program:changed section: tp_btf/sched_switch -> tp_btf/sched_wakeup
		TYPE=BPF_MAP_TYPE_HASH counts:changed type: 2 -> 1
		ENTRIES=2 counts:changed max_entries: 1 -> 2
		SPARE=float counts:changed value: struct count differs struct count:changed .spare: int at 8 -> float at 8
		INNER=8 nested:changed values: struct inner differs struct inner:changed .max_entries: int[4] * at 8 -> int[8] * at 8
		LICENCE="BSD" licence:changed contents: "GPL" -> "BSD"
		SETTING=6 helper:changed setting:changed contents: 5 -> 6
		WEAK=__weak jiffies:changed linkage: global -> weak
		TAG="arg:nonnull" helper:changed tags
	END
	edited "$compiler" core.bpf.c FIELD=__state
	run -1 cqscope codediff -d old.o new.o
	[[ $output =~ task_struct.state\>\ +\|.*task_struct.__state\> ]]
	for target in bpf bpfeb; do
		$compiler -O2 -target $target -c "$inputs/objdiff/core.bpf.c" -o old.o
		edited "$compiler -target $target" core.bpf.c NOISE
		gives "$changes" "noise:added struct noise:added"
	done
}

@test "BTF in only one of two BPF objects is a change" {
	clang -target bpf -O2 -c "$inputs/objdiff/loop.bpf.c" -o old.o
	edited "clang -target bpf -g" loop.bpf.c NOTHING
	gives "($changes), .not_compared[0]" ".BTF:added types, which only one file has"
}

@test "BPF loops have the known sizes with each pragma" {
	for row in "SHORT UNROLL same 8 8" "SHORT NO_UNROLL changed 8 11" \
		"LONG UNROLL changed 14 997" "LONG NO_UNROLL same 14 14"; do
		read -r length pragma expected <<<"$row"
		clang -target bpf -O2 -D$length -c "$inputs/objdiff/loop.bpf.c" -o old.o
		clang -target bpf -O2 -D$length -D$pragma -c "$inputs/objdiff/loop.bpf.c" -o new.o
		run cqscope codediff --json old.o new.o
		gives '.functions[] | .change, .old_bytes / 8, .new_bytes / 8' "$expected"
	done
}

@test "the disassembly marks only the line that differs, on each machine" {
	for compiler in "${compilers[@]}"; do
		build old.o "$compiler"
		build new.o "$compiler" -DEDIT_callee -DEDIT_string
		run -1 cqscope codediff --disassemble --function 'call*' old.o new.o
		echo "$output"
		same "$(grep -c ' | ' <<<"$output")" 1
		grep -E '(call|bl).* near +\| .*(call|bl).* far$' <<<"$output"
		[[ $output != *unknown* && $output != *string* ]]
	done
}

@test "every instruction of a stock module is found where objdump finds one" {
	echo 'int x;' | gcc -c -xc - -o empty.o
	for name in ib_isert aesni-intel raid6_pq; do
		module=$(stock_module 6.1 $name)
		cqscope codediff -d --json empty.o "$module" >listing.json || same $? 1
		run jq -r '.functions[].disassembly[].new.text // empty' listing.json
		((${#lines[@]} > 1000))
		same "$name: $(grep -c '^(unknown)' <<<"$output")" "$name: 0"
	done
}

@test "no byte of a stock module's data can change unseen, outside what is named as not compared" {
	RANDOM=17
	xzcat "$(stock_module 6.12 raid6_pq)" >good.ko
	nr=0
	while read -r name offset size; do
		# A zero may be padding, or the place of an address.
		mapfile -t places < <(od -Ad -v -tu1 -w1 -j $((16#$offset)) -N $((16#$size)) good.ko | awk '$2 { print $1 + 0 }')
		for _ in 1 2 3 4; do
			((${#places[@]})) || continue
			at=${places[(RANDOM << 15 | RANDOM) % ${#places[@]}]}
			cp good.ko bad.ko
			printf '\0' | dd of=bad.ko bs=1 seek=$at conv=notrunc status=none
			run cqscope codediff good.ko bad.ko
			same "$name at $at: $status" "$name at $at: 1"
			nr=$((nr + 1))
		done
	done < <(readelf -SW good.ko | sed -n 's/^ *\[ *[0-9]*\] //p' |
		awk '$7 ~ /A/ && $7 !~ /X/ && $2 != "NOBITS" && $1 !~ /orc|build-id/ { print $1, $4, $5 }')
	((nr > 30))
}

@test "a compressed module is read as it is" {
	module=$(stock_module 6.12 ib_isert)
	xzcat "$module" >plain.ko
	gzip -k plain.ko
	zstd -q plain.ko
	head -c 900 plain.ko.zst >cut.ko.zst
	refused 2 "cut.ko.zst is a damaged zstd file" codediff plain.ko cut.ko.zst
	for other in "$module" plain.ko.gz plain.ko.zst; do
		run -0 cqscope codediff --json plain.ko "$other"
		gives '.functions | length > 30' true
	done
}

@test "what cannot be compared is refused with its cause, and exit status 2" {
	build good.o gcc
	build arm.o aarch64-linux-gnu-gcc
	build old.o "gcc -m32"
	build lto.o "gcc -flto"
	build bitcode.o "clang -flto"
	head -c 900 good.o >cut.o
	strip good.o -o stripped.o
	touch empty.o
	refused 2 "missing.o cannot be opened" codediff good.o missing.o
	refused 2 "not a regular file" codediff . good.o
	refused 2 "empty.o is not an ELF file" codediff empty.o good.o
	refused 2 "edits.c is not an ELF file" codediff good.o "$inputs/objdiff/edits.c"
	refused 2 "cut.o is a damaged ELF file" codediff good.o cut.o
	refused 2 "no symbol table" codediff good.o stripped.o
	refused 2 "is for arm64" codediff good.o arm.o
	refused 2 "another machine" codediff good.o old.o
	refused 2 "-flto" codediff good.o lto.o
	refused 2 "bitcode" codediff good.o bitcode.o
	refused 2 "already linked" codediff good.o /bin/true
	refused 2 "no function" codediff -f nothing good.o good.o
	refused 2 "give two files" codediff good.o
	build new.o gcc -DEDIT_table
	refused 2 "no-objdump is not installed" codediff -d --objdump no-objdump good.o new.o
}

@test "damage anywhere in a file gives a verdict or an error, never a crash" {
	RANDOM=6
	for compiler in gcc aarch64-linux-gnu-gcc "clang -target bpf" btf; do
		if [[ $compiler == btf ]]; then
			clang -target bpf -O2 -g -I"/usr/include/$(gcc -dumpmachine)" -c "$inputs/objdiff/core.bpf.c" -o good.o
			llvm-strip --strip-debug good.o
		else
			build good.o "$compiler"
		fi
		size=$(stat -c %s good.o)
		for _ in {1..60}; do
			cp good.o bad.o
			for _ in 1 2 3; do
				printf -v byte '\\x%02x' $((RANDOM % 256))
				at=$((RANDOM % size))
				printf %b $byte | dd of=bad.o bs=1 seek=$at conv=notrunc status=none
			done
			timeout 20 cqscope codediff good.o bad.o >/dev/null 2>errors || (($? <= 2))
			same "$(grep -v '^cqscope: \|^         ' errors)" ""
		done
	done
}
