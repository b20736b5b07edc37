# SPDX-License-Identifier: GPL-2.0
# 'why' on the faults of programs: at the end of 'run', on the captures of both ends, and live.
load lib
load recipes
load programs

setup_file() {
	wire_up
	programs_up
}

# connect MISTAKE: sets SERVER and CLIENT to the two 'run's.
connect() {
	start server vpeer server rxe0 . "$1"
	SERVER=$JOB
	start client vpeer client rxe1 . "$1"
	CLIENT=$JOB
}

# fails MISTAKE CODE REGEX [FILTER]
fails() {
	connect "$1"
	ends_with 1 "$CLIENT"
	wait "$SERVER" || true
	grep -q '^FAILURE' client.err
	explains saved "${@:2}"
	leaves_nothing
}

@test "a wrong key" {
	fails wrong_key key_unknown 'names no region that vpeer .* had registered' \
		'.pid > 0 and (.frames[0].file | endswith("verbs.h")) and through("^post_request") and through("^work")'
	explains "$(capture_of client)" request_failed 'a capture from 192.0.2.1 would tell'
}

@test "a key without the right, told with who registered it" {
	fails no_access key_access IBV_ACCESS_REMOTE_WRITE 'through("^register_buffer")'
	shows 'incidents --no-lines saved' '[.incidents[].id] == ([.incidents[].peer_incident] | reverse) and (.incidents | length) == 2'
}

@test "a write past the end of a region" {
	fails out_of_range key_range '512 bytes into a region of 4096'
}

@test "a receive that is too small" {
	fails short_receive receive_too_small 'of 512 bytes that was longer than its receive of 128' 'through("^post_receives")'
}

@test "an overrun send queue" {
	fails overrun post_refused 'queue is full' 'through("^post_request")'
}

@test "a GID that nobody answers for" {
	fails wrong_gid verb_failed 'modify_qp.*GID cannot be reached' 'through("^connect_qp")'
}

@test "a GID that is another machine's" {
	ip neighbour replace 192.0.2.9 dev far lladdr 02:00:00:00:00:09
	fails wrong_gid peer_unreachable 'sends to 192.0.2.9, but .* has the address 192.0.2.1'
}

@test "a cut wire" {
	connect endless
	within 120 test -e working
	wire_cut
	ends_with 1 "$CLIENT"
	wire_mend
	ends_with 0 "$SERVER"
	explains saved peer_unreachable 'completer_retry_err rose.*Check that the other machine'
	grep 'completer_retry_err rose' client.err

	# The server has exited too, but only afterwards, however wrong its clock is.
	year=$(date +%Y)
	sed "s/\"$year-/\"$((year - 28))-/g; s/\"host\": *\"[^\"]*\"/\"host\":\"far\"/g" "$(capture_of server)" >far.json
	explains "far.json $(capture_of client)" peer_unreachable 'Check that the other machine'
	shows "events far.json $(capture_of client)" '[.clocks[].ahead_seconds | fabs - 28 * 365.25 * 86400 | fabs] | min < 5'
}

@test "a program that is killed in mid-transfer, as its peer feels it" {
	connect endless
	within 120 test -e working
	kill -KILL "$SERVER"
	ends_with 1 "$CLIENT"
	within 60 grep -q '^Saved' server.err
	explains saved peer_unreachable "other end's process, vpeer.* was killed by SIGKILL"
	leaves_nothing
}

@test "a program that crashes in mid-transfer, which its peer cannot feel" {
	connect crash
	ends_with 139 "$CLIENT"
	touch 'done'
	ends_with 0 "$SERVER"
	grep '^FAILURE .*was killed by SIGSEGV' client.err
	explains saved process_killed 'it had 1 request without a completion' 'through("^post_request")'
}

@test "a program that is killed while its peer only waits, which the connection manager tells" {
	start server rping -s -a "$ADDR"
	victim=$JOB
	within 120 is_listening 7174
	start client rping -c -a "$ADDR"
	within 120 shows stat '.totals.completed > 20'
	kill -KILL "$victim"
	within 60 grep -q '^Saved' server.err
	within 60 grep -q DISCONNECT client.err
	kill "$JOB" || true
	within 60 grep -q '^Saved' client.err
	explains '--no-lines saved' process_killed 'rping .* was killed by SIGKILL.*the other end, rping'
}

