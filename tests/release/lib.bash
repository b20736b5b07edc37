# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034

# The released commits, oldest first.
RELEASES=(7e5e9c0 c34b716)
RELEASES_DIR=$PWD/build/releases

needs_release() {
	[[ ! -e build/no-release ]] || skip "$(<build/no-release)"
}

# with_release COMMIT COMMAND...: runs it with that release's cqscope in PATH.
with_release() {
	[[ -x $RELEASES_DIR/$1/bin/cqscope ]] && PATH=$RELEASES_DIR/$1/bin:$PATH "${@:2}"
}

# keeps OLD NEW: OLD has lines, and NEW has each of them.
keeps() {
	awk 'FILENAME == ARGV[1] { kept[$0]; next }
		{ lines++ }
		!($0 in kept) { print "is gone: " $0; gone++ }
		END { exit gone || !lines }' "$2" "$1"
}
