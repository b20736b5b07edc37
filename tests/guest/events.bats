# SPDX-License-Identifier: GPL-2.0
# The event log and the ports. The last cases break the rig.
load lib
load recipes

# shellcheck disable=SC2016
DEFINITIONS='
	def of_type($type): [.events[] | select(.type == $type)];
	def the($type): of_type($type) | if length == 1 then .[0] else error("not one \($type)") end;
	def steps($side): [.events[] | select(.endpoints.side == $side and .cm_id).type];
	def to($address; $port): .endpoints | .remote_address == $address and .remote_port == $port;
	def moved($device; $name): .ports[] | select(.device == $device).counters[] |
		select(.name == $name) | [.moves[].count] | add // 0;'

setup_file() {
	recipes_up
	modprobe rdma_ucm
	module_up
}

setup() {
	cqscope reset
}

teardown() {
	[[ -z ${PEER:-} ]] || kill "$PEER"
	[[ ! -e /sys/module/nvme_rdma ]] || mend
}

# logs [OPTIONS] FILTER
logs() {
	shows "events ${*:1:$#-1}" "$DEFINITIONS ${*: -1}"
}

# peer MODE ADDRESS PORT [HEX]: see tests/tools/cmpeer.c. Sets PEER.
peer() {
	in_background cmpeer "$@" >"$BATS_TEST_TMPDIR/peer"
	PEER=$JOB
	within 30 grep listening "$BATS_TEST_TMPDIR/peer"
}

stop_peer() {
	kill "$PEER"
	wait "$PEER" || true
	PEER=
}

reload() {
	rmmod cqscope
	module_up watch=1 "$@"
}

nothing_is_attached() {
	! grep -E ' r +rdma_' /sys/kernel/debug/kprobes/list
}

@test "while not watching, nothing is attached, sampled or logged" {
	local sampled

	nothing_is_attached
	recipe_no_listener
	logs '.events == []'
	shows stat '.ports == []'

	cqscope watch
	grep -E ' r +rdma_resolve_addr' /sys/kernel/debug/kprobes/list
	within 30 shows stat '.ports | length == 2 and all(.time)'
	cqscope unwatch
	nothing_is_attached
	sampled=$(cqscope stat --json | gojq -c '[.ports[].time]')
	recipe_no_listener
	logs '[.events[].type] == ["unwatched", "unwatched"] and .unseen == []'
	shows stat "[.ports[].time] == $sampled and all(.ports[]; .watched | not)"
}

