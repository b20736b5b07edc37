/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_ARCHIVE_H
#define CQS_ARCHIVE_H

#include <linux/rbtree.h>

#include "callchain/names.h"

/* Orders ids by slot first, as the store does. So both can be listed together. */
static inline u32 cqs_chain_rank(u32 id)
{
	return ror32(id, CQS_SLOT_BITS);
}

struct cqs_archived_chain {
	struct rb_node in_order;
	struct list_head node; /* in the archive's list, unless it is held */
	struct cqs_named_chain *chain;
	u64 count;
	u32 id;
	u32 holds;
};

/* The chains that have left the store: all that are held, and the newest of the others. */
struct cqs_archive {
	struct mutex *lock; /* its owner's, which protects the rest */
	struct rb_root chains; /* by rank */
	struct list_head unheld; /* oldest first */
	u32 max_unheld;
	u32 nr_unheld;
	u32 nr;
	u64 forgotten; /* chains whose count was given up */
};

void cqs_archive_init(struct cqs_archive *archive, struct mutex *lock, u32 max_unheld);
void cqs_archive_destroy(struct cqs_archive *archive);
void cqs_archive_add(struct cqs_archive *archive, u32 id, const struct cqs_chain *chain, u64 count,
		     u32 holds);
struct cqs_archived_chain *cqs_archive_find(struct cqs_archive *archive, u32 id);
struct cqs_archived_chain *cqs_archive_from(struct cqs_archive *archive, unsigned long rank);
void cqs_archive_hold(struct cqs_archive *archive, u32 id);
void cqs_archive_release(struct cqs_archive *archive, u32 id);

#endif
