# SPDX-License-Identifier: GPL-2.0
# 'cqscope events' on a capture of an NVMe host that asked for a port where nobody listens.
# shellcheck disable=SC2154
load scratch

capture=$inputs/events/no_listener.json

# selects TYPES OPTION...
selects() {
	run -0 cqscope events "$capture" --json "${@:2}"
	gives '.events[].type' "$1"
}

@test "filters combine, and take names and numbers as people type them" {
	selects 'no_listener rejected' --type Rejected,no-listener
	selects 'no_listener rejected' --type rejected --type no_listener
	selects no_listener --device rxe0
	selects rejected --type rejected,no_listener --owner nvme-rdma
	selects connecting --type resolving,connecting --qp 5,0x11
	selects 'rejected qp_destroyed' --since 2026-12-27T12:02:44.753+01:00
	selects '' --qp 18
	same "$(cqscope events "$capture" --owner nobody)" 'No event matches.'
}

@test "an owner of rtrs selects both its connections and its QPs" {
	jq '.events.events |= [.[0] | .owner = ("rtrs_client", "rtrs_core", "rtrs_server", "other")]' "$capture" >rtrs.json
	run -0 cqscope events rtrs.json --json --owner rtrs-client
	gives '.events[].owner' 'rtrs_client rtrs_core'
	run -0 cqscope events rtrs.json --json --owner rtrs_core
	gives '.events[].owner' 'rtrs_client rtrs_core rtrs_server'
}

@test "each event has the promised keys, and its text is the line that is printed" {
	run -0 cqscope events "$capture" --format json
	gives '.lost, ([.events[] | has("time", "type", "text", "count", "host", "device", "qpn", "owner")] | all)' '0 true'
	gives '.events[0] | .type, .device, .qpn' 'resolving null null'
	same "$(cqscope events "$capture" | grep -cFf <(jq -r '.events[].text' <<<"$output"))" 11
}

@test "losses, repeats and blind spots are printed, and a capture's text stays text" {
	jq '.events |= (.lost = 7 | .unseen = [{what: "this"}] | .events |= [.[0] | .count = 3 | .text = "\u001b[2J"])' \
		"$capture" >changed.json
	run -0 cqscope events changed.json
	[[ ${lines[0]} == *'\x1b[2J [3 times, until 2026-'* && ${lines[1]} == '7 more were lost'* ]]
	same "${lines[2]}" 'On this kernel it cannot see this.'
}

@test "bad options, and a capture from before the event log, get the cause" {
	refused 2 'give listening, resolving' events "$capture" --type bogus
	refused 2 "--qp cannot be '-1'" events "$capture" --qp -1
	refused 2 "--qp cannot be '16777216'" events "$capture" --qp 16777216
	refused 2 'give text, json or trace' events "$capture" --format xml
	refused 2 'nothing to --follow' events "$capture" --follow
	refused 1 'has no event log' events "$inputs/captures/version1.json"
}
