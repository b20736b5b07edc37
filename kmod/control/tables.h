/* SPDX-License-Identifier: GPL-2.0 */
/* The snapshots that netlink and debugfs both show. All of it may sleep. */
#ifndef CQS_TABLES_H
#define CQS_TABLES_H

#include "callchain/capture.h"
#include "iser/stats.h"
#include "lib/hint.h"
#include "profile/profile.h"
#include "watch/incident.h"

struct cqs_status {
	struct cqs_side_stats iser[CQS_NR_SIDES];
	struct cqs_capture_stats captures;
	u64 chains;
	u64 capacity;
	u64 dropped;
	u64 missed;
	u64 strays;
	u64 lost;
	u64 last_incident;
	u64 resets;
};

struct cqs_chain_row {
	u32 id;
	u64 count;
	struct cqs_chain *chain;
	const char *source;
	struct cqs_identity who; /* of a post */
	const char *side; /* of an error branch, as is the next */
	const char *branch;
};

/* A place in a table, and the row that was last read there. Too large for the stack. */
struct cqs_cursor {
	unsigned long index;
	u64 min_age_ns; /* of pending requests */
	u32 portid; /* of the socket that reads */
	union {
		struct cqs_row counts;
		struct cqs_chain_row chain;
		struct cqs_incident incident;
		struct cqs_pending pending;
		struct cqs_hint_row hint;
		struct cqs_profile_row profile;
	} row;
};

/* Reads the first row at or after the cursor's index, and moves the index to it. */
typedef bool cqs_table_fn(struct cqs_cursor *cursor);

cqs_table_fn cqs_table_accounts, cqs_table_qps, cqs_table_chains, cqs_table_incidents,
	cqs_table_pending, cqs_table_hints;

bool cqs_table_chain(u64 id, struct cqs_chain_row *row);
void cqs_table_status(struct cqs_status *status);
void cqs_tables_reset(void);

#endif
