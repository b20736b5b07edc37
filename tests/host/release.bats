# SPDX-License-Identifier: GPL-2.0
# What the releases promised, as far as it takes no module. tests/guest/release.bats has the rest.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash
# shellcheck source=tests/release/lib.bash
. tests/release/lib.bash

TOP=$PWD
CORRECTED=$TOP/tests/inputs/release/corrected
SAMPLE2=${SAMPLE%/*}/version2.json

setup_file() {
	tests/release/build
}

setup() {
	needs_release
	cd "$BATS_TEST_TMPDIR" || return
}

# both FUNCTION [ARGUMENT...]: its output with the command of RELEASE and with today's, in the files old and new.
both() {
	with_release "$RELEASE" "$@" >old
	"$@" >new
}

options() {
	local command

	for command in $(cqscope --help | awk '/^  [a-z]/ { print $1 }'); do
		cqscope "$command" --usage | grep -oP '\[\K(--[a-z0-9-]+=?|-[A-Za-z] )' | sed "s/^/$command /"
		cqscope "$command" --help | grep -oP '^  -., --[a-z0-9-]+' | sed "s/^/$command/"
	done
	cqscope load --fault help | awk '{ print "fault", $1 }'
}

# values ARGUMENT...: a line for each value in that command's JSON, with its path. Explanations are prose.
values() {
	cqscope "$@" --json | jq -c 'tostream | select(length == 2 and .[1] != [] and .[1] != {}) |
		if .[0][-1] == "explanation" then .[1] |= type else . end'
}

# words ARGUMENT...: a line for each word that it prints, but for statements that have been corrected.
words() {
	cqscope "$@" | tr -s ' \n' ' ' | sed -E -f <(sed '/^#/d; s/.*/s@&@@g/' "$CORRECTED") | tr -s ' ' '\n'
}

# keys ARGUMENT...: a line for each key in that command's JSON, with its type.
keys() {
	{ cqscope "$1" --json "${@:2}" || (($? == 1)); } |
		jq -c 'tostream | select(length == 2) | [(.[0] | map(strings)), (.[1] | type)]'
}

# netlink_names FOLDER: the names and numbers that RELEASE's headers have, as that folder's define them.
netlink_names() {
	local released=$RELEASES_DIR/$RELEASE/kmod/uapi

	{
		echo '#include <stdio.h>'
		echo 'int main(void) {'
		cc -E -P "$released/cqscope.h" | grep -oE '\bCQS_\w+' | grep -v ^CQS_NR_ |
			sed 's/.*/printf("& %d\\n", &);/'
		echo 'puts(CQS_GENL_NAME " " CQS_GENL_INCIDENTS);'
		printf 'printf("%%d\\n", (int)%s);\n' CQS_GENL_VERSION 'sizeof(struct cqs_bucket)'
		echo '#define X(name, form, key) puts(#name " " #form);'
		echo 'CQS_ATTRIBUTES(X)'
		cc -E -dM "$released/cqscope.h" | sed -nE 's/^#define (CQS_MAX_\w+) (.*)/printf("\1 %d\\n", \1 >= \2);/p'
		echo '}'
	} >list.c
	cc -include "$1/cqscope.h" list.c && ./a.out
}

# gives_its_values CAPTURE COMMAND...
gives_its_values() {
	local command

	for command in "${@:2}"; do
		both values "$command" --from "$1" --no-lines
		keeps old new
	done
	both cqscope stat --from "$1" --prometheus
	keeps <(grep -v '^# HELP' old) new
	both cqscope chains --from "$1" --no-lines --format folded
	cmp old new
}

# gives_its_words CAPTURE COMMAND...
gives_its_words() {
	local command

	for command in "${@:2}"; do
		both words "$command" --from "$1" --no-lines
		(($(wc -l <old) > 10))
		diff --minimal old new | sed -n 's/^< //p' | paste -sd ' ' | same ''
	done
}

@test "every command, option and fault is still there" {
	for RELEASE in "${RELEASES[@]}"; do
		both options
		(($(wc -l <old) > 100))
		keeps old new
	done
}

@test "netlink's names and numbers are the same, and its limits no lower" {
	for RELEASE in "${RELEASES[@]}"; do
		netlink_names "$RELEASES_DIR/$RELEASE/kmod/uapi" >old
		netlink_names "$TOP/kmod/uapi" >new
		grep -x 'CQS_CMD_WATCH 1' old
		keeps old new
	done
}

@test "each capture gives every value and metric that it gave" {
	for RELEASE in "${RELEASES[@]}"; do gives_its_values "$SAMPLE" stat chains incidents pending; done
	for RELEASE in "${RELEASES[@]:1}"; do gives_its_values "$SAMPLE2" stat chains incidents pending events; done
}

@test "each capture gives every word that it gave, in order, but for corrected statements" {
	for RELEASE in "${RELEASES[@]}"; do gives_its_words "$SAMPLE" stat chains incidents pending; done
	for RELEASE in "${RELEASES[@]:1}"; do gives_its_words "$SAMPLE2" stat chains incidents pending events; done
}

# Its values are not promised, since a better rule may explain an old capture differently.
@test "why gives every key that it gave" {
	for RELEASE in "${RELEASES[@]:1}"; do
		both keys why "$SAMPLE2" --no-lines
		grep -q '"findings","code"' old
		keeps old new
	done
}

@test "audit, codediff and compare give every key that they gave" {
	echo 'void g(void); void f(int x) { if (unlikely(x)) g(); g(); }' >code.c
	hint='-Dunlikely(x)=__builtin_expect(x, 0)'
	cc -O2 -c "$hint" code.c -o a.o
	cc -O0 -c "$hint" code.c -o b.o
	for name in 1 2; do
		jq -n "{runs: [range(5) | {ios: 100, seconds: 1, iops: (${name}000 + .), errors: 0, miscompares: 0,
			latency_ns: {count: 100, p50: (900 + .), p99: (990 + .), p999: (999 + .), max: 2000}}]}" >$name.json
	done
	for RELEASE in "${RELEASES[@]}"; do
		both keys codediff a.o b.o
		keeps old new
		both keys audit code.c -- cc -O2 "$hint"
		keeps old new
		both keys compare 1.json 2.json
		keeps old new
	done
}
