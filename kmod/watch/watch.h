/* SPDX-License-Identifier: GPL-2.0 */
/* What control/ sees of watching. All of it may sleep. */
#ifndef CQS_WATCH_H
#define CQS_WATCH_H

#include "lib/text.h"
#include "watch/facts.h"
#include "watch/ledger.h"

/* Which devices someone wants watched. A device is watched while any wish covers it. */
struct cqs_wish {
	struct list_head node;
	bool all;
	unsigned int nr_names;
	char names[CQS_MAX_WATCHED_NAMES][IB_DEVICE_NAME_MAX];
};

struct cqs_identity {
	char device[CQS_NAME_LEN];
	char owner[CQS_NAME_LEN];
	u32 serial;
	u32 qpn;
	bool is_srq;
};

struct cqs_totals {
	struct cqs_counters counters;
	struct cqs_histogram latency;
};

struct cqs_row {
	struct cqs_identity who;
	struct cqs_totals totals;
};

/* Outstanding requests that are alike. */
struct cqs_group {
	u64 count;
	u64 age_ns; /* of the oldest */
	u32 chain;
	u8 opcode;
	bool signalled;
	bool idle; /* no completion is due: a receive, or unsignalled with nothing behind it */
};

/* Past this many, further groups of a QP go without their chain. */
#define CQS_GROUPS_WITH_CHAIN 96

struct cqs_pending {
	struct cqs_identity who;
	struct cqs_connection connection;
	bool no_receives;
	unsigned int nr_groups;
	struct cqs_group groups[CQS_GROUPS_WITH_CHAIN + 3 * CQS_NR_OPCODES];
};

int cqs_watch_init(void);
void cqs_watch_exit(void);

void cqs_wish_init(struct cqs_wish *wish);
int cqs_watch_start(struct cqs_wish *wish, const struct cqs_wish *more);
int cqs_watch_stop(struct cqs_wish *wish);
void cqs_watch_reset(void);

int cqs_watch_each_device(int (*visit)(void *context, const char *name, bool watched),
			  void *context);

/* Each fills in the first item at or after *@cursor, and moves the cursor to it. */
bool cqs_watch_account(unsigned long *cursor, struct cqs_row *row);
bool cqs_watch_qp(unsigned long *cursor, struct cqs_row *row);
bool cqs_watch_pending(unsigned long *cursor, u64 min_age_ns, struct cqs_pending *pending);

void cqs_watch_totals(struct cqs_totals *totals);
bool cqs_watch_identify(u32 number, struct cqs_identity *who);
u64 cqs_watch_missed(void);
u64 cqs_watch_strays(void);

#endif
