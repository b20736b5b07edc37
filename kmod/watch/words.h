/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_WORDS_H
#define CQS_WORDS_H

#include <rdma/ib_verbs.h>

/* Opcodes, packed. The first 16 are enum ib_wr_opcode's own, which user space shares. */
enum {
	CQS_OP_REG_MR = 16,
	CQS_OP_REG_MR_INTEGRITY,
	CQS_OP_RECV,
	CQS_OP_OTHER,
	CQS_NR_OPCODES
};

static inline u8 cqs_opcode_pack(enum ib_wr_opcode opcode)
{
	if ((unsigned int)opcode < CQS_OP_REG_MR)
		return opcode;
	if (opcode == IB_WR_REG_MR)
		return CQS_OP_REG_MR;
	return opcode == IB_WR_REG_MR_INTEGRITY ? CQS_OP_REG_MR_INTEGRITY : CQS_OP_OTHER;
}

extern const char *const cqs_opcode_names[CQS_NR_OPCODES];
extern const char *const cqs_counter_names[];

const char *cqs_event_name(enum ib_event_type event);

#endif
