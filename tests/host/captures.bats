# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the variables are jq's
# Reading and writing captures, on a machine without the module.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash

SAMPLE2=${SAMPLE%/*}/version2.json
AS_VERSION_1='. as {$stacks, $frames} | del(.stacks, .frames) | .version = 1 |
	(.. | objects | .frames | numbers) |= [$frames[$stacks[.][]]]'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# views FILE: all that is shown of a capture.
views() {
	local command

	for command in stat chains incidents pending; do
		cqscope $command --from "$1" --no-lines
		cqscope $command --from "$1" --no-lines --json | jq -cS .
	done
	cqscope stat --from "$1" --no-lines --prometheus
}

# rejects JQ REGEX [SAMPLE]: the sample, changed like that.
rejects() {
	jq -c "$1" "${3:-$SAMPLE}" >bad.json
	refuses 1 "$2" stat --from bad.json
}

@test "version 1 reads as it did when it was made" {
	set -- --from "$SAMPLE" --no-lines
	cqscope stat "$@" | grep -E '^nvme_rdma +4815 +3547 +0 +0 +978 +290 +8.06 ms +37.2 ms'
	cqscope stat "$@" --prometheus | grep -E '^cqscope_.*owner="nvme_rdma".*opcode="reg_mr".* 979$'
	cqscope chains "$@" --source post | head -n 1 | same 'Calls that posted work requests: 8861'
	cqscope incidents "$@" | grep -Fx 'Incident 3: cqscope on rxe0 QP 26: error: rem_access_err on rdma_write, 73 flushed'
	cqscope pending "$@" | grep -E '^rxe0 +19 +nvme_rdma +send +yes +1 +5.01 s'
	for command in chains incidents pending; do
		cqscope $command "$@" --json | jq -S . | diff <(jq -S .$command "$SAMPLE") -
	done
}

@test "version 2 reads as it did when it was made, in any order of keys" {
	local command

	jq "$AS_VERSION_1" "$SAMPLE2" >spelt-out
	for command in chains pending; do
		cqscope $command "$SAMPLE2" --no-lines --json | jq -S 'del(.port_counters)' | diff <(jq -S .$command spelt-out) -
	done
	cqscope incidents "$SAMPLE2" --oneline | grep 'error: rem_access_err on rdma_write.*posted by cqs_conn_post'
	cqscope incidents "$SAMPLE2" --oneline | grep 'nvme_rdma.*never connected.*peer 192.0.2.1:4421'
	cqscope incidents "$SAMPLE2" --id 1 --no-lines | grep 'later: .*192.0.2.1:4421.*reason 8'
	cqscope stat --qps "$SAMPLE2" | grep -E 'nvme_rdma +rc +rts +192.0.2.1:[0-9]+ +192.0.2.1:4420 '
	views "$SAMPLE2" >wanted
	jq -S . "$SAMPLE2" >sorted
	views sorted | diff wanted -
	cqscope save --from "$SAMPLE2" --no-lines copy
	views copy | diff wanted -
}

@test "version 1 shows the same when it is saved as version 2, which has each chain once" {
	cqscope save --from "$SAMPLE" --no-lines copy
	views copy | diff <(views "$SAMPLE") -
	gojq -e 'all(.stacks, .frames; length > 50 and length == (unique | length))' copy
}

@test "a number that leads nowhere is named" {
	rejects '.chains.chains[0].frames = 99999' 'damaged: .stacks\[99999\] is missing' "$SAMPLE2"
	rejects '.stacks[0][1] = 99999' 'damaged: .frames\[99999\] is missing' "$SAMPLE2"
	rejects 'del(.frames)' 'damaged: .frames\[0\] is missing' "$SAMPLE2"
	rejects '.stacks[2] = [range(1025) | 0]' 'stacks\[2\] has more than 1024 frames' "$SAMPLE2"
	rejects '.stacks[2][0] = "0"' 'stacks\[2\]\[0\] is not a whole number' "$SAMPLE2"
}

@test "a small gzip of twenty million empty objects is refused in little memory" {
	local start

	awk 'BEGIN { for (i = 0; i < 1000; i++) row = row "{},"; for (i = 0; i < 20000; i++) printf "%s", row }' |
		gzip -1 >filling
	for start in '"chains":{"chains"' '"later":{"key"' '"stacks":[],"frames":[],"incidents":{"incidents"'; do
		echo "{\"format\":\"cqscope capture\",\"version\":2,$start:[" | gzip | cat - filling <(echo '{}]}}' | gzip) >bomb
		(ulimit -d 30000 -t 20 && refuses 1 'bomb is damaged: .* is missing' stat bomb)
	done
}

@test "each version of the format has a sample" {
	local version

	jq '.version = 1000' "$SAMPLE" >new.json
	version=$(cqscope stat --from new.json 2>&1 | grep -oP 'reads up to \K[0-9]+')
	((version >= 1))
	for (( ; version; version--)); do
		jq .version "${SAMPLE%/*}/version$version.json" | same "$version"
		cqscope stat --from "${SAMPLE%/*}/version$version.json" >/dev/null
	done
}

@test "a capture can be a plain argument, but not of save" {
	for command in stat chains incidents pending; do
		cqscope $command "$SAMPLE" --no-lines | diff <(cqscope $command --from "$SAMPLE" --no-lines) -
		cqscope $command --json --no-lines - <"$SAMPLE" | gojq -e length
		[[ $command == incidents ]] || refuses 2 'only one capture' $command "$SAMPLE" "$SAMPLE"
	done >/dev/null
	cp "$SAMPLE" first
	refuses 2 'only one file.*--from' save first second
	cmp "$SAMPLE" first
}

@test "--older-than on a capture" {
	ages() { cqscope pending --from "$SAMPLE" --no-lines --json "$@" | jq -c '[.pending[].age_ns]'; }

	ages --older-than 6s | same "$(ages | jq -c 'map(select(. >= 6e9))')"
	[[ $(ages --older-than 6s) != @('[]'|"$(ages)") ]]
}

@test "a capture that was reformatted, zipped or given more keys shows the same" {
	local file

	views "$SAMPLE" >wanted
	jq -S --tab . "$SAMPLE" >sorted
	jq . "$SAMPLE" | sed 's/$/\r/' >crlf
	{ printf '\xef\xbb\xbf\n' && cat "$SAMPLE" && printf '\r\n\r\n'; } >bom
	head -c -1 "$SAMPLE" >unended
	sed -E 's/(":[0-9]+)([,}])/\1.0\2/g' "$SAMPLE" >points
	gzip -c "$SAMPLE" >zipped
	jq '.later = {a: [1.5]} | .kernel.later = null' "$SAMPLE" >grown
	for file in sorted crlf bom unended points zipped grown; do
		views $file | diff wanted -
	done
	cqscope stat --from - <zipped | diff <(cqscope stat --from "$SAMPLE") -
}

@test "a capture that is cut short anywhere is refused as that" {
	local size at

	size=$(stat -c %s "$SAMPLE")
	RANDOM=5
	for at in {1..40} $(for _ in {1..100}; do echo $((1 + (RANDOM * 32768 + RANDOM) % (size - 2))); done) $((size - 2)); do
		head -c "$at" "$SAMPLE" >cut.json
		refuses 1 "cut.json is cut short, after $at bytes" chains --from cut.json
	done
	gzip -c "$SAMPLE" | head -c -4 >cut.gz
	refuses 1 'cut short' chains --from cut.gz
}

@test "a capture that is too new or too large" {
	rejects '{format, version: 3}' 'too new: its format has version 3.*upgrade cqscope'
	truncate -s $((256 * 1024 * 1024 + 1)) large
	refuses 1 'too large.*256 MiB' stat --from large
	refuses 1 'too large.*256 MiB' stat --from <(yes ' ')
	rejects '.chains.chains[0].frames |= [range(1025) as $_ | .[0]]' 'more than 1024 frames'
}

@test "what is no capture" {
	: >empty
	refuses 1 'empty is empty' stat --from empty
	refuses 1 'missing could not be read: No such file' stat --from missing
	refuses 1 'Is a directory' stat --from .
	cqscope stat --from "$SAMPLE" >table
	refuses 1 'not a capture.*cqscope save' stat --from table
	iconv -t UTF-16 "$SAMPLE" >wide
	refuses 1 'UTF-16' stat --from wide
	for packer in xz zstd; do
		$packer -c "$SAMPLE" >packed
		refuses 1 "packed is packed with $packer.*$packer -d" stat packed
	done
	cat "$SAMPLE" "$SAMPLE" >twice
	refuses 1 'not valid JSON, at line 2' stat --from twice
	printf '{"a":%s' "$(printf '[%.0s' {1..5000})" >deep
	refuses 1 'not valid JSON.*depth' stat --from deep
	rejects .stat 'not a capture'
	refuses 2 'nothing to --follow' incidents --from "$SAMPLE" --follow
}

@test "a damaged value is named, and never read as 0" {
	rejects 'del(.version)' 'damaged: .version'
	rejects 'del(.pending)' 'damaged: .pending is missing'
	rejects '.stat.totals.failed = "1"' '.stat.totals.failed is not a whole number'
	rejects '.stat.owners[1].posted.send = 1.5' '.stat.owners\[1\].posted.send is not'
	rejects '.stat.totals.histogram.buckets |= reverse' 'rising order'
	rejects '.chains.chains[2].count = -1' '.chains.chains\[2\].count is not'
	rejects '.incidents.incidents[2].cause.frames[1] = 7' 'cause.frames\[1\] is not an object'
	rejects '.stat.totals.posted["\u001b[2J"] = 1' 'key "\\x1b\[2J", which is not printable'
}

@test "random damage gives a result or a message, and never a crash" {
	local command status

	jq -c '.chains.chains |= .[:3] | .incidents.incidents |= .[1:3] | .pending.pending |= .[:3] |
		(.. | .buckets?, .frames?, .last_requests? | arrays) |= .[:2] | del(.build_ids) |
		[paths] as $paths | [null, 0, 9e18, "", "%n", [], {}, true] as $values | range(80) as $i |
		setpath($paths[$i * 7919 % ($paths | length)]; $values[$i % 8])' "$SAMPLE" | split -l 1 - damaged
	for file in damaged*; do
		for command in stat 'stat --prometheus' chains 'chains --format pprof' incidents pending 'report -o -'; do
			status=0
			# shellcheck disable=SC2086
			cqscope $command --from "$file" --no-lines >/dev/null 2>said || status=$?
			((status == 0)) || { ((status == 1)) && grep -q "^cqscope: $file is " said; }
		done
	done
}

@test "names in a capture cannot command a terminal" {
	jq -c '(.. | objects | .owner?, .function?, .module?, .device?, .explanation? | strings) += "\u001b[2J\n\u009b" |
		(.. | objects | select(has("offset"))) += {file: "\u001b[2J", line: 1}' "$SAMPLE" >odd.json
	for command in stat chains 'chains --format folded' incidents pending; do
		# shellcheck disable=SC2086
		cqscope $command --from odd.json >shown 2>&1
		grep -qF '\x1b[2J\x0a' shown
		grep -cP '[\x1b\x{9b}]' shown | same 0
	done
}

@test "save writes what it read, exactly above 2^53" {
	sed 's/"totals":{"posted":{/&"atomic":9007199254740993,/' "$SAMPLE" >big.json
	cqscope save --from big.json --no-lines copy.json | same 'Saved copy.json (chains: 72, incidents: 4).'
	grep -qF '"atomic":9007199254740993,' copy.json
	diff <(jq -S . big.json) <(jq -S "$AS_VERSION_1" copy.json)
	cqscope save --from big.json --no-lines - | cmp copy.json -
	cqscope save --from big.json --no-lines /dev/stdout | cmp copy.json -
	cqscope save --from big.json --no-lines --json copy.json | jq -c . |
		same '{"file":"copy.json","chains":72,"incidents":4}'
}

@test "save replaces a file whole, or leaves it as it was" {
	set -- save --from "$SAMPLE" --no-lines
	mkdir out
	echo old >out/capture
	chmod 640 out/capture
	ln -s out/capture link
	(ulimit -f 10 && refuses 1 'link could not be written: File too large' "$@" link)
	same old <out/capture
	find out -type f | same out/capture

	cqscope "$@" link
	stat -c %a out/capture | same 640
	jq .version out/capture | same 2
	refuses 1 'No such file' "$@" nowhere/capture
	refuses 1 'Is a directory' "$@" out
	refuses 1 'No space left' "$@" /dev/full
	refuses 2 'file name is missing' save
}
