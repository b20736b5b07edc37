# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the tests of chains, captures and reports share.

SAMPLE=$PWD/tests/inputs/captures/version1.json

# No test may reach a server that the machine is set up for.
unset DEBUGINFOD_URLS COLUMNS
export LC_ALL=C.UTF-8

# same WANTED: stdin must be that text.
same() {
	diff <(printf '%s\n' "$1") -
}

# refuses STATUS REGEX ARGUMENT...: cqscope must say that, and print no result.
refuses() {
	local status=0 said

	said=$(cqscope "${@:3}" 2>&1 >"$BATS_TEST_TMPDIR/printed") || status=$?
	((status == $1)) && [[ $said =~ $2 && ! -s $BATS_TEST_TMPDIR/printed ]] && return
	echo "cqscope ${*:3}: wanted status $1 and /$2/, but got $status and: $said"
	return 1
}

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# instructions FILE.ko: a line of JSON for each but padding, with its "section", "address", the
# "callee" of a call, and the "frame" that the kernel would make of the address that follows it.
instructions() {
	objdump -drw "$1" | awk -v module="$(basename "$1" .ko)" -v id="$(build_id "$1")" '
		function number(hex, i, n) {
			for (i = 1; i <= length(hex); i++)
				n = 16 * n + index("0123456789abcdef", substr(hex, i, 1)) - 1
			return n
		}
		function flush(i) {
			for (i = 0; i < nr; i++)
				printf "%s, \"size\": %d}}\n", lines[i], end - start
			nr = 0
		}
		BEGIN { FS = "\t"; nr = 0 }
		/^Disassembly of section/ { flush(); split($0, words, /[ :]/); section = words[4] }
		/^[0-9a-f]+ </ { flush(); split($0, words, /[ <>]/); start = number(words[1]); name = words[3] }
		/^ *[0-9a-f]+:\t/ {
			gsub(/[ :]/, "", $1)
			end = number($1) + split($2, bytes, " ")
			if ($3 ~ /nop|int3|xchg +%ax,%ax/)
				next
			callee = $3 !~ /^call/ ? "" : NF > 3 ? $NF : $3
			gsub(/.*<|>|-0x4$/, "", callee)
			lines[nr++] = sprintf("{\"section\": \"%s\", \"address\": %d, \"callee\": \"%s\", " \
				"\"frame\": {\"function\": \"%s\", \"module\": \"%s\", \"build_id\": \"%s\", " \
				"\"inlined\": false, \"offset\": %d", section, number($1), callee, name, module, id,
				end - start)
		}
		END { flush() }'
}

# capture_of: the sample, with the chains on stdin in place of its own. Each is an array of frames,
# or an object with what differs from one call by the owner "test".
capture_of() {
	jq -cs --slurpfile sample "$SAMPLE" '. as $chains | $sample[0] | .chains.chains = [$chains[] |
		{source: "post", owner: "test", device: "rxe0", count: 1, truncated: false} +
		if type == "array" then {frames: .} else . end]'
}

# random_chains SEED NUMBER DEPTH: chains of frames that are drawn from those on stdin.
random_chains() {
	awk -v state="$1" -v chains="$2" -v depth="$3" '
		function draw(n) {
			state = state * 48271 % 2147483647
			return state % n
		}
		{ frames[NR - 1] = $0 }
		END {
			while (chains--) {
				line = frames[draw(NR)]
				for (i = draw(depth); i; i--)
					line = line ", " frames[draw(NR)]
				printf "{\"count\": %d, \"frames\": [%s]}\n", 1 + draw(1000), line
			}
		}'
}
