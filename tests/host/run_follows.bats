# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # the variables are jq's
# What 'cqscope run' records of a program: exact counts, chains, commands and causes.

# shellcheck source=tests/host/run.bash
. tests/host/run.bash

ten_sends() {
	counts 'send: 10, recv: 10' completed=20
}

@test "sends on RC, UC and UD QPs, under the program's name" {
	for type in rc uc ud; do
		record sends $type
		ten_sends
		shows stat '[.accounts[] | [.device, .owner]] == [["standin0", "scenes"]] and .totals.latency_ns.count == 10'
		is_healthy
	done
	shows stat '.totals.bytes | .send == 1000 and .recv == 1400' # with the GRH
}

@test "each opcode has its count and its bytes" {
	record opcodes
	counts 'rdma_write: 1, rdma_write_with_imm: 2, send: 3, send_with_imm: 4, rdma_read: 5,
		atomic_cmp_and_swp: 6, atomic_fetch_and_add: 7, recv: 9' completed=37
	shows stat '.totals.bytes.rdma_read == 40 and all(.qps[]; .type == "rc" and .send_size == 64 and .mtu == 1024) and
		(.qps | map([.qpn, .connection.peer_qpn]) | sort) == [[17, 18], [18, 17]]'
	is_healthy
}

@test "unsignalled requests are retired by a later completion, unless the QP signals all" {
	record unsignalled
	counts 'rdma_write: 45' completed=15 implied=30
}

@test "an SRQ, plain or extended" {
	for kind in '' extended; do
		record srq $kind
		counts 'send: 30, recv: 32' completed=60 pending=2
		shows stat '.srqs | map(.posted.recv) == [32]'
		is_healthy
	done
}

@test "an extended CQ that was not asked for QP numbers or lengths" {
	record extended_cq
	ten_sends
	shows stat '.totals.bytes.recv == 1000'
}

@test "ibv_wr_*() with aborts, also on a vendor's QP whose functions are replaced" {
	for kind in '' mlx5 devx; do
		record builders $kind
		counts 'rdma_write: 4, send: 4, rdma_read: 4, recv: 4' completed=12 implied=4
		shows stat '.totals.bytes | [.rdma_write, .send, .rdma_read] == [400, 28, 120]'
		shows chains 'any(.chains[]; .count == 4 and any(.frames[]; .function == "build_batch"))'
		is_healthy
	done
}

@test "a batch that is refused has posted nothing" {
	record failed_batch
	counts 'rdma_write: 2' completed=2 rejected=3
	shows stat '.totals.bytes.rdma_write == 16'
}

@test "a chain that is refused in the middle" {
	record overrun
	counts 'send: 4, recv: 4' completed=8 rejected=4
	shows why 'all(.findings[]; .code == "post_refused")'
}

@test "requests that make no sense are refused, and empty ones are not" {
	record nonsense
	counts 'rdma_write: 1' completed=1 rejected=6
}

@test "QPs that have no room for the extended calls are left as they are" {
	record bare_qps
	ten_sends
}

@test "QPs that get their numbers only when they are connected" {
	record late_numbers
	ten_sends
	shows stat '[.qps[].qpn] | sort == [17, 18, 19, 20]'
}

@test "a QP whose completions cannot be seen is not called stuck, and the gap is told" {
	record vendor_cq
	shows stat '.totals.posted.send == 10'
	answer why --older-than 1us saved | holds '.findings == []'
	has 'Could not see.* completions' said
	ends 1 --strict -- "$SCENES" vendor_cq
}

@test "the extended CQs of irdma are not believed, and the gap is told" {
	poses_as irdma
	record extended_cq
	shows stat '.totals | .posted.send == 10 and .completed == 0'
	has "Could not see.* completions" said
	record sends
	ten_sends
}

@test "tag matching takes only the receives of messages that meet no tag" {
	record tags
	counts 'recv: 3' completed=2 pending=1
	is_healthy
}

@test "a QP and a CQ are still followed after they could not be destroyed" {
	record undestroyed
	ten_sends
}

@test "a QP that is flushed in good order, reset and used again" {
	record teardown
	counts 'send: 2, recv: 7' completed=4 flushed=5
	shows incidents '.incidents | map([.kind, .flushed]) | sort == [["teardown", 0], ["teardown", 0], ["teardown", 5]]'
	is_healthy
}

@test "threads that share a QP, a builder or a CQ, or make and destroy their own" {
	for shared in qp builders cq churn; do
		record threads $shared 8 5000
		counts 'rdma_write: 40000' completed=40000
		shows chains '[.chains[].count] | add == 40000'
		is_healthy
	done
}

@test "two devices, with the same QP numbers and other functions" {
	record two_devices
	shows stat '(.accounts | map([.device, .posted.send, .completed]) | sort) == [["standin0", 10, 20], ["standin1", 20, 40]]'
}

@test "a device that is opened 300 times, or twenty times at once" {
	record reopen 300
	counts 'send: 3000, recv: 3000' completed=6000
	record contexts 20
	counts 'send: 20, recv: 20' completed=40
}

@test "a child has records of its own, and none if it posts nothing" {
	for child in own inherited exec; do
		record fork $child
		same "$(sends_of_each)" '3 10'
		is_healthy
	done
	record fork idle
	ten_sends
}

@test "a child that goes on with its parent's device" {
	record daemon
	[[ $(sends_of_each) == *10 ]]
}

