# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# For the tests of codediff, audit and compare. Each runs in an empty folder.
bats_require_minimum_version 1.5.0

top=$(realpath "$BATS_TEST_DIRNAME/../..")
inputs=$top/tests/inputs

setup() {
	mkdir "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
	unset MAKEFLAGS MFLAGS MAKELEVEL
}

# same ACTUAL EXPECTED
same() {
	[[ $1 == "$2" ]] || {
		printf 'expected: %s\n but got: %s\n' "$2" "$1"
		return 1
	}
}

# gives FILTER EXPECTED: what jq makes of $output, on one line.
gives() {
	local result

	result=$(jq -r "$(<"$top/tests/assertions.jq") $1" <<<"$output") || return
	same "${result//$'\n'/ }" "$2"
}

# refused STATUS TEXT ARGUMENT...: cqscope prints nothing, and an error that holds TEXT.
refused() {
	run --separate-stderr cqscope "${@:3}"
	same "$status:$output" "$1:"
	[[ $stderr == *"$2"* ]] || same "$stderr" "*$2*"
}

snapshot() {
	find "$@" -printf '%p %s %T@\n' | sort
}
