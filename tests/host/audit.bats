#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2154,SC2086,SC2016
load scratch

verdicts='.sites[] | "\(.function):\(if .compiled then .changes_code else "uncompiled" end)"'

audit() {
	run -0 --separate-stderr cqscope audit --json "$@"
}

# A file in which one hint changes the code and one does not, with a header beside it.
project() {
	mkdir -p "$1"
	cat >"$1/hints.h" <<-'END'
		#define likely(x) __builtin_expect(!!(x), 1)
		#define unlikely(x) __builtin_expect(!!(x), 0)
		int a(int), b(int), say(const char *);
	END
	cat >"$1/ring.c" <<-'END'
		#include "hints.h"
		int idle(int n) { return unlikely(sizeof(n) == 1) ? a(n) : say(__FILE__ __TIME__); }
		int busy(int n) { if (unlikely(n != 6)) n = a(n) + 1; return b(n) * 3 + __LINE__; }
	END
}
expected="idle:false busy:true"

@test "gcc and clang give each site's verdict, for x86-64 and arm64" {
	project .
	for compiler in gcc clang aarch64-linux-gnu-gcc; do
		audit ring.c -- $compiler -O2 -Wall -Werror
		gives "$verdicts" "$expected"
		gives '.sites[1] | .file, .line, .column, .hint, .text, .functions[].function' \
			"ring.c 3 23 unlikely unlikely(n != 6) busy"
	done
	run -0 cqscope audit -q --jobs 1 --line 3 --disassemble ring.c -- gcc -O2 -c ring.c
	[[ $output =~ 3\ +busy\ +unlikely\ +changes\ busy && $output == *" | "* && $output != *idle* ]]
}

@test "compile_commands.json is found, in either form, and nothing in the tree is written" {
	project "my tree/src"
	mkdir "my tree/build" scratch
	flags='-O2 -MD -MF ring.d -Wp,-MMD,ring.d2 -Wa,-al=ring.lst -save-temps -fdump-tree-all -fstack-usage'
	flags+=' -fopt-info-all=ring.txt -flto -gsplit-dwarf'
	echo '#if TWO != 2 || defined(__clang__)'$'\n''#error'$'\n''#endif' >>"my tree/src/ring.c"
	echo '"-DTWO=(1 + 1)"' >"my tree/build/more flags"
	for form in "command: \"ccache gcc $flags -DTWO='1 + 1' -o ring.o -c \\\"../src/ring.c\\\" && false\"" \
		"arguments: (\"gcc $flags -oring.o -c ../src/ring.c\" | split(\" \") + [\"@more flags\"])"; do
		jq -n --arg in "$PWD/my tree/build" \
			"[{directory: \$in, file: \"other.c\", command: \"false\"}, {directory: \$in, file: \"../src/ring.c\", $form}]" \
			>"my tree/build/compile_commands.json"
		before=$(snapshot "my tree")
		TMPDIR=$PWD/scratch audit "my tree/src/ring.c"
		gives "$verdicts" "$expected"
		same "$(snapshot "my tree")" "$before"
		same "$(ls -A scratch)" ""
	done
}

@test "a command that another user has left nearby is run only if it is named" {
	((EUID == 0)) || skip "only root can give a file away"
	project src
	jq -n '[{directory: "\(env.PWD)/src", file: "ring.c", command: "gcc -O2 ring.c"}]' >compile_commands.json
	echo 'cmd_ring.o := gcc -O2 -c -o ring.o ring.c' >src/.ring.o.cmd
	chown 65534 compile_commands.json src/.ring.o.cmd
	refused 1 ".ring.o.cmd belongs to another user" audit src/ring.c
	refused 1 "compile_commands.json belongs to another user" audit src/ring.c
	audit --build compile_commands.json src/ring.c
	gives "$verdicts" "$expected"
	chown 65534 src/ring.c
	audit src/ring.c
	gives "$verdicts" "$expected"
}

