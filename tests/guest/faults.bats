# SPDX-License-Identifier: GPL-2.0
# The ten faults, committed by 'load' and by 'serve'.
load lib

setup_file() {
	rxe_up
	module_up
	cqscope watch
}

setup() {
	cqscope reset
}

teardown() {
	[[ -z ${SERVER:-} ]] || stop_serving
	counters_balance
}

# breaks REGEX OPTION...: a load must fail at about its 50th I/O, and say why.
breaks() {
	fails_with 1 "load failed: .*($1)" cqscope load --address "$ADDR" --ios 1000 --depth 4 "${@:2}"
	(($(counter initiator.commands) >= 50))
}

load_fault() {
	breaks "$2" --fault "$1" --fault-at 50 "${@:3}"
}

serve_fault() {
	serve --fault "$1" --fault-at 50 --size 1M
	breaks "$2" --target "$IQN" "${@:3}"
	stop_serving
}

# took SIDE BRANCH HANDLER: the branch was counted, and its chain names the handler.
took() {
	shows stat ".iser.$1.errors.$2 >= 1"
	shows chains "any(.chains[]; .source == \"error\" and .side == \"$1\" and .branch == \"$2\" and
		through(\"$3\"))"
}

# caused STATUS OPCODE POSTER
caused() {
	shows incidents "any(.incidents[]; .kind == \"error\" and .peer_incident and
		(.cause | (.status | test(\"^($1)$\")) and .opcode == \"$2\" and through(\"$3\")))"
}

only_teardowns() {
	shows incidents '.incidents | length == 2 and any(.kind == "teardown") and all(.cause == null) and
		all(.kind != "teardown" or .last_counts == null)'
}

# Soft-RoCE in 6.1 reports a bad lkey; later it only flushes.
lkey_incident() {
	if [[ $GUEST == 6.1 ]]; then
		caused 'loc_qp_op_err|loc_prot_err' "$1" "$2"
	else
		shows incidents "any(.incidents[]; (.kind == \"unknown\" or .cause.opcode == \"$1\") and
			any(.last_requests[]; .opcode == \"$1\" and .outcome != \"completed\"))"
	fi
}

@test "load: bad-rkey" {
	load_fault bad-rkey 'RDMA WRITE failed with rem_access_err'
	took target wc_error cqs_target_rdma_done
	caused rem_access_err rdma_write cqs_target_turn
	# shellcheck disable=SC2016 # the variable is jq's
	within 30 shows incidents '[.incidents[] | select(.cause) | .flushed as $flushed | .last_counts |
		.failed == 1 and .flushed == $flushed and .pending == 0 and .posted.rdma_write >= 49 and
		(.latency_ns | .count > 0 and .p50 > 0 and .p50 <= .p99 and .p99 <= .max)] == [true]'
	cqscope reset
	load_fault bad-rkey 'RDMA READ failed with rem_access_err' --rw write
	caused rem_access_err rdma_read cqs_target_turn
}

@test "serve: bad-rkey" {
	serve_fault bad-rkey 'flushed|disconnected|QP access error' # newer Soft-RoCE raises that event
	took target wc_error cqs_target_rdma_done
	caused rem_access_err rdma_write cqs_target_turn
	grep -q rem_access_err "$SERVER_LOG"
}

@test "load: bad-lkey" {
	load_fault bad-lkey 'initiator.*(loc_|flushed)'
	shows stat '.iser.initiator.errors | .wc_error + .wc_flush >= 1'
	lkey_incident send cqs_initiator_turn
}

@test "serve: bad-lkey" {
	serve_fault bad-lkey 'flushed|disconnected'
	shows stat '.iser.target.errors | .wc_error + .wc_flush >= 1'
	lkey_incident send_with_inv cqs_target_turn
}

# Writes, since Soft-RoCE cannot retry a registration.
@test "load: no-recv" {
	load_fault no-recv rnr_retry_exc_err --rw write
	took target wc_error cqs_target_send_done
	caused rnr_retry_exc_err send cqs_target_turn
	shows stat '.totals.latency_ns.max < 3e9'
}

@test "serve: no-recv" {
	serve_fault no-recv rnr_retry_exc_err --rw write --overwrite
	took initiator wc_error cqs_initiator_send_done
	caused rnr_retry_exc_err send cqs_initiator_turn
}

@test "load: short-pdu" {
	load_fault short-pdu 'PDU of only 38 bytes'
	took target short_pdu cqs_target_recv_done
	only_teardowns
}

@test "serve: short-pdu" {
	serve_fault short-pdu 'PDU of only 38 bytes'
	took initiator short_pdu cqs_initiator_recv_done
	only_teardowns
}

@test "load: bad-opcode" {
	load_fault bad-opcode 'unexpected opcode 0x1b'
	took target bad_opcode cqs_target_
	only_teardowns
}

@test "serve: bad-opcode" {
	serve_fault bad-opcode 'unexpected opcode 0x1b'
	took initiator bad_opcode cqs_initiator_
	only_teardowns
}

@test "load: overlong-send" {
	load_fault overlong-send 'loc_len_err|loc_qp_op_err|rem_inv_req_err|rem_op_err'
	took initiator wc_error cqs_initiator_send_done
	caused 'rem_inv_req_err|rem_op_err' send cqs_initiator_turn
}

@test "serve: overlong-send" {
	serve_fault overlong-send 'loc_len_err|loc_qp_op_err|flushed|disconnected'
	shows stat '[.iser[].errors.wc_error] | add >= 1'
	shows incidents 'any(.incidents[]; .kind == "error")'
}

@test "load: corrupt-data" {
	load_fault corrupt-data 'read back wrong' --verify
	took initiator miscompare cqs_initiator_recv_done
	only_teardowns
	cqscope load --address "$ADDR" --verify --ios 1 --fault corrupt-data --json |
		holds '.miscompares == 1 and (.miscompare | .kind == "corrupt" and .bytes == 1 and
			.offset == .block * 512 and .expected != .found and .expected[2:] == .found[2:])'
}

@test "serve: corrupt-data" {
	serve_fault corrupt-data 'read back wrong' --verify --overwrite
	took initiator miscompare cqs_initiator_recv_done
	only_teardowns
}

@test "load: drop-response" {
	load_fault drop-response 'unanswered for 2000 ms: READ of 4096 bytes at block [0-9]+, .*others were' --timeout 2s
	took initiator timeout cqs_initiator_turn
	only_teardowns
}

@test "serve: drop-response" {
	serve_fault drop-response 'unanswered for 2000 ms' --timeout 2s
	took initiator timeout cqs_initiator_turn
	only_teardowns
}

@test "load: delay" {
	cqscope load --address "$ADDR" --ios 300 --fault delay --fault-at 50 --delay 2s --json |
		holds '.errors == 0 and (.latency_ns | .max >= 2e9 and .p50 < 1e9)'
}

@test "serve: delay" {
	serve --fault delay --fault-at 50 --delay 2s --size 1M
	cqscope load --address "$ADDR" --target "$IQN" --ios 300 --json |
		holds '.errors == 0 and (.latency_ns | .max >= 2e9 and .p50 < 1e9)'
}

@test "load: disconnect" {
	load_fault disconnect 'on purpose'
	took initiator disconnected cqs_fault_commit
	only_teardowns
}

@test "serve: disconnect" {
	serve_fault disconnect 'peer disconnected|flushed'
	took target disconnected cqs_fault_commit
	only_teardowns
}
