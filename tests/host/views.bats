# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the variables are jq's
# What stat, incidents and pending say, of captures that are made from the sample.

# shellcheck source=tests/symbols/lib.bash
. tests/symbols/lib.bash

INFO='{type: "rc", state: "rts", established: true, mtu: 4096, send_size: 385, recv_size: 129, send_cq: 7,
	recv_cq: 8, age_ns: 5e9, connection: {peer_qpn: 9}, endpoints: {local_address: "2001:db8::2",
	local_port: 40112, remote_address: "2001:db8::1", remote_port: 4420, side: "active"}}'
CQ='{device: "rxe0", serial: 7, size: 7, qps: 1, demand: 20, poll_context: "softirq", polled_ago_ns: 6e9,
	slowest: {duration_ns: 5e7, age_ns: 8e9, handlers: [{function: "toy_done"}]}}'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# with JQ: makes the file "capture" from the sample.
with() {
	jq -c "def info: $INFO; def cq: $CQ; $1" "$SAMPLE" >capture
}

# says 'ARGUMENT...' REGEX...: each is in the text, whose spaces and line ends count as one space.
says() {
	local text regex

	# shellcheck disable=SC2086
	text=$(cqscope $1 capture --no-lines | tr -s ' \n' ' ')
	for regex in "${@:2}"; do
		if [[ $regex == !* ]]; then [[ ! $text =~ ${regex#!} ]]; else [[ $text =~ $regex ]]; fi ||
			{ echo "wanted /$regex/ of: $text" && return 1; }
	done
}

ids() {
	cqscope incidents capture --no-lines --json "$@" | jq -c '[.incidents[].id]'
}

# The error, and then the first teardown 300 times, a second apart until the capture was saved.
reconnect_loop() {
	with '.incidents.incidents |= [.[2] | .id = 1] + [range(2; 302) as $id | .[0] + info | .id = $id | .qpn = $id |
		.endpoints.local_port += $id | .owner = "nvme_rdma" | .last_requests = [] |
		.time = ("2026-12-26T04:25:53Z" | fromdate - 301 + $id | todate)]'
}

@test "repeats are grouped with a count, but not in JSON" {
	reconnect_loop
	says incidents 'Repeated 300 times in all, until 2026-12-26T04:25:53.0+Z; also as 3, 4, 5, 6, 7, 8 and 293 more' \
		'301 incidents: 1 error, 300 teardown' '!Incident 3:'
	cqscope incidents capture --no-lines --each | grep -c ^Incident | same 301
	ids | jq length | same 301
	cqscope report capture --no-lines -o - >page
	grep -c 'class=incident ' page | same 2
	grep -o 'id="incident-' page | wc -l | same 301
}

@test "incidents that differ in owner, peer, cause or chain are not repeats" {
	with '.incidents.incidents |= [.[2] + info | ., .owner = "other", .device = "rxe1", .cause.status = "rem_op_err",
		.cause.opcode = "send", .cause.vendor_err = 1, .cause.frames |= .[1:], .established = false,
		.endpoints.remote_port = 4421, .endpoints.remote_address = "::9", .qpn = 99]'
	cqscope incidents capture --oneline | awk '/x / { print $3 }' | xargs | same '2x 1x 1x 1x 1x 1x 1x 1x 1x 1x'
}

@test "the one-line form" {
	reconnect_loop
	cqscope incidents capture --oneline 2>&1 | head -n 2 | tr -s ' ' | sed 's/ by .*/ by/' |
		same '1 2026-12-26T04:25:44.906696Z 1x cqscope on rxe0 QP 26: error: rem_access_err on rdma_write, 73 flushed, peer 192.0.2.1, posted by
2 2026-12-26T04:20:54.000000Z 300x nvme_rdma on rxe0 QP 2: teardown, 26 flushed, peer [2001:db8::1]:4420, closed by'
	says 'incidents --oneline' 'posted by cqs_conn_post 2'
}

@test "--kind, --owner, --device, --since and --id select" {
	reconnect_loop
	ids --kind ERROR,event | same '[1]'
	ids --owner nvme_rdma --since 2s | same '[299,300,301]'
	ids --since '2026-12-26 06:25:52+02:00' --device rxe0 | same '[300,301]'
	ids --id 7,9-11 --id 1 | same '[1,7,9,10,11]'
	says 'incidents --id 7-8' 'Incident 7: .*Incident 8: '
	says 'incidents --since 2s' 'Incident 299: .*3 times in all'
	says 'incidents --device rxe9' 'None of the 301 incidents in the log passes' '!No incidents'
	refuses 2 'give error, event, unknown or teardown' incidents --kind eror
	refuses 2 "cannot be 'yesterday'.*10min" incidents --since yesterday
	refuses 2 'with its zone' incidents --since 2026-12-26T04:25:00
	refuses 2 'out of range' incidents --id 9-7
	refuses 2 'does not go with' incidents --oneline --json
}

@test "an incident has its QP's identity, and what was outstanding" {
	with '.incidents.incidents |= [.[0] + info + {established: false, outstanding: {sends: 2, receives: 31, age_ns: 3e9}}]'
	says incidents 'teardown, never connected, 26 flushed' 'Established never' '!Retries' \
		'Connection \[2001:db8::2\]:40112 to \[2001:db8::1\]:4420, peer QP 9, active side' \
		'QP state rts, MTU 4096, SQ/RQ 385/129, CQs 7/8, age 5 s' \
		'Outstanding 2 in the send queue \(the oldest for 3 s\), 31 in the receive queue'
	with '.incidents.incidents |= [.[0] + info | del(.established)]'
	says incidents 'Established not known' '!never'
}

@test "an incident has the events of its own QP and port, and none of another" {
	with 'def event($time; $type; $text): {id: 1, series: 1, count: 1, $type, $text, device: "rxe0", chain: 0,
			truncated: false, frames: [], time: "2026-12-26T04:\($time)Z"} | .last_time = .time;
		def own($time; $type; $text): event($time; $type; $text) + {qpn: 26, owner: "cqscope"};
		.incidents.incidents |= [.[2] + info] | .events = {lost: 0, unseen: [], events: [
			own("25:10"; "rejected"; "of an earlier QP with that number"),
			own("25:40"; "connecting"; "before it came up"), own("25:41"; "established"; "it came up"),
			own("25:42"; "qp_state"; "routine"), own("25:42"; "post_refused"; "of another QP") + {qpn: 5},
			own("25:42"; "post_refused"; "of another device") + {device: "rxe1"},
			own("25:43"; "post_refused"; "a refusal"), own("25:45"; "disconnected"; "afterwards"),
			event("25:45"; "port_down"; "the port"), event("25:50"; "port_up"; "much later")]}'
	says incidents 'Just before 3.91 s earlier: it came up 1.91 s earlier: a refusal 93.3 ms later: the port Posted'
	says 'report -o -' '1.91 s earlier: a refusal'
	cqscope incidents capture --json --no-lines | jq -c '[.incidents[0].just_before[].type]' |
		same '["established","post_refused","port_down"]'
}

