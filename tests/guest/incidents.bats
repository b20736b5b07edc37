# SPDX-License-Identifier: GPL-2.0
# Failures and shutdowns of the stock drivers.
load lib

setup_file() {
	rxe_up
	lio_up
	nvmet_up
	module_up watch=1 log=1
}

teardown() {
	pkill -x fio || true
	spoil none lose_receives=0
	iser_logout || true
	nvme_disconnect
	[[ -e $NVMET/ports/1/subsystems/disk ]] || nvmet_start
	[[ $(<"$LIO_GROUP/enable") == 1 ]] || set_all "$LIO_GROUP" enable=1
	counters_balance
}

# use iser [PING_INTERVAL] or use nvme: connects, and sets INITIATOR and TARGET to the owners.
use() {
	if [[ $1 == iser ]]; then
		INITIATOR=ib_iser TARGET=ib_isert
		iser_login node.conn[0].timeo.noop_out_{interval="${2:-0}",timeout=4}
	else
		INITIATOR=nvme_rdma TARGET=nvmet_rdma
		nvme_connect
	fi
	cqscope reset
}

flushes_add_up() {
	cqscope incidents --json | holds "[.incidents[].flushed] | add == $(counter flushed)"
}

nvme_connect_to() {
	echo "nqn=disk,transport=rdma,traddr=$ADDR,trsvcid=$1" >/dev/nvme-fabrics
}

start_io() {
	in_background run_fio randread --time_based --runtime=600 --output=/dev/null 2>/dev/null
	within 30 shows stat '.totals.completed > 200'
}

