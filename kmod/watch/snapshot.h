/* SPDX-License-Identifier: GPL-2.0 */
/* Copies what was recorded, a row at a time, so that no reader holds a lock for long. */
#ifndef CQS_SNAPSHOT_H
#define CQS_SNAPSHOT_H

#include "record/pending.h"
#include "watch/qp.h"

struct cqs_account_row {
	struct cqs_identity who;
	struct cqs_totals totals;
	struct cqs_totals retired; /* the share of the QPs that have gone */
	u32 incidents[CQS_NR_KINDS];
};

struct cqs_qp_row {
	struct cqs_identity who;
	struct cqs_qp_info info;
	struct cqs_totals totals;
};

struct cqs_pending_row {
	struct cqs_identity who;
	struct cqs_qp_info info;
	bool is_partial;
	bool no_receives;
	struct cqs_groups groups;
};

/* Each fills in the first row at or after *@cursor, and moves the cursor to it. All may sleep. */
bool cqs_snapshot_account(unsigned long *cursor, struct cqs_account_row *row);
bool cqs_snapshot_qp(unsigned long *cursor, struct cqs_qp_row *row);
bool cqs_snapshot_pending(unsigned long *cursor, u64 min_age_ns, struct cqs_pending_row *row);

void cqs_snapshot_totals(struct cqs_totals *totals);
bool cqs_snapshot_owner(u32 account, struct cqs_identity *who);

#endif
