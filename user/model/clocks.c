// SPDX-License-Identifier: GPL-2.0
#include "model/clocks.h"

/* Two quartz clocks that nothing corrects part by up to one in this many. */
#define DRIFT_DIVISOR 10000

/* How far @to's clock is ahead of that of the machine whose list this is in. */
struct link {
	struct cqs_machine *to;
	s64 ahead_ns;
	u64 doubt_ns;
};

struct neighbours {
	CQS_LIST_OF(struct link) links;
	bool is_reached;
};

static struct neighbours *neighbours_of(struct cqs_pool *pool, const struct cqs_machine *machine)
{
	void **slot = cqs_pool_slot(pool, machine, NULL, 0);

	*slot = *slot ?: cqs_pool_alloc(pool, sizeof(struct neighbours));
	return *slot;
}

static int by_doubt(const void *left, const void *right)
{
	const struct link *a = left, *b = right;

	return cqs_compare_numbers(a->doubt_ns, b->doubt_ns);
}

/* Breadth first, so that doubts add up over the fewest hops, each by its best sighting. */
static void spread(struct cqs_pool *pool, struct cqs_machine *base)
{
	CQS_LIST_OF(struct cqs_machine *) queue = {};

	neighbours_of(pool, base)->is_reached = true;
	*cqs_list_add(pool, &queue) = base;
	for (size_t i = 0; i < queue.nr; i++) {
		const struct cqs_machine *from = queue.at[i];
		struct neighbours *around = neighbours_of(pool, from);

		cqs_list_sort(&around->links, by_doubt);
		cqs_list_for_each(link, &around->links) {
			if (neighbours_of(pool, link->to)->is_reached)
				continue;
			neighbours_of(pool, link->to)->is_reached = true;
			link->to->base = base;
			link->to->ahead_ns = from->ahead_ns + link->ahead_ns;
			link->to->doubt_ns = from->doubt_ns + link->doubt_ns;
			*cqs_list_add(pool, &queue) = link->to;
		}
	}
}

void cqs_clocks_align(struct cqs_pool *pool, const struct cqs_sightings *sightings)
{
	cqs_list_for_each(each, sightings) {
		u64 age_ns = each->own->now_ns - MIN(each->own->now_ns, each->own_ns);
		u64 doubt_ns = each->doubt_ns + age_ns / DRIFT_DIVISOR;
		s64 ahead_ns = (s64)(each->other_ns - each->own_ns);

		*cqs_list_add(pool, &neighbours_of(pool, each->own)->links) =
			(struct link){ each->other, ahead_ns, doubt_ns };
		*cqs_list_add(pool, &neighbours_of(pool, each->other)->links) =
			(struct link){ each->own, -ahead_ns, doubt_ns };
	}
	cqs_list_for_each(each, sightings) {
		if (!neighbours_of(pool, each->own)->is_reached)
			spread(pool, each->own);
	}
}

bool cqs_surely_before(struct cqs_moment a, struct cqs_moment b)
{
	if (a.machine == b.machine)
		return a.ns < b.ns;
	return a.machine->base == b.machine->base &&
	       cqs_common_ns(a) + (s64)(a.machine->doubt_ns + b.machine->doubt_ns) <
		       cqs_common_ns(b);
}
