// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel_stat.h>
#include <linux/tick.h>

#include "iser/cputime.h"

/* As /proc/stat has it: exact where idle CPUs stop their tick, and else counted in ticks. */
static u64 idle_ns(int cpu)
{
	const u64 *ticked = kcpustat_cpu(cpu).cpustat;
	u64 idle_us = get_cpu_idle_time_us(cpu, NULL);

	if (idle_us == U64_MAX)
		return ticked[CPUTIME_IDLE] + ticked[CPUTIME_IOWAIT];
	return (idle_us + get_cpu_iowait_time_us(cpu, NULL)) * NSEC_PER_USEC;
}

struct cqs_cputime cqs_cputime_now(void)
{
	struct cqs_cputime time = {};
	int cpu;

	for_each_online_cpu(cpu) {
		time.busy_ns += ktime_get_ns() - idle_ns(cpu);
		time.cpus++;
	}
	return time;
}

u64 cqs_cputime_since(struct cqs_cputime start)
{
	struct cqs_cputime now = cqs_cputime_now();

	return now.cpus == start.cpus ? max_t(s64, now.busy_ns - start.busy_ns, 0) : 0;
}
