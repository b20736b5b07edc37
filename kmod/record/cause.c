// SPDX-License-Identifier: GPL-2.0
#include "record/cause.h"

static bool is_local(u8 opcode)
{
	return opcode == CQS_OP_REG_MR || opcode == CQS_OP_REG_MR_INTEGRITY ||
	       opcode == CQS_OP_LOCAL_INV || opcode == CQS_OP_BIND_MW;
}

static bool needs_a_receive(u8 opcode)
{
	return opcode == CQS_OP_SEND || opcode == CQS_OP_SEND_WITH_IMM ||
	       opcode == CQS_OP_SEND_WITH_INV || opcode == CQS_OP_RDMA_WRITE_WITH_IMM;
}

/* Could @request have failed with the status of @cause? */
bool cqs_cause_fits(const struct cqs_cause *cause, const struct cqs_request *request)
{
	bool is_receive = cqs_opcode_is_receive(request->opcode);

	if (cause->quirks & CQS_REGISTERS_AT_POST && request->opcode == CQS_OP_REG_MR &&
	    !request->signalled)
		return false;

	switch (cause->status) {
	case CQS_WC_MW_BIND_ERR:
		return is_receive || is_local(request->opcode);
	case CQS_WC_LOC_LEN_ERR:
		return !is_local(request->opcode);
	case CQS_WC_RNR_RETRY_EXC_ERR:
		return needs_a_receive(request->opcode);
	case CQS_WC_REM_INV_REQ_ERR:
	case CQS_WC_REM_ACCESS_ERR:
		if (is_receive)
			return cause->quirks & CQS_REFUSES_RECEIVES;
		return !is_local(request->opcode);
	case CQS_WC_BAD_RESP_ERR:
	case CQS_WC_REM_OP_ERR:
	case CQS_WC_RETRY_EXC_ERR:
	case CQS_WC_RESP_TIMEOUT_ERR:
		return !is_receive && !is_local(request->opcode);
	default:
		return true;
	}
}

/* The candidate that stands for @request, having its opcode and chain; or NULL. */
const struct cqs_request *cqs_cause_lists(const struct cqs_cause *cause,
					  const struct cqs_request *request)
{
	for (u32 i = 0; i < cause->nr_candidates; i++) {
		if (cause->candidates[i].opcode == request->opcode &&
		    cause->candidates[i].chain == request->chain)
			return &cause->candidates[i];
	}
	return NULL;
}

static bool is_same_memory(const struct cqs_transfer *a, const struct cqs_transfer *b)
{
	return a->first.address == b->first.address && a->first.lkey == b->first.lkey &&
	       a->length == b->length && a->rkey == b->rkey && a->remote_place == b->remote_place;
}

/* Oldest first. */
void cqs_cause_add(struct cqs_cause *cause, const struct cqs_request *request)
{
	const struct cqs_request *listed = cqs_cause_lists(cause, request);

	if (cause->nr_candidates &&
	    cqs_cause_key(cause, request).key != cqs_cause_key(cause, cause->candidates).key)
		cause->has_other_keys = true;
	if (!cqs_opcode_is_receive(request->opcode))
		cause->last_send = request->number;
	if (listed)
		cause->nr_alike += !is_same_memory(&listed->transfer, &request->transfer);
	else if (cause->nr_candidates < CQS_MAX_CANDIDATES)
		cause->candidates[cause->nr_candidates++] = *request;
	else
		cause->nr_unlisted++;
}

/* Of a request with two keys, the status tells which is meant. */
struct cqs_blamed_key cqs_cause_key(const struct cqs_cause *cause,
				    const struct cqs_request *request)
{
	const struct cqs_transfer *transfer = &request->transfer;

	if (cqs_opcode_is(request->opcode, CQS_OPS_REGISTERING | BIT(CQS_OP_LOCAL_INV)))
		return (struct cqs_blamed_key){ transfer->rkey, true };
	if (cqs_opcode_is(request->opcode, CQS_OPS_WITH_PEERS_KEY) &&
	    cause->status != CQS_WC_LOC_PROT_ERR && cause->status != CQS_WC_LOC_ACCESS_ERR)
		return (struct cqs_blamed_key){ transfer->rkey, true, true };
	return (struct cqs_blamed_key){ transfer->first.lkey, !!transfer->first.length };
}
