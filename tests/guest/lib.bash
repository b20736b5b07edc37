# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the guest tests share: the rig, and assertions.

# shellcheck source=tests/guest/rig.bash
. tests/guest/rig.bash

DEBUGFS=/sys/kernel/debug/cqscope
ASSERTIONS=$(<tests/assertions.jq)

# holds FILTER [GOJQ OPTION...]: the filter must give true for the JSON on stdin. These are defined:
# owner(NAME) in a stat, of(OWNER) for its incidents, through(REGEX) for what has frames, and
# balances for counters; and all() and none(), from tests/assertions.jq. Under emulation gojq starts
# several times faster than jq.
holds() {
	local json

	json=$(cat)
	# shellcheck disable=SC2016
	[[ $(gojq "${@:2}" "$ASSERTIONS"'
		def owner($name): .owners[] | select(.owner == $name);
		def of($name): [.incidents[] | select(.owner == $name)];
		def through($regex): any(.frames[]; .function | test($regex));
		def balances: ([.posted[]] | add // 0) + .untracked ==
			.completed + .failed + .flushed + .implied + .pending + .abandoned;
		'"$1" <<<"$json") == true ]] && return
	echo "does not hold: $1"
	gojq -c 'walk(if type == "object" and has("function") and has("offset") then .function
		elif type == "object" then del(.last_requests, .explanation, .accounts, (.[] | select(. == 0)))
		else . end)' \
		<<<"$json" | cut -c1-5000
	return 1
}

# shows 'COMMAND [OPTION...]' FILTER: the filter must hold for that command's JSON.
shows() {
	local words

	read -ra words <<<"$1"
	cqscope "${words[@]}" --json | holds "${@:2}"
}

# fails_with STATUS REGEX COMMAND...
fails_with() {
	local status=0 text

	text=$("${@:3}" 2>&1) || status=$?
	((status == $1)) && [[ $text =~ $2 ]] && return
	echo "wanted status $1 and /$2/, but got $status and: $text"
	return 1
}

counter() {
	awk -v name="$1" '$1 == name { print $2 }' $DEBUGFS/counters
}

counters_balance() {
	shows stat 'all(.totals, .owners[], .qps[], .srqs[]; balances)'
}

# in_background COMMAND...: sets JOB. Unlike with '&' alone, bats does not wait for it.
in_background() {
	"$@" 3>&- 4>&- &
	JOB=$!
}

# follow FILE: starts 'incidents --follow', and waits until a generic netlink socket has joined a group.
follow() {
	in_background cqscope incidents --follow --json >"$1"
	within 30 grep -E '^\S+ +16 +\S+ +0*[1-9a-f]' /proc/net/netlink
}

# serve [OPTION...]: starts 'cqscope serve' as IQN. Sets SERVER; its output is in SERVER_LOG.
serve() {
	SERVER_LOG=$(mktemp)
	in_background cqscope serve --address $ADDR --target $IQN "$@" &>"$SERVER_LOG"
	SERVER=$JOB
	within 30 grep -q Serving "$SERVER_LOG"
}

stop_serving() {
	kill "$SERVER"
	wait "$SERVER"
	SERVER=
}

# start_verifier OPTION...: fio writes to DISK and reads it back, until stop_verifiers.
start_verifier() {
	in_background run_fio randwrite --time_based --runtime=100000 --disk_util=0 --verify=crc32c \
		--verify_backlog=8 --verify_fatal=1 --output-format=json --output="/run/${DISK##*/}.fio" "$@"
	VERIFIERS+=("$JOB")
}

stop_verifiers() {
	local report

	pkill -INT -x fio
	wait "${VERIFIERS[@]}" || true
	for report in /run/*.fio; do
		sed -n '/^{/,$p' "$report" | holds '.jobs[0] | .error == 0 and .read.total_ios > 0' || return
		echo "$report: $(sed -n '/^{/,$p' "$report" | gojq '.jobs[0].read.total_ios') blocks verified"
	done
}

# survives_cycles COUNT: loads the module, watches and unloads it, while fio verifies data on DISK.
survives_cycles() {
	local i

	dmesg --clear
	start_verifier --size=4M --rate_iops=50
	for ((i = 0; i < $1; i++)); do
		module_up
		cqscope watch >/dev/null
		within 30 grep -q '^completed [1-9]' $DEBUGFS/counters
		rmmod cqscope
	done
	stop_verifiers
	! dmesg | grep -E 'connection[0-9:]+ detected|I/O error'
}

# kmemleak, where the kernel has it, reports what two scans in a row have found.
nothing_leaked() {
	local kmemleak=/sys/kernel/debug/kmemleak

	[[ -e $kmemleak ]] || return 0
	sleep 5 # it overlooks what is younger
	echo scan >$kmemleak
	echo scan >$kmemleak
	! grep . $kmemleak
}

# verifies COMMAND...: it must be a 'cqscope load' with a --target.
verifies() {
	local shape

	for shape in '4k 300' '12k 100' '256k 20'; do
		"$@" --rw mix --verify --overwrite --size 4M --depth 4 --connections 2 \
			--bs "${shape% *}" --ios "${shape#* }" --json |
			holds ".ios == ${shape#* } and .errors + .miscompares == 0"
	done
}
