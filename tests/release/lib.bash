# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034

RELEASE=$PWD/build/release

needs_release() {
	[[ ! -e build/no-release ]] || skip "$(<build/no-release)"
	[[ -x $RELEASE/bin/cqscope ]]
}

# keeps OLD NEW: OLD has lines, and NEW has each of them.
keeps() {
	awk 'FILENAME == ARGV[1] { kept[$0]; next }
		{ lines++ }
		!($0 in kept) { print "is gone: " $0; gone++ }
		END { exit gone || !lines }' "$2" "$1"
}
