# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# For the tests of 'cqscope run' on the stand-in provider. The scenes are in tests/standin/programs.
# shellcheck source=tests/host/scratch.bash
. tests/host/scratch.bash

STANDIN=$top/build/host/standin
SCENES=$STANDIN/scenes

setup_file() {
	! tests/standin/fits || flock "$top/build/host" make -sC "$top" standin BUILD=build/host
}

setup() {
	tests/standin/fits || skip "the stand-in does not fit this rdma-core"
	mkdir "$BATS_TEST_TMPDIR"/{work,shm}
	cd "$BATS_TEST_TMPDIR/work" || return
	export CQSCOPE_SHM_DIR=$BATS_TEST_TMPDIR/shm
	ulimit -c 0
}

teardown() {
	[[ -z ${RUN:-} ]] || { kill -TERM "$RUN" && wait "$RUN"; } 2>/dev/null || true
}

is_tidy() {
	same "$(ls -A "$CQSCOPE_SHM_DIR")" ''
}

# ends STATUS [OPTION...] -- COMMAND...: runs it, with its captures in saved/, and leaves the files out and said.
ends() {
	local status=0

	echo "run ${*:2}"
	rm -rf saved
	timeout "${LIMIT:-60}" cqscope run --save saved "${@:2}" >out 2>said 3>&- || status=$?
	same "$status" "$1" || { cat said && return 1; }
	is_tidy
}

# record SCENE [ARGUMENT...]
record() {
	ends 0 -- "$SCENES" "$@"
}

# poses_as PROVIDER: the stand-in gets that name.
poses_as() {
	export STANDIN_AS=$PWD/lib$1-rdmav34.so
	cp "$STANDIN/libstandin0.so" "$STANDIN_AS"
}

# answer COMMAND [ARGUMENT...]: its JSON. Only 'why' may exit with 1.
answer() {
	cqscope "$@" --json 2>>complaints || [[ $1:$? == why:1 ]]
}

# holds FILTER: of the JSON on stdin.
holds() {
	local json

	json=$(cat)
	gojq -e "$(<"$top/tests/assertions.jq") $1" <<<"$json" >/dev/null || {
		echo "not so: $1"
		gojq -c . <<<"$json" | cut -c1-3000
		return 1
	}
}

# shows COMMAND FILTER: of the one capture.
shows() {
	answer "$1" saved/* | holds "$2"
}

# counts POSTED [NAME=N...]: the totals of the one capture. The counters that are not named are 0.
counts() {
	local pairs=("${@:2}")

	shows stat ".missed == 0 and .store.dropped == 0 and (.totals | (.posted | with_entries(select(.value > 0))) == {$1} and
		({rejected, completed, failed, flushed, implied, pending, abandoned, untracked} |
			with_entries(select(.value > 0))) == {$(IFS=, && echo "${pairs[*]//=/:}")})"
}

# sends_of_each: for each capture, in ascending order.
sends_of_each() {
	local capture

	for capture in saved/*; do cqscope stat --json "$capture"; done | gojq -sr 'map(.totals.posted.send // 0) | sort | join(" ")'
}

is_healthy() {
	answer why saved | holds '.findings == []'
	lacks 'FAILURE|WARNING' said
}

# finds CODE [FILTER]: it is the only finding, and 'run' has printed it.
finds() {
	answer why saved | holds "(.findings | map(.code)) == [\"$1\"] and (.findings[0] | ${2:-true})"
	has FAILURE said
}

# has REGEX FILE
has() {
	grep -qE -e "$1" "$2" || { echo "no '$1' in:" && cat "$2" && return 1; }
}

lacks() {
	! grep -E -e "$1" "$2"
}

# soon COMMAND...
soon() {
	for _ in {1..600}; do
		! "$@" &>/dev/null || return 0
		sleep 0.05
	done
	"$@"
}

# start SCENE [ARGUMENT...]: in the background, until it is ready. Sets RUN and PROGRAM to their pids.
start() {
	rm -rf saved out
	cqscope run --save saved -- "$SCENES" "$@" >out 2>said 3>&- &
	RUN=$!
	soon has '^ready ' out
	read -r _ PROGRAM <out
}

# run_ends STATUS: the one that start began.
run_ends() {
	local status=0

	wait "$RUN" 2>/dev/null || status=$?
	RUN=
	same "$status" "$1"
}