@test "an incident and a late request have the port's counters that moved meanwhile" {
	with 'def counter($name; $from; $to): {$name, value: 9, moves: [{count: 7,
			time: "2026-12-26T04:25:\($from)Z", last_time: "2026-12-26T04:25:\($to)Z"}]};
		.ports = [{device: "rxe0", port: 1, watched: true, state: "active", time: "2026-12-26T04:25:53Z",
			counters: [counter("long_ago"; 10; 11), counter("at_the_error"; 44; 45), counter("lately"; 50; 53)]}]'
	says 'incidents --id 3' 'Whole port rxe0 port 1: at_the_error rose by 7 between 04:25:44 and 04:25:45 Posted' '!long_ago'
	says 'incidents --id 1' '!Whole port'
	says pending 'While they waited.*lately rose by 7' '!at_the_error'
	says 'pending --older-than 6s' '!While they waited'
}

@test "an ambiguous cause lists its candidates, and blames none" {
	with '.incidents.incidents |= [.[2] | .cause |= . + {status: "mw_bind_err", opcode: null, ambiguous: true, candidate_count: 3,
		candidates: [. + {opcode: ("local_inv", "reg_mr"), signalled: false, age_ns: 1000}]}]'
	for command in incidents 'report -o -'; do
		says "$command" 'mw_bind_err on local_inv or reg_mr \(ambiguous\)' '3, of which 2 are listed' \
			'Candidate: unsignalled local_inv, posted 1 us before by.*cqs_conn_post.*Candidate: unsignalled reg_mr' \
			'!before the watch' '!Posted by(</h4>| cqs_)'
	done
}

