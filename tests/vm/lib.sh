# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Paths and messages shared by the scripts that run on the host.

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=${CQSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cqscope}

say() {
	printf '==> %s\n' "$*" >&2
}

die() {
	printf '%s: %s\n' "${0##*/}" "$1" >&2
	(($# < 2)) || printf '  %s\n' "${@:2}" >&2
	exit 1
}

as_root() {
	if ((EUID)); then sudo "$@"; else "$@"; fi
}

# with_progress LOG LABEL COMMAND...: runs a long, noisy command quietly; shows LOG's end if it fails.
with_progress() {
	local log=$1 label=$2 start=$SECONDS next=30 pid

	say "$label"
	"${@:3}" >"$log" 2>&1 &
	pid=$!
	while kill -0 $pid 2>/dev/null; do
		sleep 0.2
		if ((SECONDS - start >= next)); then
			say "$label: ${next}s, $(tail -n 1 "$log" | tr -s ' ' | cut -c1-60)"
			next=$((next + 30))
		fi
	done
	wait $pid && return
	tail -n 40 "$log" >&2
	die "failed: $label" "the whole log is $log"
}
