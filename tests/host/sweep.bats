# SPDX-License-Identifier: GPL-2.0
# The report of sweeps. The sample has two block sizes, two numbers of connections and four depths.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash

setup() {
	cp tests/inputs/sweep.json "$BATS_TEST_TMPDIR"
	cd "$BATS_TEST_TMPDIR" || return
}

# draw JQ [FILE...]: reports on the files, and on the sample as that changes it.
draw() {
	jq "$1" sweep.json >changed.json
	cqscope report "${@:2}" changed.json -o - >page.html
}

# found REGEX: its matches in the page, on one line.
found() {
	grep -oP "$1" page.html | paste -sd '|'
}

@test "one sweep has a panel for each block size, and a line for each number of connections" {
	draw .
	found '<h2>\K[^<]*' | same '4 KiB blocks|64 KiB blocks|changed.json'
	found '</svg>\K[^<]+(?=</span>)' | same '1 connection|2 connections|1 connection|2 connections'
	grep -oP '<title>\d.*?: \K\d+(?= IOPS)' page.html | sort -un |
		same "$(jq '.points[].iops | round' sweep.json | sort -un)"
	(($(grep -o 'class=ring' page.html | wc -l) == 3 * $(jq '[.points[] | select(.knee)] | length' sweep.json)))
}

@test "throughput is drawn from zero, and latency and depth by their logarithms" {
	draw '.points |= (.[:3] | map(.iops = 250 * .settings.depth | .latency_ns.p99 = 1e5 * .settings.depth))'
	# The plot runs from x 54 to 356, and from y 192 up to 10: here to 4000 IOPS, and from 50 us to 2 ms.
	found 'polyline points="\K54[^"]*' | cut -d'|' -f1,2 |
		same '54.0,180.6 205.0,146.5 356.0,10.0 |54.0,157.8 205.0,89.4 356.0,21.0 '
	[[ $(found 'class=count[^>]*>\K[^<]*') == '0|1000|2000|3000|4000|50 us|100 us|200 us|500 us|1 ms|2 ms|'* ]]
}

@test "several sweeps lie over each other, also gzipped, from a pipe or with their keys sorted" {
	gzip <sweep.json | draw '.points |= .[:4] | .interrupted = true | to_entries | sort_by(.key) | from_entries' -
	found '<h2>\K[^<]*blocks[^<]*' |
		same '4 KiB blocks, 1 connection|4 KiB blocks, 2 connections|64 KiB blocks, 1 connection|64 KiB blocks, 2 connections'
	found '</svg>\K[^<]+(?=</span>)' | cut -d'|' -f1-3 | same 'the standard input|changed.json|the standard input'
	grep -q 'It was interrupted' page.html
}

@test "a sweep of block sizes alone is drawn in bytes" {
	draw '.points |= map(select(.settings | .depth == 4 and .connections == 1))'
	found 'aria-label="\K[^"]*' | cut -d'|' -f1 | same 'Throughput, MiB/s by block size'
}

@test "a load that failed is in the table only, and text from the file stays text" {
	draw '.failure = "<img src=x>" | .points |= .[:2] | .points[1].errors = 1 | .points[0].device = "<img>"'
	(($(grep -o '<circle[^>]*><title>' page.html | wc -l) == 3))
	[[ $(found '<td[^>]*>\Kfailed|It failed: [^<]*|<img') == 'It failed: &#60;img src=x&#62;|failed' ]]
}

@test "absurd figures still make a page" {
	for change in '.iops = 0 | .latency_ns.p99 = 0 | .seconds = 0' '.iops = 1e308 | .seconds = 1e-300' \
		'.latency_ns.p99 = 9007199254740991' '.settings = {}' '.ios = 0'; do
		draw ".points[] |= ($change)"
		[[ $(found '</html>|[-=", ](nan|inf)\b') == '</html>' ]]
	done
}

@test "what is no sweep, or not a whole one, gets the cause" {
	refuses 1 'is a sweep, not a capture.*report' stat --from sweep.json
	refuses 2 'version1.json is a capture, and sweep.json is a sweep' report sweep.json "$SAMPLE" -o page.html
	refuses 2 'overwrite' report "$SAMPLE" sweep.json -o sweep.json
	head -c 999 sweep.json >bad.json
	refuses 1 'cut short.*load --json' report bad.json -o page.html
	cat sweep.json sweep.json >bad.json
	refuses 1 'more than one sweep' report bad.json -o page.html
	jq 'del(.points[3].iops)' sweep.json >bad.json
	refuses 1 'damaged: .points\[3\].iops is missing' report bad.json -o page.html
	echo '{"points": []}' >bad.json
	refuses 1 'points is empty' report bad.json -o page.html
	[[ ! -e page.html ]]
}
