// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/slab.h>

#include "callchain/tally.h"

int cqs_tally_init(struct cqs_tally *tally, u32 capacity)
{
	size_t size = (capacity + 1) * sizeof(u64);
	int cpu;

	tally->counts = alloc_percpu(u64 *);
	tally->at_reset = kvzalloc(size, GFP_KERNEL);
	if (!tally->counts || !tally->at_reset)
		goto err;
	for_each_possible_cpu(cpu) {
		u64 *counts = kvzalloc_node(size, GFP_KERNEL, cpu_to_node(cpu));

		if (!counts)
			goto err;
		*per_cpu_ptr(tally->counts, cpu) = counts;
	}
	tally->nr = capacity + 1;
	return 0;

err:
	cqs_tally_destroy(tally);
	return -ENOMEM;
}

/* Leaves an empty tally, which reads as zeros. */
void cqs_tally_destroy(struct cqs_tally *tally)
{
	int cpu;

	if (tally->counts) {
		for_each_possible_cpu(cpu)
			kvfree(*per_cpu_ptr(tally->counts, cpu));
	}
	free_percpu(tally->counts);
	kvfree(tally->at_reset);
	*tally = (struct cqs_tally){};
}

u64 cqs_tally_read(const struct cqs_tally *tally, u32 id)
{
	u64 sum = 0;
	int cpu;

	if (id >= tally->nr)
		return 0;
	for_each_possible_cpu(cpu)
		sum += READ_ONCE((*per_cpu_ptr(tally->counts, cpu))[id]);
	return sum - tally->at_reset[id];
}

void cqs_tally_reset(struct cqs_tally *tally)
{
	for (u32 id = 0; id < tally->nr; id++) {
		tally->at_reset[id] += cqs_tally_read(tally, id);
		cond_resched();
	}
}
