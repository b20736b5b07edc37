/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A reader's own copy of a ledger. One in the writer's process makes it with cqs_copy_take(). One
 * in another process copies the bytes, and takes no lock, since the writer may have died with it.
 * Both then call cqs_copy_check(), which follows no link and trusts no count.
 */
#ifndef CQS_COPY_H
#define CQS_COPY_H

#include "record/ledger.h"

struct cqs_copy {
	struct cqs_ledger ledger;
	struct cqs_ledger_slot *slots; /* the reader's memory */
	u32 nr_slots;

	/* Set by the check */
	u32 nr_outstanding; /* these come first in the slots, oldest first */
	u32 nr_damaged;
};

void cqs_copy_take(struct cqs_copy *copy, struct cqs_ledger *ledger);
void cqs_copy_check(struct cqs_copy *copy);

#endif