@test "a .cmd file is found beside the source or in --build, and its command runs at the top" {
	project tree/drivers/net
	mkdir -p out/drivers/net
	echo 'cmd_drivers/net/ring.o := gcc -O2 -DX='\''"$$a$(pound)"'\'' -c -o drivers/net/ring.o drivers/net/ring.c  ; touch objtool' \
		>tree/drivers/net/.ring.o.cmd
	audit tree/drivers/net/ring.c
	gives "$verdicts" "$expected"
	gives '.command | .directory, .arguments[2]' "$(realpath tree) -DX=\"\$a#\""
	[[ ! -e tree/objtool ]]

	rm tree/drivers/net/.ring.o.cmd
	echo 'savedcmd_drivers/net/ring.o := gcc -O2 -c -o drivers/net/ring.o ../tree/drivers/net/ring.c' \
		>out/drivers/net/.ring.o.cmd
	for build in out out/drivers/net/.ring.o.cmd; do
		audit --build $build tree/drivers/net/ring.c
		gives "$verdicts" "$expected"
	done
}

@test "a .cmd file may name its object by way of another folder, as KVM's do" {
	project tree/virt
	mkdir -p tree/arch/x86
	stem=arch/x86/../../virt/ring
	echo "savedcmd_$stem.o := gcc -O2 -c -o $stem.o $stem.c" >tree/virt/.ring.o.cmd
	audit tree/virt/ring.c
	gives "($verdicts), .command.directory" "$expected $(realpath tree)"
}

@test "the other inputs of a command that links too are left out, wherever they stand" {
	project .
	audit ring.c -- gcc main.c ring.c -O2 other.o -o program
	gives "$verdicts" "$expected"
}

@test "a line for the shell is followed to its compiler, through cd, variables and redirections" {
	project tree/src
	for command in 'cd src && gcc -O2 -c ring.c' "cd $PWD/tree/src; echo ring.c; LANG=C ccache gcc -O2 -c ring.c 2>log" \
		'mkdir -p out && cd src && gcc >log -O2 -c ring.c 2>&1 && touch ring.c'; do
		jq -n --arg command "$command" '[{directory: "\(env.PWD)/tree", file: "src/ring.c", $command}]' \
			>compile_commands.json
		before=$(snapshot tree)
		audit tree/src/ring.c
		gives "($verdicts), .command.directory" "$expected $(realpath tree/src)"
		same "$stderr$(snapshot tree)" "$before"
	done
}

@test "of a file that is twice in compile_commands.json, the text says which command was used" {
	project .
	jq -n '[("-O2 -DSTATIC", "-O0 -DSHARED") | {directory: env.PWD, file: "ring.c", command: "gcc \(.) -c ring.c"}]' \
		>compile_commands.json
	run -0 cqscope audit -q ring.c
	[[ $output == *"compile_commands.json, entry 1 of 2"*"gcc -O2 -DSTATIC -c ring.c"* ]]
	audit --entry 2 ring.c
	gives '.command | .entry, .entries, .arguments[2]' "2 2 -DSHARED"
	refused 1 "has only 2 for ring.c" audit --entry 3 ring.c
	refused 1 "this one is from the arguments" audit --entry 2 ring.c -- gcc
}

