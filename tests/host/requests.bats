# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the variables are jq's
# What is said of keys, commands and history. In key_freed.json a write meets a deregistered region.
# In stall.json an NVMe read stalls for 7 s, and another until its controller is reset.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash

INPUTS=$PWD/tests/inputs/requests

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# key_is JQ TEXT: what is said of the key, once JQ has changed the incident.
key_is() {
	jq -c ".incidents.incidents[0] |= ($1)" "$INPUTS/key_freed.json" >capture
	cqscope incidents --no-lines capture | tee text
	grep -F "$2" text
}

@test "a key's history says only what is known" {
	key_is . '0x5bd of toy on rxe0: 4 KiB at 0x4728000, allowing local_write,remote_write'
	grep -A2 'Key deregistered 209 ms earlier by' text | grep toy_free_region
	key_is '.cause.length = 4097' 'Request     4097 B,'
	key_is '.cause.remote_place -= 8' 'began 8 B before its start'
	key_is '.key.region.keys[0].place = 1073741823 | .cause.remote_place = 1' 'began 2 B after its start'
	key_is '.key.key += 1' "the region's latest key is 0x5bd"
	key_is 'del(.key.region)' 'names no region that rxe0 has'
	key_is 'del(.key.region) | .key.partial = true' 'names no region that was seen on rxe0, which has others'
	key_is 'del(.key.region, .key.device)' "is the peer's: a capture from that machine"
	key_is '.cause.status = "retry_exc_err"' 'Request     512 B'
	[[ $(<text) != *'Key '* ]]
}

@test "the history adds up to the counters, and can be narrowed" {
	cqscope stat --history --owner nvmet_rdma --json "$INPUTS/stall.json" >rows
	cqscope stat --json "$INPUTS/stall.json" | gojq -e --slurpfile rows rows '$rows[0].history as $rows |
		.owners[] | select(.owner == "nvmet_rdma") | [([.posted[]] | add), ([.bytes[]] | add), .commands.answered] ==
		($rows | [map(.requests), map(.bytes), map(.commands)] | map(add))'
	[[ $(cqscope stat --history --since 2026-12-27T11:28:42.5Z "$INPUTS/stall.json" | grep -c ' 3.35 s$') == 2 ]]
}

@test "in a trace, slices nest on each track, and counters return to zero" {
	cqscope events --no-lines --format trace "$INPUTS/stall.json" >trace.json
	gojq -e '.traceEvents | (map(select(.ph == "X")) | length > 10 and (group_by(.tid) | all(. as $all | all(.[]; . as $a |
			all($all[]; .ts <= $a.ts or .ts >= $a.ts + $a.dur or .ts + .dur <= $a.ts + $a.dur))))) and
		any(.ph == "X" and .name == "read" and .dur > 7e6 and .args.block == 24 and (.args.frames // "" | test("nvme_rdma"))) and
		any(.ph == "i" and .name == "disconnected") and any(.args.name == "QP 22 (2)") and
		(map(select(.name == "each second")) | group_by(.pid) | map(max_by(.ts).args.bytes) == [0, 0])' trace.json
}

@test "the page has commands that died, their latency, and the regions" {
	cqscope report --no-lines --from "$INPUTS/stall.json" --output page.html
	grep -q 'nvme read of 4 KiB at block 40 on namespace 1' page.html
	grep -q '522 commands' page.html
	grep -qi 'regions of' page.html
}

@test "a capture of the first release has no history, and says so" {
	run cqscope stat --history "$BATS_TEST_DIRNAME/../inputs/captures/version1.json"
	[[ $status == 1 && $output == *'has no history'* ]]
}