@test "nobody listens: both ends say so, with the address and the reason" {
	cqscope watch
	recipe_no_listener
	logs "(the(\"rejected\") | to(\"$ADDR\"; 4421) and .numbers.reason.value == 8 and
			.owner == \"nvme_rdma\" and .device == \"rxe1\" and .qpn > 0 and .count == 1 and
			.host == \"$(uname -n)\" and
			(.text | contains(\"nobody listens on $ADDR:4421 (reason 8)\"))) and
		(the(\"no_listener\") | .device == \"rxe0\" and .endpoints.local_port == 4421) and
		steps(\"active\") == [\"resolving\", \"resolved\", \"resolved\", \"connecting\", \"rejected\"] and
		([.events[].time] | . == sort) and none(.events[]; .ongoing) and .lost == 0"
	cqscope events | grep -E "Z rejected +nvme_rdma on rxe1 QP [0-9]+: .*nobody listens on $ADDR:4421"
	grep -E "type rejected .* remote $ADDR:4421 .* reason 8 \(nobody listens" "$DEBUGFS/events"

	cqscope save --no-lines "$BATS_TEST_TMPDIR/capture"
	diff <(cqscope events --type rejected,no_listener --json) \
		<(cqscope events --type rejected,no_listener --json "$BATS_TEST_TMPDIR/capture")
}

@test "no route: the address, and who asked" {
	cqscope watch
	recipe_no_route
	logs "the(\"no_route\") | to(\"$NOWHERE\"; 4420) and .owner == \"nvme_rdma\" and
		.error == \"ENETUNREACH\" and (.text | contains(\"no route to $NOWHERE\"))"
}

@test "no path: the connect still waits, with packets sent and none received, even after a reset" {
	cqscope watch
	recipe_no_path
	within 60 logs "the(\"connecting\") | to(\"$ADDR\"; 4420) and .ongoing and .ongoing_ns > 1e9 and
		.silence.packets_sent > 0 and .silence.packets_received == 0 and
		(.text | test(\"no answer after .* sent [0-9]+ packet.*received none\"))"
	cqscope reset
	logs '--since 1ms' '[.events[].type] == ["connecting"] and .events[0].ongoing_ns > 1e9'
	mend
	logs 'none(.events[]; .ongoing) and the("abandoned").cm_id == the("connecting").cm_id'
}

@test "too many scatter entries: the refused post, its poster and the QP's limit" {
	cqscope watch
	recipe_too_many_sges
	logs 'of_type("post_refused")[0] | .error == "EINVAL" and .owner == "nvme_rdma" and
		through("^nvme_rdma_post_send$") and .numbers.num_sge == {value: 2, limit: 1} and
		.numbers.queued.limit > 0 and
		(.text | test("nvme_rdma_post_send with EINVAL.* more than the QP.s 1"))'
}

@test "no more memory regions: the verb, its caller and how many worked" {
	cqscope watch
	recipe_no_mrs
	logs 'the("verb_failed") | .subject == "alloc_mr" and .error == "EINVAL" and
		.owner == "nvme_rdma" and through("^ib_mr_pool_init$") and
		.numbers.worked.value == 100 and .numbers.live.limit > 100 and
		(.text | test("EINVAL.* for nvme_rdma_.*, after 100 that worked"))'
}

@test "a healthy session logs no trouble, and its requests only the slowest" {
	cqscope watch
	nvme_connect ,nr_io_queues=1
	logs 'of_type("established") | length == 4'
	logs '[.events[].type] - ["resolving", "resolved", "connecting", "connect_request", "accepting",
		"established", "qp_created", "qp_state", "slow_request", "slow_command"] == [] and none(.events[]; .ongoing)'
	cqscope reset
	within 30 shows stat 'all(.ports[]; .since)'
	one_by_one read 4k 50
	logs '[.events[].type] - ["slow_request", "slow_command"] == [] and (.events | length < 50)'
	within 30 shows stat "$DEFINITIONS"'moved("rxe1"; "rdma_sends") == 50 and
		moved("rxe1"; "completer_retry_err") == 0 and all(.ports[]; .state == "active" and .mtu == 4096)'
	cqscope stat | grep -E '^rxe1 +1 +rdma_sends +50 '
	grep -E 'rxe1 port 1 counter rdma_sends value [0-9]+ moved 50 ' "$DEBUGFS/port_counters"
}

@test "of a connection that is older than watching, the end says who began it" {
	cqscope unwatch
	nvme_connect ,nr_io_queues=1
	cqscope watch
	nvme_disconnect
	within 30 logs 'of_type("disconnected") | all(.qpn > 0) and (map([.owner, .endpoints.side, .subject]) | sort) ==
		[range(2) | ["nvme_rdma", "active", "local"]] + [range(2) | ["nvmet_rdma", "passive", "peer"]]'
}

@test "a program's connection is followed on both sides, and filters select from it" {
	local qpn

	cqscope watch
	peer accept "$ADDR" 7000
	[[ $(cmpeer connect "$ADDR" 7000 1) == 1 ]]
	within 30 logs 'of_type("disconnected") | length == 2'
	logs "steps(\"active\")[-3:] == [\"connecting\", \"established\", \"disconnected\"] and
		steps(\"passive\") == [\"connect_request\", \"accepting\", \"established\", \"disconnected\"] and
		(of_type(\"disconnected\") | map([.endpoints.side, .subject]) | sort) ==
			[[\"active\", \"local\"], [\"passive\", \"peer\"]] and
		the(\"connect_request\").numbers.peer_qpn.value == the(\"connecting\").qpn and
		the(\"listening\").pid == $PEER and all(.events[]; .owner == \"cmpeer\")"
	qpn=$(cqscope events --type connecting --json | gojq '.events[0].qpn')
	logs "--device rxe1 --qp $qpn --owner cmpeer" "all(.events[]; .device == \"rxe1\" and .qpn == $qpn)"
	stop_peer
	logs 'the("listener_closed").endpoints.local_port == 7000'
}

@test "a consumer's reject is put in the words of NVMe or SRP, and other data is not kept" {
	cqscope watch
	peer reject "$ADDR" 4430 00000600
	nvme_fails "$ADDR" 4430
	stop_peer
	peer reject "$ADDR" 5555 c200000000010006
	[[ $(cmpeer connect "$ADDR" 5555 1) == 0 ]]
	stop_peer
	peer reject "$ADDR" 7001 00000600736563726574
	[[ $(cmpeer connect "$ADDR" 7001 1) == 0 ]]
	logs '(of_type("rejecting") | length == 3) and (of_type("rejected") |
		all(.numbers.reason.value == 28) and
		(.[0] | .numbers.nvme_status.value == 6 and (.text | test("NVMe: .*out of resources"))) and
		(.[1] | .numbers.srp_reason.value == 65542 and (.text | test("SRP: .*no ACL"))) and
		(.[2] | (.numbers | keys) == ["reason"] and .reason == "the consumer refused it"))'
}

@test "--follow prints what --since selects, and then each new event once" {
	local out=$BATS_TEST_TMPDIR/out

	cqscope watch
	recipe_no_route
	in_background cqscope events --follow --since 1h --type no_route,rejected --json >"$out"
	within 30 grep no_route "$out"
	recipe_no_listener
	recipe_no_route
	kill -INT "$JOB"
	wait "$JOB"
	holds 'map(.type) == ["no_route", "rejected", "no_route"]' --slurp <"$out"
}

@test "a change of MTU is logged" {
	cqscope watch
	within 30 shows stat 'all(.ports[]; .since)'
	ip link set near mtu 1500
	within 30 logs 'the("port_mtu") | .device == "rxe0" and .numbers.old_mtu.value == 4096 and
		.numbers.mtu.value == 1024'
	shows stat '.ports[] | select(.device == "rxe0") | .mtu == 1024 and .netdev_mtu == 1500'
	ip link set near mtu 9000
	within 30 logs 'of_type("port_mtu") | length == 2'
}

@test "a device comes, is renamed and goes" {
	cqscope watch
	modprobe dummy
	ip link add side up type dummy
	rdma link add rxe2 type rxe netdev side
	rdma dev set rxe2 name other
	rdma link delete other
	ip link delete side
	logs 'the("device_added").device == "rxe2" and the("device_removed").device == "other" and
		(the("device_renamed") | .device == "other" and .detail == "rxe2")'
}

@test "a reconnect loop leaves the event that began it, and counts its own" {
	reload event_capacity=64
	recipe_no_route
	[[ $(cmpeer connect "$ADDR" 7002 40) == 0 ]]
	logs '.events[0].id == 1 and the("no_route").count == 1 and .lost == 0 and (.events | length < 64 + 30) and
		([of_type("rejected")[].count] | add == 40 and .[0] > 1)'
	cqscope events --type rejected | grep -E '\[[0-9]+ times, until '
	reload
}

@test "without kprobes it goes on, and says what it cannot see" {
	cqscope unwatch
	cqscope reset
	echo 0 >/sys/kernel/debug/kprobes/enabled
	cqscope watch
	echo 1 >/sys/kernel/debug/kprobes/enabled
	recipe_no_listener
	logs 'the("rejected").numbers.reason.value == 8 and of_type("connecting") == [] and
		(.unseen | length == 1 and (.[0].what | test("missing route.*kprobes")))'
	cqscope events | grep 'cannot see .*kprobes'
	cqscope unwatch
}

@test "a port goes down: which one, and for as long as it is down" {
	cqscope watch
	recipe_port_down
	within 30 logs '--device rxe1' 'the("port_down") | .port == 1 and .detail == "far" and .ongoing'
	within 30 shows stat "$DEFINITIONS"'moved("rxe1"; "link_downed") == 1 and
		(.ports[] | select(.device == "rxe1").state == "down")'
	shows stat 'all(.ports[]; [.counters[].name] | length == (unique | length))'
	cqscope reset
	logs '--device rxe1' 'the("port_down").ongoing'
	ip link set far up
	within 30 logs '--device rxe1' 'the("port_up").id > the("port_down").id and (the("port_down").ongoing | not)'
}

# The kernel ignores the tracepoints of a module that was loaded by force.
@test "without tracepoints it goes on, claims no wait, and says what it cannot see" {
	[[ $GUEST == 6.1 ]] || skip "only Debian's 6.1 lets its signed rdma_cm be loaded by force"
	rdma link delete rxe0
	rdma link delete rxe1
	rm -f "$NVMET"/ports/1/subsystems/*
	rmmod cqscope rdma_ucm nvme_rdma nvmet_rdma rdma_cm
	modprobe --force-vermagic rdma_cm
	modprobe rdma_ucm
	ip link delete near
	rxe_up
	module_up watch=1
	[[ $(cmpeer connect "$ADDR" 7003 3) == 0 ]]
	logs '(of_type("connecting") | length == 3) and of_type("rejected") == [] and
		none(.events[]; .ongoing) and (.unseen | length == 2 and all(.what | test("tracepoints")))'
}
