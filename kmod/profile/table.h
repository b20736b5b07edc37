/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_PROFILE_TABLE_H
#define CQS_PROFILE_TABLE_H

#include <linux/notifier.h>

#include "callchain/names.h"
#include "profile/types.h"

/* What one row counts. It is compared as words, so it has no holes and its names are padded. */
struct cqs_profile_key {
	struct cqs_task_chain task;
	struct cqs_task_chain waker;
	unsigned long outcome;
};

struct cqs_profile_sums {
	atomic64_t count;
	atomic64_t time_ns;
};

/* What one profile has counted. It shares no room with the recorder, or with another profile. */
struct cqs_profile_table {
	struct cqs_store chains;
	struct cqs_store keys;
	struct cqs_profile_sums *sums; /* by the key's id; those of CQS_NO_CHAIN are the drops */
	struct mutex retired_lock; /* protects the next, and keeps live chains' code loaded */
	struct cqs_named_chain **retired; /* by id: of code that has gone; may be an ERR_PTR */
	struct pid *only_pid;
	char only_comm[TASK_COMM_LEN];
	struct notifier_block modules;
};

size_t cqs_profile_table_size(u32 capacity);
int cqs_profile_table_init(struct cqs_profile_table *table,
			   const struct cqs_profile_params *params);
void cqs_profile_table_destroy(struct cqs_profile_table *table);
bool cqs_profile_table_row(const struct cqs_profile_table *table, unsigned long *index,
			   struct cqs_profile_row *row);
struct cqs_named_chain *cqs_profile_table_chain(struct cqs_profile_table *table, u32 id);

/* These work in any context, NMI included. */
bool cqs_profile_table_wants(const struct cqs_profile_table *table, struct task_struct *task);
void cqs_profile_table_intern(struct cqs_profile_table *table, struct cqs_task_chain *where,
			      const char *comm, const struct cqs_callchain_entry *entry);
void cqs_profile_table_count(struct cqs_profile_table *table, struct cqs_profile_key *key,
			     u64 time_ns);
void cqs_profile_table_drop(struct cqs_profile_table *table, u64 time_ns);

#endif
