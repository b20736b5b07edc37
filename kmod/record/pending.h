/* SPDX-License-Identifier: GPL-2.0 */
/* Groups a QP's outstanding requests, and tells those that are due from those that merely sit. */
#ifndef CQS_PENDING_H
#define CQS_PENDING_H

#include "record/copy.h"

enum cqs_wait {
	CQS_DUE,
	CQS_IDLE, /* a receive, or unsignalled with nothing behind it */
	CQS_UNPOLLED, /* its completion may lie in a CQ that is polled only on demand */
	CQS_UNCERTAIN, /* an SRQ's receive, which a QP may have taken along when it went */
	CQS_NR_WAITS
};

/* Outstanding requests that are alike. */
struct cqs_group {
	u64 count;
	u64 age_ns; /* of the oldest */
	u64 bytes;
	struct cqs_transfer oldest;
	u32 chain;
	u8 opcode;
	u8 wait;
	bool signalled;
};

/* Past this many, further groups of a QP go without their chain. */
#define CQS_GROUPS_WITH_CHAIN 96

struct cqs_groups {
	unsigned int nr;
	struct cqs_group at[CQS_GROUPS_WITH_CHAIN + 2 * CQS_NR_WAITS * CQS_NR_OPCODES];
};

/* What, beside its ledger, decides how a queue's requests are seen. Times are of cqs_clock_ns(). */
struct cqs_pending_view {
	u64 now_ns;
	u64 min_age_ns;
	u64 in_error_since_ns; /* 0 if its QP is not in the error state */
	bool is_polled_on_demand;
	u64 polled_ns; /* if so, when last; 0 for never */
};

/* @copy has been checked. */
void cqs_groups_add(struct cqs_groups *groups, const struct cqs_copy *copy,
		    const struct cqs_pending_view *view);

#endif