@test "both programs of a process that calls exec" {
	record exec
	same "$(sends_of_each)" '5 10'
}

@test "libibverbs loaded by dlopen, locally, with deep binding, and again after dlclose" {
	for scene in sends dlvsym; do
		for way in local deepbind; do
			ends 0 -- "$STANDIN/loader" $way "$STANDIN" $scene
			ten_sends
		done
		ends 0 -- "$STANDIN/loader" twice "$STANDIN" $scene
		counts 'send: 20, recv: 20' completed=40
	done
}

@test "a random program's counts are those of its devices" {
	for seed in 1 2 3 4; do
		record random $seed 20000
		shows stat "(.accounts | sort_by(.device) | map({device, completed, failed, flushed,
			receives: .posted.recv, sends: (.posted | del(.recv) | add)})) == [$(tail -n 2 out | paste -sd,)] and
			($seed % 2 == 1 or .totals.untracked == 0) and
			(.totals | (.posted | add) + .untracked == .completed + .failed + .flushed + .implied + .pending + .abandoned)"
	done
}

@test "a bad key is told from the other kinds, with the line that posted it" {
	line=$(grep -n 'the bad write' "$top/tests/standin/programs/failures.c" | cut -d: -f1)
	for kind in unknown deregistered range access; do
		record key $kind
		counts 'send: 1, recv: 1, rdma_write: 4' completed=2 failed=1 flushed=3
		finds key_$kind
		shows incidents "any(.incidents[].cause | values; .status == \"rem_access_err\" and .opcode == \"rdma_write\" and .vendor_err == 81 and
			(.frames[:2] | map([.function, .inlined]) == [[\"ibv_post_send\", true], [\"write_with_key\", false]] and .[1].line == $line))"
	done
	record key reregistered
	finds key_access
}

@test "of a loop's writes with one wr_id, the oldest is blamed only if it is faulty" {
	record loop key 0
	finds key_unknown
	record loop range 0
	finds key_range
	for fault in key range; do
		record loop $fault 4
		finds request_failed 'any(.evidence[]; test("or one of 7 more from the same code")) and
			any(.frames[]; .function == "scene_loop")'
		lacks 'valid as posted' said
		shows incidents "any(.incidents[]; .cause.alike == 7 and (.cause.other_keys == true) == (\"$fault\" == \"key\") and
			all(.last_requests[]; .outcome != \"failed\") and (.explanation | test(\"those of the oldest\")))"
	done
}

@test "a key that ended after its request had succeeded is not blamed" {
	record served
	finds request_failed
}

@test "a provider that gives an error to its oldest send does not get that one blamed" {
	for row in 'bnxt_re "send", "rdma_write"' 'irdma "send", "rdma_write", "rdma_read"'; do
		poses_as "${row%% *}"
		record innocent
		shows incidents "[.incidents[].cause | values | .candidates[].opcode] == [${row#* }]"
		finds request_failed 'any(.evidence[]; test("one of [23] requests"))'
	done
}

@test "irdma's loc_prot_err on a good receive is not laid to that receive's key" {
	record protection
	finds request_failed '.summary | test("valid as posted")'
	poses_as irdma
	record protection
	finds request_failed '.advice | test("an rkey that the peer used")'
}

@test "who deregistered a key is named" {
	record key deregistered
	finds key_deregistered '[.. | .function? | values] | any(. == "scene_key")'
}

@test "a receive that is too small, or missing, on either kind of CQ" {
	for cq in '' extended; do
		record receive small $cq
		finds receive_too_small
		record receive none $cq
		finds no_receives
	done
}

@test "control verbs that fail" {
	for verb in create_qp create_cq create_srq modify_qp reg_mr; do
		record verb $verb
		finds verb_failed "(.summary | contains(\"$verb\")) and any(.frames[]; .function == \"scene_verb\")"
	done
	record verb without_errno
	finds verb_failed '.summary | endswith("no reason given")'
}

@test "asynchronous events" {
	record event qp
	finds qp_failed
	shows incidents 'any(.incidents[]; [.qpn, .kind, .event, .flushed] == [17, "event", "qp_fatal", 1])'
	record event cq
	finds cq_overrun
	record event port
	shows events 'any(.events[]; .device == "standin0" and .port == 1)'
}

@test "frames of C++ are demangled, and its exceptions still work" {
	ends 0 -- "$STANDIN/queue"
	same "$(<out)" $'0\ncaught'
	shows chains 'all(.chains[]; any(.frames[]; .function | startswith("storage::Queue<int>::~Queue")))'
}

@test "commands of NVMe and iSER are matched with their answers" {
	for protocol in nvme iser; do
		record $protocol
		shows pending "(.commands | map([.protocol, .role, .id, .block, .bytes]) | sort) ==
			[[\"$protocol\", \"initiator\", 11, 4242, 4096], [\"$protocol\", \"target\", 11, 4242, 4096]]"
		shows stat '.totals.commands | .answered >= 20 and .started == .answered + 2 and .unread == 0'
		ends 0 --no-commands -- "$SCENES" $protocol
		shows stat '.totals | .posted.send == 23 and (.commands.started // 0) == 0'
	done
}

@test "random messages are taken for no protocol" {
	record noise
	shows stat '.totals | .posted.send == 2000 and (.commands.started // 0) == 0'
	is_healthy
}
