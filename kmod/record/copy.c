// SPDX-License-Identifier: GPL-2.0
#include "record/copy.h"

/* What is copied in one hold of the lock that posts take: 5 KiB. */
#define SLOTS_AT_ONCE 64U

/*
 * Fills the room that @copy has, and lowers its nr_slots to what was needed. The ledger must not be
 * opened or closed meanwhile. A request that is outstanding throughout is in the copy.
 */
void cqs_copy_take(struct cqs_copy *copy, struct cqs_ledger *ledger)
{
	const size_t after_lock = offsetof(struct cqs_ledger, open);
	unsigned long flags;

	/* Other CPUs write to a lock while they wait for it. */
	cqs_lock(&ledger->lock, flags);
	memcpy((u8 *)&copy->ledger + after_lock, (u8 *)ledger + after_lock,
	       sizeof(*ledger) - after_lock);
	cqs_unlock(&ledger->lock, flags);

	copy->nr_slots = copy->ledger.nr_outstanding ? min(copy->nr_slots, copy->ledger.nr_slots) :
						       0;
	for (u32 at = 0; at < copy->nr_slots; at += SLOTS_AT_ONCE) {
		u32 nr = min(copy->nr_slots - at, SLOTS_AT_ONCE);

		cqs_lock(&ledger->lock, flags);
		memcpy(&copy->slots[at], &cqs_ledger_slots(ledger)[at], nr * sizeof(*copy->slots));
		cqs_unlock(&ledger->lock, flags);
	}
}

static int by_number(const void *a, const void *b)
{
	const struct cqs_ledger_slot *left = a, *right = b;

	return (left->request.number > right->request.number) -
	       (left->request.number < right->request.number);
}

void cqs_copy_check(struct cqs_copy *copy)
{
	copy->nr_outstanding = 0;
	copy->nr_damaged = 0;
	for (u32 i = 0; i < copy->nr_slots; i++) {
		const struct cqs_request *request = &copy->slots[i].request;

		/* Those that were posted after the copy began are left out. */
		if (request->outcome != CQS_PENDING ||
		    request->number < copy->ledger.followed_from ||
		    request->number >= copy->ledger.next_number)
			continue;
		if (request->opcode >= CQS_NR_OPCODES || request->signalled > 1)
			copy->nr_damaged++;
		else
			copy->slots[copy->nr_outstanding++] = copy->slots[i];
	}
	if (copy->nr_outstanding)
		cqs_sort(copy->slots, copy->nr_outstanding, sizeof(*copy->slots), by_number);
}
