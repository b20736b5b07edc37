# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the tests of 'run' share. Each case works in its own folder.

AS=()

programs_up() {
	modprobe -a rdma_ucm ib_uverbs
	ulimit -l unlimited
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	STARTED=()
}

teardown() {
	((${#STARTED[@]} == 0)) || kill -KILL "${STARTED[@]}" 2>/dev/null || true
	within 60 leaves_nothing
	[[ ${BATS_TEST_COMPLETED:-} ]] && return
	tail -n 40 ./*.out ./*.err
	cp -r saved "/run/out/case-${BATS_TEST_TMPDIR##*/}"
}

# start NAME COMMAND...: under 'run --strict', which saves in "saved". Sets JOB.
start() {
	in_background "${AS[@]}" cqscope run --strict --no-lines --save saved -- "${@:2}" >"$1.out" 2>"$1.err"
	STARTED+=("$JOB")
}

# follow_log events|incidents: into LOG.json.
follow_log() {
	in_background cqscope "$1" --follow --since 1min --no-lines --json >"$1.json"
	STARTED+=("$JOB")
}

# ends_with STATUS JOB
ends_with() {
	local status=0

	wait "$2" || status=$?
	((status == $1)) && return
	echo "wanted status $1, but got $status"
	return 1
}

is_listening() {
	ss -Hltn | grep -q ":$1 " || rdma resource show cm_id | grep -q "LISTEN.*:$1 "
}

# pair PORT 'SERVER...' 'CLIENT...': both must succeed, and neither they nor 'why' may find anything.
pair() {
	local server words

	read -ra words <<<"$2"
	start server "${words[@]}"
	server=$JOB
	within 120 is_listening "$1"
	read -ra words <<<"$3"
	start client "${words[@]}"
	ends_with 0 "$JOB"
	ends_with 0 "$server"
	is_healthy
}

is_healthy() {
	if grep -E '^(FAILURE|WARNING)' ./*.err; then return 1; fi
	cqscope why --json --no-lines saved | holds '.findings == []'
	leaves_nothing
}

leaves_nothing() {
	[[ ! $(ls -d /dev/shm/cqscope.* 2>/dev/null) ]]
}

# counts NAME FILTER: for the totals in the capture that this 'run' has saved. They must balance too.
counts() {
	holds ".stat.totals | balances and .failed + .untracked + .rejected == 0 and ($2)" <"$(capture_of "$1")"
}

capture_of() {
	sed -n 's/^Saved \(.*\.json\)\.$/\1/p' "$1.err"
}

# explains 'ARGUMENT...' CODE REGEX [FILTER]: 'why' has one finding, a failure with that code. REGEX is
# tried on its summary, evidence and advice.
explains() {
	local words json status=0

	read -ra words <<<"$1"
	json=$("${AS[@]}" cqscope why --json "${words[@]}") || status=$?
	# shellcheck disable=SC2016
	holds '.findings | length == 1 and (.[0] | .code == $code and
		([.summary, .evidence[], .advice] | join(" ") | test($regex)) and '"${4:-true})" \
		--arg code "$2" --arg regex "$3" <<<"$json" && ((status == 1))
}