@test "__builtin_expect, a macro that wraps it, and [[likely]] are found unasked" {
	cat >expect.c <<-'END'
		#define RARELY(x) __builtin_expect(!!(x), 0)
		int a(int), b(int);
		int raw(int n) { if (__builtin_expect(n != 6, 0)) n = a(n) + 1; return b(n) * 3; }
		int odds(int n) { if (__builtin_expect_with_probability(n != 6, 0, 0.99)) n = a(n) + 1; return b(n) * 3; }
		int wrapped(int n) { if (RARELY(n != 6)) n = a(n) + 1; return b(n) * 3; }
		long is_long(unsigned int n) { return __builtin_expect(n, 1) - 1; }
	END
	for compiler in gcc clang; do
		audit expect.c -- $compiler -O2
		gives "$verdicts" "raw:true odds:true wrapped:true is_long:false"
	done
	cat >expect.cpp <<-'END'
		int a(int), b(int);
		template <int A, int B> static bool between(int n) { return n > A && n < B; }
		struct ring {
			int put(int n) { if (n != 6) [[unlikely]] n = a(n) + 1; return b(n) * 3; }
			int unused(int n) { if (n != 6) [[unlikely]] n = a(n) + 1; return b(n) * 3; }
			static constexpr bool fits(int n) { return __builtin_expect(n < 9, 1); }
		};
		static_assert(ring::fits(1));
		int use(ring *ring, int n) { return ring->put(n); }
		int commas(int n) { if (__builtin_expect(!between<1, 3>(n), 0)) n = a(n) + 1; return b(n) * 3; }
	END
	for compiler in g++ clang++; do
		audit expect.cpp -- $compiler -O2 -std=c++20
		gives '.sites[] | "\(.function):\(.hint):\(.verdict)"' "put:[[unlikely]]:changes \
unused:[[unlikely]]:no code emitted fits:__builtin_expect:same code commas:__builtin_expect:changes"
	done
}

# header FILE: one inline function for user.c to call, and one that nothing calls.
header() {
	mkdir -p "$(dirname "$1")"
	cat >"$1" <<-'END'
		#pragma once
		#define unlikely(x) __builtin_expect(!!(x), 0)
		int a(int), b(int), say(const char *);
		static inline int pick(int n) { if (unlikely(n != 6)) n = a(n) + 1; return b(n) * 3; }
		static inline int idle(int n) { return unlikely(sizeof(n) == 1) ? a(n) : say(__FILE__); }
		static inline int spare(int n) { if (unlikely(n != 6)) n = a(n) + 1; return b(n) * 3; }
	END
}

# user FILE LINE...
user() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" 'int user(int n) { return pick(n); }' 'int other(int n) { return idle(n); }' >"$1"
}
in_header="pick:true idle:false spare:uncompiled"

@test "the hints in a file's own header are tried through that file" {
	header pick.h
	user user.c '#include "pick.h"'
	for compiler in gcc clang; do
		audit user.c -- $compiler -O2
		gives "$verdicts" "$in_header"
		gives '.sites[0] | .file, .line, .functions[].function' "pick.h 4 user"
	done
	run -0 cqscope audit -q user.c -- clang -O2
	[[ $output =~ pick.h:4\ +pick\ +unlikely\ +changes\ user && $output != *spare* ]]
	[[ $output == *"that do not: 1; not compiled: 0; no code emitted: 1"* ]]
	audit --line pick.h:5 user.c -- gcc -O2
	gives "$verdicts" idle:false
	audit --no-headers user.c -- gcc -O2
	gives '.sites | length' 0
	refused 1 "user.c includes no header ick.h" audit --header ick.h user.c -- gcc -O2
	refused 1 "no hint begins on line 3 of pick.h" audit --line pick.h:3 user.c -- gcc -O2
}

@test "a header by itself has no code to call the same, and the way to ask is given" {
	header pick.h
	run -0 cqscope audit -q pick.h -- clang -O2
	[[ $output =~ pick\ +unlikely\ +no\ code\ emitted && $output != *"same code"* ]]
	[[ $output == *"audit a source file that includes it"* ]]
	refused 1 "since it is a header" audit pick.h
}

