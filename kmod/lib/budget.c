// SPDX-License-Identifier: GPL-2.0
#include <linux/list_sort.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include "lib/budget.h"

#define MAX_NAMED_HOLDERS 4

static unsigned int memory_budget_mb;
module_param(memory_budget_mb, uint, 0644);
MODULE_PARM_DESC(memory_budget_mb, "MiB for all jobs together (default: half of the free memory)");

static DEFINE_MUTEX(lock); /* protects the next three, and every reservation */
static LIST_HEAD(holders);
static u64 held;
static u64 budget;

/*
 * By default, half of what would be available without the jobs. Nobody knows how much of what is
 * held has been allocated yet, so that lies between two bounds. The budget was exact when nothing
 * was held, and moves only as far as the bounds force it to.
 */
static void update_budget(void)
{
	u64 available = (u64)si_mem_available() << PAGE_SHIFT;
	u64 chosen = (u64)READ_ONCE(memory_budget_mb) * SZ_1M;

	lockdep_assert_held(&lock);
	if (chosen)
		budget = clamp(budget, min(chosen, available), min(chosen, available + held));
	else
		budget = clamp(budget, available / 2, (available + held) / 2);
}

static u64 in_mib(u64 bytes)
{
	return DIV_ROUND_UP_ULL(bytes, SZ_1M);
}

static int holds_less(void *unused, const struct list_head *a, const struct list_head *b)
{
	return list_entry(a, struct cqs_reservation, node)->bytes <
	       list_entry(b, struct cqs_reservation, node)->bytes;
}

static void explain(const struct cqs_reservation *asker, u64 bytes, char *why)
{
	u64 unnamed = held - asker->bytes;
	const struct cqs_reservation *holder;
	unsigned int named = 0;
	int len;

	lockdep_assert_held(&lock);
	len = scnprintf(why, CQS_REFUSAL_LEN,
			"%s needs at least %llu MiB, and the budget for all jobs is %llu MiB (%s)",
			asker->job, in_mib(asker->bytes + bytes), budget / SZ_1M,
			READ_ONCE(memory_budget_mb) ? "memory_budget_mb, or the free memory" :
						      "half of the free memory");
	list_sort(NULL, &holders, holds_less);
	list_for_each_entry(holder, &holders, node) {
		if (holder == asker || named == MAX_NAMED_HOLDERS)
			continue;
		len += scnprintf(why + len, CQS_REFUSAL_LEN - len, "%s %s (pid %d) holds %llu MiB",
				 named++ ? "," : ";", holder->job, holder->pid,
				 in_mib(holder->bytes));
		unnamed -= holder->bytes;
	}
	if (unnamed)
		scnprintf(why + len, CQS_REFUSAL_LEN - len, ", others %llu MiB", in_mib(unnamed));
}

void cqs_reservation_init(struct cqs_reservation *reservation, const char *job)
{
	*reservation = (struct cqs_reservation){ .job = job, .pid = task_tgid_nr(current) };
	INIT_LIST_HEAD(&reservation->node);
}

int cqs_budget_reserve(struct cqs_reservation *reservation, u64 bytes, char why[CQS_REFUSAL_LEN])
{
	int err = 0;

	mutex_lock(&lock);
	update_budget();
	if (bytes > budget - min(held, budget)) {
		explain(reservation, bytes, why);
		err = -ENOMEM;
	} else if (bytes) {
		held += bytes;
		reservation->bytes += bytes;
		list_move_tail(&reservation->node, &holders);
	}
	mutex_unlock(&lock);
	return err;
}

void cqs_budget_release(struct cqs_reservation *reservation, u64 bytes)
{
	mutex_lock(&lock);
	held -= bytes;
	reservation->bytes -= bytes;
	if (!reservation->bytes)
		list_del_init(&reservation->node);
	mutex_unlock(&lock);
}

/* When nobody else reserves for the job any more. */
void cqs_budget_release_all(struct cqs_reservation *reservation)
{
	cqs_budget_release(reservation, reservation->bytes);
}
