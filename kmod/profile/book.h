/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_BOOK_H
#define CQS_BOOK_H

#include <linux/notifier.h>

#include "profile/profile.h"

/* A task, at a chain of the book. */
struct cqs_mark {
	char comm[TASK_COMM_LEN];
	u32 chain;
};

/* What one row counts. It is compared as words, so it has no holes and its names are padded. */
struct cqs_book_key {
	struct cqs_mark task;
	struct cqs_mark waker;
	unsigned long outcome;
};

struct cqs_book_sums {
	atomic64_t count;
	atomic64_t time_ns;
};

/* What one profile has counted. It shares no room with the recorder, or with another profile. */
struct cqs_book {
	struct cqs_store chains;
	struct cqs_store keys;
	struct cqs_book_sums *sums; /* by the key's id; those of CQS_NO_CHAIN are the drops */
	struct pid *only_pid;
	char only_comm[TASK_COMM_LEN];
	struct notifier_block modules;
};

int cqs_book_init(struct cqs_book *book, const struct cqs_profile_params *params);
void cqs_book_destroy(struct cqs_book *book);
bool cqs_book_row(const struct cqs_book *book, unsigned long *index, struct cqs_profile_row *row);

/* These work in any context, NMI included. */
bool cqs_book_wants(const struct cqs_book *book, struct task_struct *task);
void cqs_book_mark(struct cqs_book *book, struct cqs_mark *mark, const char *comm,
		   const struct cqs_callchain_entry *entry);
void cqs_book_count(struct cqs_book *book, struct cqs_book_key *key, u64 time_ns);
void cqs_book_drop(struct cqs_book *book, u64 time_ns);

#endif
