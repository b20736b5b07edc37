# SPDX-License-Identifier: GPL-2.0
# The stock drivers over a wire that is cut. Writes only: under reads Soft-RoCE gives up at once.
load lib

setup_file() {
	wire_up
	lio_up
	nvmet_up
	module_up watch=1
}

teardown() {
	wire_mend
	spoil none retries=-1
	iser_logout || true
	nvme_disconnect
	counters_balance
}

write_into_cut() {
	cqscope reset
	wire_cut
	in_background one_by_one write 4k
}

mend() {
	wire_mend
	wait "$JOB"
}

# stuck OWNER POSTER
stuck() {
	write_into_cut
	within 10 shows 'pending --older-than 300ms' "[.pending[] | select(.idle | not)] | length == 1 and
		(.[0] | .owner == \"$1\" and .opcode == \"send\" and .signalled and .count == 1 and
		.age_ns >= 300e6 and through(\"^$2\"))"
	cqscope pending | grep -E "$1 +send"
	mend
	within 10 shows pending 'all(.pending[]; .idle)'
	shows incidents '.incidents == []'
}

# exhausted OWNER
exhausted() {
	write_into_cut
	within 60 shows incidents "of(\"$1\") | any(.kind == \"error\")"
	shows stat "owner(\"$1\").latency_ns.count == 0"
	mend
	shows incidents "of(\"$1\") | any(.cause.status == \"retry_exc_err\" and .cause.opcode == \"send\" and
		.device == \"rxe1\" and .connection.retry_cnt == 2 and .connection.remote_address == \"$ADDR\")"
}

@test "iSER: pending shows a stuck send, which then ends without an incident" {
	((ISER_BATCH == 1)) || skip "this kernel's ib_iser does not signal the send, so only its command shows as stuck"
	iser_login
	stuck ib_iser iser_
}

@test "NVMe: pending shows a stuck send, which then ends without an incident" {
	nvme_connect
	stuck nvme_rdma nvme_rdma_
}

@test "iSER: retries run out" {
	spoil none retries=2
	iser_login
	exhausted ib_iser
}

@test "NVMe: retries run out" {
	spoil none retries=2
	nvme_connect
	exhausted nvme_rdma
}

@test "a load ends after its timeout if the target goes silent" {
	cqscope reset
	in_background cqscope load --address "$ADDR" --target "$IQN" --initiator "$HOST_IQN" --rw write \
		--overwrite --time 1h --timeout 2s &>"$BATS_TEST_TMPDIR/out"
	within 30 shows stat '.iser.initiator.commands > 100'
	wire_cut
	wait "$JOB" || (($? == 1))
	grep 'unanswered for 2000 ms' "$BATS_TEST_TMPDIR/out"
}

@test "SRP: a record of only flushes gains its cause later, and --follow prints it again" {
	[[ $GUEST != 5.10 ]] || skip "this kernel's Soft-RoCE reuses the number of a QP that was cut off, which SRP finds stale"
	srp_up ,tl_retry_count=2
	follow "$BATS_TEST_TMPDIR/out"
	follower=$JOB
	write_into_cut
	within 60 shows incidents 'of("ib_srp") | any(.kind == "unknown" and .flushed > 0)'
	mend
	within 60 shows incidents 'of("ib_srp") | any(.cause.status == "retry_exc_err" and .cause.opcode == "send")'
	kill "$follower"
	wait "$follower"
	holds 'group_by(.id) | any(map(.kind) == ["unknown", "error"])' --slurp <"$BATS_TEST_TMPDIR/out"
}