@test "a header is reached however it is included, and its tree is not written" {
	header "tree/inc é/lib/pick.h"
	mkdir tree/other tree/pch
	ln -s "inc é/lib" tree/link
	ln -s "../inc é/lib/pick.h" tree/other/alias.h
	echo '#include "lib/pick.h"' >"tree/inc é/all.h"
	gcc -O2 -xc-header "tree/inc é/lib/pick.h"
	while IFS='|' read -r line first second; do
		echo "$line $first $second"
		user tree/src/user.c "$line"
		before=$(snapshot tree)
		audit -C tree tree/src/user.c -- gcc -O2 -DNAME='"../link/pick.h"' ${first:+"$first"} ${second:+"$second"}
		gives "$verdicts" "$in_header"
		same "$(snapshot tree)" "$before"
	done <<-END
		#include <lib/pick.h>|-Iinc é
		#include <all.h>|-I|$PWD/tree/inc é
		#include "../other/../link/pick.h"
		#include NAME
		#include <alias.h>|-Iother
		|-include|link/pick.h
	END
}

@test "a header that the compiler reaches past the copy has no verdict" {
	header pick.h
	user user.c "#include \"$PWD/pick.h\""
	run -1 --separate-stderr cqscope audit --json user.c -- gcc -O2
	gives '[.sites[] | .verdict, .changes_code] | unique[]' "null unknown"
	[[ $stderr == *"cannot redirect"* ]]
}

@test "a library's header is tried only if it is named" {
	header library/pick.h
	user user.c '#include <pick.h>'
	audit user.c -- gcc -O2 -isystem library
	gives '.sites | length' 0
	audit --header pick.h user.c -- gcc -O2 -isystem library
	gives "$verdicts" "$in_header"
}

@test "a header beside the source does not hide one of its name elsewhere" {
	project src
	mkdir library config
	echo '#error the wrong one' >src/config.h
	echo '#include "config.h"' >library/library.h
	touch config/config.h
	echo '#include <library.h>' >>src/ring.c
	audit src/ring.c -- gcc -O2 -Ilibrary -Iconfig
	gives "$verdicts" "$expected"
}

@test "a byte order mark and other line ends change nothing" {
	project .
	cp ring.c clean.c
	for edit in '1s/^/\xef\xbb\xbf/' 's/$/\r/' 's/$/ \/\/ caf\xe9/'; do
		sed "$edit" clean.c >ring.c
		audit ring.c -- gcc -O2
		gives "($verdicts), .sites[].line" "$expected 2 3"
	done
	iconv -t UTF-16 clean.c >ring.c
	refused 1 UTF-16 audit ring.c -- gcc -O2
}

@test "--macro adds conditions, values and loop pragmas" {
	cat >own.c <<-'END'
		#define HOT(x) __builtin_expect((x) != 0, 1)
		#define UNROLLED _Pragma("GCC unroll 8")
		int a(int), b(int);
		int hot(int n) { if (HOT(n == 6)) return a(n) + 1; return b(n) * 3; }
		int raw(int n) { if (__builtin_expect(n, 6) == 6) return a(n) + 1; return b(n) * 3; }
		void loop(int n) { UNROLLED for (int i = 0; i < n; i++) a(i); }
	END
	audit own.c -- gcc -O2
	gives '.sites[] | .line, .hint, .changes_code' "1 __builtin_expect true 2 unroll true 5 __builtin_expect true"
	audit --macro HOT,UNROLLED --macro __builtin_expect own.c -- gcc -O2
	gives "$verdicts" "hot:true raw:true loop:true"
}

@test "a hint in a macro is one site, and one that is quoted in a string changes nothing" {
	project .
	cat >>ring.c <<-'END'
		#define CHECK(x) ((x) + say(#x))
		#define PICK(n) do { \
			if (likely((n) == \
				   6)) return a(n) + 1; } while (0)
		#define UNUSED(n) unlikely(n)
		#define NAME(x) made_##x
		int NAME(one)(int n) { PICK(n); return b(n) * 3; }
		int two(int n) { PICK(n); return b(n) * 5; }
		int checked(int n) { return CHECK(likely(sizeof(n))) + __LINE__; }
	END
	audit ring.c -- gcc -O2
	gives "$verdicts" "$expected made_one:true :uncompiled checked:false"
	gives '.sites[2].functions[].function' "made_one two"
}