@test "a hang shows in every command while it lasts, and after it is ended" {
	connect no_receives
	within 120 explains '--older-than 2s' no_receives 'vpeer.* has no receive for a message of vpeer' .details.ongoing
	shows stat '(.processes | length) == 2 and owner("vpeer").posted == {rdma_write: 1, send: 1} and (.ports | length) == 2'
	shows pending '(.pending | length == 1 and (.[0] | .opcode == "send" and through("^post_request"))) and .no_receives[0].device == "rxe0"'
	shows chains '[.chains[].count] == [1, 1]'
	shows events '[.events[] | select(.type == "qp_created") | .pid] | unique | length == 2'
	shows incidents '.incidents == []'
	shows 'top -n 1 -i 10ms' '.totals.in_flight == 1'
	fails_with 1 'keep no history' cqscope stat --history
	cqscope report --no-lines -o page.html
	grep -q 'no receive for a message' page.html
	cqscope save --no-lines live.json
	explains '--older-than 2s live.json' no_receives 'has no receive'
	kill "$CLIENT" "$SERVER"
	ends_with 143 "$CLIENT"
	ends_with 143 "$SERVER"
	explains '--older-than 2s saved live.json' no_receives 'killed by SIGTERM' '.count == 1 and (.details.ongoing | not)'
}

@test "a program that polls late has not failed" {
	connect late_poll
	within 120 shows 'pending --older-than 2s' 'any(.pending[]; .opcode == "rdma_write")'
	shows 'why --older-than 1s' '.findings == []'
	touch go
	ends_with 0 "$CLIENT"
	ends_with 0 "$SERVER"
	is_healthy
}

@test "--follow shows the events and incidents of programs, each once" {
	start server vpeer server rxe0 . none
	within 120 test -e server
	follow_log events
	follow_log incidents
	within 120 grep -q qp_created events.json
	start client bash -c 'vpeer client rxe1 . wrong_key; exec sleep 1000'
	within 120 grep -q rem_access_err incidents.json
	within 120 grep -q '"type": *"incident".*rem_access_err' events.json
	gojq -s . events.json | holds '[.[].id] | length == (unique | length)'
	gojq -s . incidents.json | holds '[.[] | select(.device == "rxe1")] | length == 1'
}

tgt_up() {
	truncate -s 16M disk
	start tgtd tgtd --foreground --iser pool_sz_mb=16 --iscsi portal="$ADDR":3270
	TARGET=$JOB
	within 120 tgtadm -L iser -m target -o new -t 1 -T "$IQN"
	tgtadm -L iser -m logicalunit -o new -t 1 -l 1 -b "$PWD/disk"
	tgtadm -L iser -m target -o bind -t 1 -I ALL
	tgtadm -L iser -m target -o bind -t 1 -Q "$HOST_IQN"
}

@test "tgt and the kernel's initiator are told as one connection" {
	module_up watch=1
	tgt_up
	iser_login
	before=$(cqscope stat --json | gojq '.owners[] | select(.owner == "tgtd") | .commands.answered')
	one_by_one read 4k 20
	shows stat "owner(\"tgtd\").commands.answered - $before >= 20 and owner(\"ib_iser\").commands.answered > 20 and .user_qps == []"
	iser_logout
	within 60 shows incidents 'of("tgtd") | length == 1 and .[0].flushed > 100'
	shows 'why --no-lines' '.findings == []'

	iser_login
	blunder ib_iser no_access=4
	in_background one_by_one write 64k
	within 120 shows 'incidents --no-lines' 'any(of("tgtd")[]; .cause.status == "rem_access_err")'
	blunder none no_access=0
	both_ends='.owner == "tgtd" and ([.details.parties[].frames[0].module] | index("ib_iser") and index("tgtd"))'
	explains --no-lines key_access 'tgtd.* read through a key that does not allow it.*ib_iser on .* registered' "$both_ends"
	wait "$JOB" # the write, which is sent again on a new connection
	iser_logout
	kill -KILL "$TARGET"
	within 60 grep -q '^Saved' tgtd.err
	cqscope save --no-lines kernel.json
	explains '--no-lines kernel.json saved' key_access 'ib_iser on rxe. registered' "$both_ends"
}

# The last, since it breaks the rig.
@test "a port that goes down" {
	connect endless
	within 120 test -e working
	ip link set far down
	ends_with 1 "$CLIENT"
	wait "$SERVER" || true
	explains saved port_down 'port 1 of rxe. went down'
}
