// SPDX-License-Identifier: GPL-2.0
#include "encode/transfers.h"

void cqs_encode_access(struct cqs_writer *w, u32 access)
{
	/* By their bits, which the kernel's verbs and libibverbs share. */
	static const char *const rights[] = { "local_write", "remote_write", "remote_read",
					      "remote_atomic", "mw_bind" };
	char text[80] = "";
	int len = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(rights); i++) {
		if (access & BIT(i))
			len += snprintf(text + len, sizeof(text) - len, "%s%s", len ? "," : "",
					rights[i]);
	}
	cqs_encode_string(w, CQS_A_ACCESS, text);
}

void cqs_encode_transfer(struct cqs_writer *w, u8 opcode, const struct cqs_transfer *transfer)
{
	const u32 with_place = CQS_OPS_RDMA | CQS_OPS_ATOMIC | CQS_OPS_REGISTERING;

	if (cqs_opcode_is(opcode, CQS_OPS_WITH_SGES | CQS_OPS_REGISTERING))
		cqs_encode_number(w, CQS_A_LENGTH, transfer->length);
	if (cqs_opcode_is(opcode, CQS_OPS_WITH_SGES))
		cqs_encode_number(w, CQS_A_NUM_SGE, transfer->num_sge);
	if (transfer->first.length) {
		cqs_encode_number(w, CQS_A_LKEY, transfer->first.lkey);
		cqs_encode_number(w, CQS_A_LOCAL_PLACE, cqs_place(transfer->first.address));
	}
	if (cqs_opcode_is(opcode, with_place | CQS_OPS_INVALIDATING))
		cqs_encode_number(w, CQS_A_RKEY, transfer->rkey);
	if (cqs_opcode_is(opcode, with_place))
		cqs_encode_number(w, CQS_A_PLACE, transfer->remote_place);
	if (cqs_opcode_is(opcode, CQS_OPS_REGISTERING))
		cqs_encode_access(w, transfer->access);
}