@test "unroll pragmas in BPF programs" {
	for row in "SHORT UNROLL false uncompiled" "SHORT NO_UNROLL uncompiled true" \
		"LONG UNROLL true uncompiled" "LONG NO_UNROLL uncompiled false"; do
		read -r length pragma unroll no_unroll <<<"$row"
		audit "$inputs/objdiff/loop.bpf.c" -- clang -target bpf -O2 -D$length -D$pragma
		gives "$verdicts" "add_up:$unroll add_up:$no_unroll"
	done
}

@test "a BPF program that uses CO-RE keeps the debug information that it needs" {
	cat "$inputs/objdiff/loop.bpf.c" - >core.c <<-'END'
		struct task { int state, pid; };
		int pid_of(struct task *task) { return __builtin_preserve_access_index(task->pid); }
	END
	for target in "-target bpf" --target=bpfel; do
		audit core.c -- clang $target -O2 -g -DNO_UNROLL
		gives "$verdicts" "add_up:uncompiled add_up:true"
	done
}

@test "what cannot be audited is refused with its cause" {
	project .
	refused 1 "missing.c cannot be read" audit missing.c
	refused 1 "no compile command for ring.c" audit ring.c
	refused 1 "no-such-cc cannot be run" audit ring.c -- no-such-cc
	refused 1 "no hint begins on line 1" audit --line 1 ring.c -- gcc
	refused 2 "give only the macro's name" audit --macro 'HOT(x)' ring.c
	refused 2 "give a C file" audit
	refused 1 "cannot run in nowhere: No such" audit --directory nowhere ring.c
	jq -n '[{directory: "\(env.PWD)/gone", file: "\(env.PWD)/ring.c"} | .arguments = ["gcc", .file]]' \
		>compile_commands.json
	refused 1 "cannot run in $PWD/gone: No such" audit ring.c
	echo '[{"file": ' >compile_commands.json
	refused 1 "compile_commands.json is not valid JSON" audit ring.c
	echo 'int broken(void) { return missing; }' >>ring.c
	refused 1 "ring.c does not compile" audit ring.c -- gcc -O2
	[[ $stderr == *"ring.c:4:"*"missing"* ]]
}

@test "a site without which the file does not compile has no verdict, and fails the audit" {
	project .
	echo '_Static_assert(sizeof(likely(1)) == sizeof(long), "");' >>ring.c
	run -1 --separate-stderr cqscope audit --json ring.c -- gcc -O2
	gives "$verdicts" "$expected :null"
	[[ $stderr == *"without the hint at line 4"* ]]
}

@test "a build that does not optimize gets a warning" {
	project .
	audit ring.c -- gcc -O2 -O0
	[[ $stderr == *"does not optimize"* ]]
}

@test "a terminal shows progress" {
	project .
	run -0 script -qec 'cqscope audit ring.c -- gcc -O2' /dev/null
	[[ $output == *"0 of 2 hints tried"*"1 of 2 hints tried"* ]]
}

@test "compiles run at once, and a signal ends them and leaves nothing" {
	project .
	mkdir scratch
	printf '#!/bin/sh\ncase "$*" in *prelude*) echo $$ >>pids; exec sleep 100;; esac\nexec gcc "$@"\n' >slow-cc
	chmod +x slow-cc
	touch pids
	TMPDIR=$PWD/scratch cqscope audit --jobs 2 ring.c -- ./slow-cc 3>&- &
	timeout 30 sh -c 'until [ "$(wc -l <pids)" = 2 ]; do sleep 0.1; done'
	kill $!
	status=0
	wait $! || status=$?
	same "$status:$(ls -A scratch)" 1:
	while read -r pid; do
		[[ ! -e /proc/$pid ]]
	done <pids
}