@test "an empty log claims no more than it knows" {
	with '.incidents = {incidents: [], lost: 3}'
	says incidents '3 more were lost' '!no watched QP'
	with '.incidents.incidents = [] | .stat.resets = 1 | .stat.devices[0].watched = false'
	says incidents 'since the last reset' 'No device is being watched'
}

@test "stat --qps and the report list QPs, those of user space too, and CQs" {
	with '.stat |= (.qps[0] += info + {adopted: true} | .cqs = [cq] | .user_qps_seen = {rping: 2} |
		.user_qps = [{device: "rxe0", owner: "rping", pid: 321, serial: 30, qpn: 40, type: "ud", state: "init"}])'
	says 'stat --qps' 'rxe0 17 nvme_rdma rc rts \[2001:db8::2\]:40112 \[2001:db8::1\]:4420 9 active 4096 385/129 7/8 >5 s' \
		'rxe0 40 rping\[321\] ud init( -){8}' 'rxe0 7 7 20 1 softirq 6 s ago - 50 ms toy_done, 8 s ago' IPoIB
	says 'report -o -' '>\[2001:db8::1\]:4420<' 'rping\[321\]' 'toy_done, 8 s ago' 'not seen: 2 of rping'
	says stat 'user-space QPs, whose requests and errors are not seen: 2 of rping'
	with .
	says 'stat --qps' 'kept no identities'
	says stat '!user-space'
	refuses 2 'goes with neither' stat --qps --prometheus
}

@test "pending shows a QP's error state, its CQ, and a drain's marker" {
	with '.pending.pending |= [.[2] + {opcode: "drain_rq", idle: false, state: "err", cq: cq}] |
		.stat.totals.posted.drain_rq = 1'
	says pending 'nvme_rdma drain_rq yes 32 36.0 s \[1\] 7' 'rxe0 7 7 20 1 softirq 6 s ago'
	for command in pending 'report -o -'; do
		says "$command" 'In the error state: nvme_rdma on rxe0 QP 17\.' 'markers that the RDMA core posts' '!Idle'
	done
	says stat 'markers that the RDMA core posts'
}

@test "requests that await a poll raise no alarm, and are not called done" {
	with '.pending |= {pending: [.pending[0] + {idle: true, unpolled: true, age_ns: 9e11}], no_receives: []}'
	says pending '^No request is waiting' 'Not polled yet: 1 requests of nvme_rdma on rxe0 QP 19' '!Idle'
	cqscope stat --prometheus capture | awk '/^cqscope_oldest_due/ { print $2 + 0 }' | xargs | same '0 0 0'
}

@test "pending says what it cannot know" {
	with '.pending = {pending: [], no_receives: [], partial: [.stat.qps[0]]}'
	says pending '^No request that was seen' 'Not known: whether nvme_rdma on rxe0 QP 17 still holds sends'
	with '.pending[] = [] | .stat.devices[0].watched = false'
	says pending 'No device is being watched'
	with '.pending.no_receives[0].evidence = "ledger"'
	says pending 'a fault only if its peer is sending' '!no receives left'
}

@test "a counter that a capture lacks is absent, and one that it has too many is skipped" {
	local key

	with '(.. | objects | select(has("untracked"))).later = 7'
	cqscope stat capture --json | jq -c '.totals | keys' >known
	cqscope stat --prometheus capture >metrics
	sed -n '/define CQS_COUNTERS/,/^$/p' "${SAMPLE%/tests/*}/kmod/uapi/cqscope.h" | cut -s -d '"' -f 2 >counters
	while read -r key; do
		if jq -e ".stat.totals | has(\"$key\")" capture; then
			grep -q "\"$key\"" known
		else
			cat known metrics | grep -c "$key" | same 0
		fi
	done <counters
	grep -c later known | same 0
}
