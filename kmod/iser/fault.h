/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_FAULT_H
#define CQS_FAULT_H

#include "iser/conn.h"
#include "uapi/cqscope.h"

/* Flipped in a key, these make it one that the device has not given out. */
#define CQS_KEY_SPOILER 0x5a

/* The most that cqs_fault_prepare() takes. */
#define CQS_FAULT_FOOTPRINT SZ_32K

/* Which fault to commit, and when. I/Os are numbered from 1, over all connections. */
struct cqs_fault_plan {
	enum cqs_fault kind;
	u64 every; /* 0 for once */
	u64 delay_ns;
	atomic64_t next;
	atomic64_t seen;
};

enum cqs_fault cqs_fault_draw(struct cqs_fault_plan *plan, bool is_possible);
int cqs_fault_prepare(struct cqs_conn *conn, const struct cqs_fault_plan *plan);
void cqs_fault_commit(struct cqs_conn *conn, enum cqs_fault fault, struct cqs_tx *tx);

#endif