# rkey_fault OPCODE DIRECTION SIZE
rkey_fault() {
	local number=${1^^}

	spoil "$TARGET" rkey_of="${!number}"
	one_by_one "$2" "$3"
	shows incidents "[.incidents[] | select(.kind == \"error\")] | length == 1 and (.[0] |
		.owner == \"$TARGET\" and .device == \"rxe0\" and .flushed >= 120 and
		.cause.status == \"rem_access_err\" and .cause.opcode == \"$1\" and
		(.cause | through(\"^(isert|nvmet_rdma)_\")) and (.explanation | test(\"rkey\")) and
		(.time | test(\"^20..-..-..T..:..:..\\\\.[0-9]+Z$\")) and
		any(.last_requests[]; .opcode == \"$1\" and .outcome == \"failed\") and
		(.connection | .local_address == \"$ADDR\" and .remote_address == \"$ADDR\" and
			has(\"retry_cnt\") and has(\"rnr_retry\") and has(\"timeout\")))"
	shows incidents "(.incidents[] | select(.kind == \"error\")) as \$error |
		.incidents[] | select(.id == \$error.peer_incident) | .owner == \"$INITIATOR\" and .cause == null and
		.peer_incident == \$error.id and .qpn == \$error.connection.peer_qpn"
	within 10 flushes_add_up
}

@test "iSER: the target's RDMA WRITE with a bad rkey" {
	use iser 1
	rkey_fault rdma_write read 4k
	grep -q 'owner ib_isert kind error .* status rem_access_err opcode rdma_write' "$DEBUGFS"/incidents
	dmesg | grep -q 'cqscope: incident .* ib_isert on rxe0 .* rem_access_err on rdma_write'
	cqscope incidents | grep -q 'ib_isert on rxe0 QP .*rem_access_err on rdma_write'
}

@test "iSER: the target's RDMA READ with a bad rkey" {
	use iser 1
	rkey_fault rdma_read write 64k
}

@test "NVMe: the target's RDMA WRITE with a bad rkey" {
	use nvme
	rkey_fault rdma_write read 4k
}

@test "NVMe: the target's RDMA READ with a bad rkey" {
	use nvme
	rkey_fault rdma_read write 64k
}

@test "iSER: an initiator that has no receives" {
	use iser
	spoil ib_iser lose_receives=1
	in_background one_by_one read 4k 200
	within 60 shows incidents 'of("ib_isert") | any(.kind == "error")'
	spoil ib_iser lose_receives=0
	wait "$JOB"
	shows incidents 'of("ib_isert")[0] | .cause.status == "rnr_retry_exc_err" and
		.cause.opcode == "send_with_inv" and (.explanation | test("peer.s receive queue"))'
}

lkey_fault() {
	spoil "$INITIATOR" lkey_of="$SEND"
	one_by_one read 4k
	if [[ $GUEST == 6.1 ]]; then
		shows incidents "of(\"$INITIATOR\")[0].cause | .status == \"loc_qp_op_err\" and
			.opcode == \"send\" and through(\"^blk_mq_\")"
	else
		shows incidents "of(\"$INITIATOR\")[0] | .cause.opcode == \"send\" or (.kind == \"unknown\" and
			.cause == null and (.explanation | test(\"No local cause\")) and
			any(.last_requests[]; .opcode == \"send\" and .outcome != \"completed\"))"
	fi
}

@test "iSER: a send with a bad lkey" {
	use iser 1
	lkey_fault
}

@test "NVMe: a send with a bad lkey" {
	use nvme
	lkey_fault
}

# orderly OWNER REGEX: all QPs were torn down, and those of OWNER by such code.
orderly() {
	within 30 shows incidents "(of(\"$INITIATOR\") | length > 0) and any(of(\"$TARGET\")[]; .flushed >= 100)"
	shows incidents "all(.incidents[]; .kind != \"error\" and .kind != \"event\" and .cause == null)"
	shows incidents "of(\"$1\") | any(.kind == \"teardown\" and (.closed_by | through(\"$2\")))"
}

@test "iSER: a logout under load is a teardown" {
	use iser
	start_io
	iser_logout
	orderly ib_iser '^iser_conn_terminate'
	within 10 flushes_add_up
}

@test "NVMe: deleting the controller under load is a teardown" {
	use nvme
	start_io
	nvme_disconnect
	orderly nvme_rdma '^nvme_rdma_'
	shows 'incidents --owner nvme_rdma' 'all(.incidents[]; .established and .outstanding.receives > 0 and
		.endpoints.remote_port == 4420 and (.explanation | test("orderly|working") | not))'
	shows stat 'owner("nvme_rdma").posted | .drain_sq > 0 and .drain_rq == .drain_sq and .rdma_write == null'
	cqscope stat | grep 'drain_sq and drain_rq are no work of their owner'
	within 10 flushes_add_up
}

@test "iSER: stopping the target under load is a teardown" {
	use iser
	start_io
	set_all "$LIO_GROUP" enable=0
	orderly ib_isert '^isert_'
}

@test "NVMe: stopping the target under load is a teardown" {
	[[ $GUEST != 5.10 ]] || skip "this kernel's NVMe host warns if it is deleted while it reconnects"
	use nvme
	start_io
	nvmet_stop
	orderly nvmet_rdma '^nvmet_rdma_'
}

@test "NVMe: pending shows a send that waits for a target without receives" {
	use nvme
	shows pending '(.pending | all(.idle)) and .no_receives == []'
	spoil nvmet_rdma lose_receives=1
	in_background taskset 1 dd if="$DISK" of=/dev/null iflag=direct bs=4k count=200 status=none
	within 30 shows 'pending --older-than 1s' '[.pending[] | select(.idle | not)] |
		(map(.opcode) | sort) == ["reg_mr", "send"] and all(.owner == "nvme_rdma" and .count == 1)'
	cqscope pending | grep -E 'nvmet_rdma.*no receives|no receives.*nvmet_rdma'
	within 10 shows pending 'any(.port_counters[]?; .name == "send_rnr_err") and
		all(.pending[] | select(.idle | not); .state == "rts" and .cq.size > 0)'
	cqscope reset
	shows 'pending --older-than 1s' 'any(.pending[]; .opcode == "send" and (.idle | not))'
	spoil nvmet_rdma lose_receives=0
	nvme_disconnect
	wait "$JOB" || true
}

@test "NVMe: connects that are rejected never connected, and are grouped" {
	cqscope reset
	for _ in 1 2 3; do
		fails_with 1 '' nvme_connect_to 4421
	done
	shows incidents '.incidents | length == 3 and all(.kind == "teardown" and .established == false and
		.endpoints.remote_port == 4421 and (.explanation | test("never connected")) and
		([.just_before[] | select(.type == "rejected")] | length == 1))'
	cqscope incidents --no-lines | tee "$BATS_TEST_TMPDIR/text"
	[[ $(grep -c '^Incident .*never connected' "$BATS_TEST_TMPDIR/text") == 1 ]]
	grep 'Repeated *3 times in all' "$BATS_TEST_TMPDIR/text"
	cqscope incidents --oneline --since 1h | grep -E " 3x nvme_rdma .*peer $ADDR:4421, closed by cma_"
	shows 'incidents --kind error' '.incidents == []'
	cqscope stat --prometheus | grep -x 'cqscope_incidents.*"nvme_rdma",kind="teardown"} 3'
	in_background cqscope incidents --follow --oneline --since 1h >"$BATS_TEST_TMPDIR/followed"
	within 30 grep ' 3x nvme_rdma' "$BATS_TEST_TMPDIR/followed"
	kill "$JOB"
	wait "$JOB"
}

@test "--follow prints an incident as it comes" {
	cqscope reset
	follow "$BATS_TEST_TMPDIR/out"
	fails_with 1 rem_access_err cqscope load --address "$ADDR" --fault bad-rkey
	within 10 grep -q '"status": \?"rem_access_err"' "$BATS_TEST_TMPDIR/out"
	kill "$JOB"
	wait "$JOB"
	holds 'all(.id and .explanation)' --slurp <"$BATS_TEST_TMPDIR/out"
}

@test "the last flushes are counted when the device is deleted, and the records outlive it" {
	use nvme
	start_io
	rdma link delete rxe0
	within 30 shows stat '.devices == [] and .qps == [] and owner("nvmet_rdma").flushed >= 100 and
		owner("nvme_rdma").flushed >= 100'
	flushes_add_up
	rxe_up
}

@test "a link that goes down is blamed on no local code" {
	spoil none retries=2 # or they would go on until the load's timeout closed the QP
	cqscope reset
	in_background cqscope load --address "$ADDR" --time 1h --timeout 1min
	within 30 shows stat '.totals.completed > 200'
	ip link set net0 down
	wait "$JOB" || (($? == 1))
	shows incidents '.incidents[0] | .kind == "unknown" or .kind == "error"'
}
