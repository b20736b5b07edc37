// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "callchain/tally.h"

DEFINE_PER_CPU(local64_t *, cqs_tally);

static bool is_ready;

/* Does nothing the second time. */
int cqs_tally_init(u32 capacity)
{
	size_t size = L1_CACHE_ALIGN((capacity + 1) * sizeof(local64_t));
	int cpu;

	if (is_ready)
		return 0;
	for_each_possible_cpu(cpu) {
		per_cpu(cqs_tally, cpu) = kvzalloc_node(size, GFP_KERNEL, cpu_to_node(cpu));
		if (!per_cpu(cqs_tally, cpu)) {
			cqs_tally_exit();
			return -ENOMEM;
		}
	}
	is_ready = true;
	return 0;
}

void cqs_tally_exit(void)
{
	int cpu;

	is_ready = false;
	for_each_possible_cpu(cpu) {
		kvfree(per_cpu(cqs_tally, cpu));
		per_cpu(cqs_tally, cpu) = NULL;
	}
}

u64 cqs_tally_read(u32 slot)
{
	u64 sum = 0;
	int cpu;

	if (!is_ready)
		return 0;
	for_each_possible_cpu(cpu)
		sum += local64_read(per_cpu(cqs_tally, cpu) + slot);
	return sum;
}
