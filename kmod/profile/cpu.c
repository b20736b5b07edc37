// SPDX-License-Identifier: GPL-2.0
/* Samples the kernel's stack on every CPU, those that come online later included. */
#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>
#include <linux/stacktrace.h>

#include "callchain/walk.h"
#include "compat.h"
#include "profile/cpu.h"

/* More than the frames between the interrupted code and the handler. */
#define HANDLER_FRAMES 32

struct cqs_sampled_cpu {
	struct perf_event *event;
	u64 user_samples;
	u64 idle_samples;
	bool by_pmu;
	bool by_timer;
	bool missed;
};

#if defined(CONFIG_PERF_EVENTS) && defined(CONFIG_STACKTRACE)
/* No walker that starts at a pt_regs is exported everywhere, so walk from here and skip to it. */
static void capture_interrupted(struct cqs_profile_table *table, struct cqs_task_chain *where,
				struct pt_regs *regs)
{
	unsigned long ip[HANDLER_FRAMES + CQS_MAX_DEPTH], interrupted = instruction_pointer(regs);
	struct cqs_callchain_entry entry = { .ip = ip, .max = CQS_MAX_DEPTH };
	unsigned int nr = stack_trace_save(ip, ARRAY_SIZE(ip), 0), i = 0;

	while (i < nr && ip[i] != interrupted)
		i++;
	nr = i + filter_irq_stacks(ip + i, nr - i);
	entry.truncated = i == nr || nr == ARRAY_SIZE(ip);

	/* Frames are return addresses, and are named by the byte before them. */
	cqs_callchain_store(&entry, interrupted + 1);
	while (++i < nr && cqs_callchain_store(&entry, ip[i]))
		;
	cqs_profile_table_intern(table, where, current->comm, &entry);
}

/* Interrupts that land on an idle CPU are work. The sample's own is one level of hardirq. */
static bool was_idle(void)
{
	return is_idle_task(current) && !in_serving_softirq() && hardirq_count() <= HARDIRQ_OFFSET;
}

/* Runs in NMI or in a hard interrupt, and never within itself. */
static void take_sample(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct cqs_sampler *sampler = event->overflow_handler_context;
	struct cqs_profile_key key = {};

	if (!cqs_profile_table_wants(sampler->table, current))
		return;
	if (user_mode(regs)) {
		this_cpu_inc(sampler->cpus->user_samples);
	} else if (was_idle()) {
		this_cpu_inc(sampler->cpus->idle_samples);
	} else {
		capture_interrupted(sampler->table, &key.task, regs);
		cqs_profile_table_count(sampler->table, &key, 0);
	}
}

static struct perf_event *open_event(struct cqs_sampler *sampler, unsigned int cpu, u32 type,
				     u64 config)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.sample_freq = sampler->frequency,
		.freq = true,
		.pinned = true,
	};
	struct perf_event *event;

	event = perf_event_create_kernel_counter(&attr, cpu, NULL, take_sample, sampler);
	if (IS_ERR(event))
		return NULL;
	/* Others hold all the counters. */
	if (READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR) {
		perf_event_release_kernel(event);
		return NULL;
	}
	return event;
}

/* Never fails: that would keep the CPU offline. */
static int start_on_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct cqs_sampler *sampler = container_of(node, struct cqs_sampler, hotplug);
	struct cqs_sampled_cpu *one = per_cpu_ptr(sampler->cpus, cpu);

	one->event = open_event(sampler, cpu, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	one->by_pmu = one->event;
	if (!one->by_pmu)
		one->event = open_event(sampler, cpu, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	one->by_timer = one->event && !one->by_pmu;
	one->missed = !one->event;
	return 0;
}

static int stop_on_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct cqs_sampler *sampler = container_of(node, struct cqs_sampler, hotplug);
	struct cqs_sampled_cpu *one = per_cpu_ptr(sampler->cpus, cpu);

	if (one->event)
		perf_event_release_kernel(one->event);
	one->event = NULL;
	return 0;
}

int cqs_sampler_start(struct cqs_sampler *sampler, struct cqs_profile_table *table, u32 frequency)
{
	int err;

	sampler->table = table;
	sampler->frequency = frequency;
	sampler->cpus = alloc_percpu(struct cqs_sampled_cpu);
	if (!sampler->cpus)
		return -ENOMEM;
	err = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "cqscope/profile:online", start_on_cpu,
				      stop_on_cpu);
	if (err < 0)
		goto err_cpus;
	sampler->hotplug_state = err;
	err = cpuhp_state_add_instance(sampler->hotplug_state, &sampler->hotplug);
	if (err)
		goto err_state;
	return 0;

err_state:
	cpuhp_remove_multi_state(sampler->hotplug_state);
err_cpus:
	free_percpu(sampler->cpus);
	return err;
}
#else
int cqs_sampler_start(struct cqs_sampler *sampler, struct cqs_profile_table *table, u32 frequency)
{
	return -EOPNOTSUPP;
}
#endif

void cqs_sampler_stop(struct cqs_sampler *sampler)
{
	cpuhp_state_remove_instance(sampler->hotplug_state, &sampler->hotplug);
	cpuhp_remove_multi_state(sampler->hotplug_state);
}

void cqs_sampler_read(const struct cqs_sampler *sampler, struct cqs_profile_status *status)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct cqs_sampled_cpu *one = per_cpu_ptr(sampler->cpus, cpu);

		status->user_samples += READ_ONCE(one->user_samples);
		status->idle_samples += READ_ONCE(one->idle_samples);
		status->cpus += one->by_pmu || one->by_timer;
		status->pmu_cpus += one->by_pmu;
		status->missed_cpus += one->missed;
	}
}

void cqs_sampler_destroy(struct cqs_sampler *sampler)
{
	free_percpu(sampler->cpus);
}
