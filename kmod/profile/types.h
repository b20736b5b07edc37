/* SPDX-License-Identifier: GPL-2.0 */
/* What a profile is asked, and what it answers. */
#ifndef CQS_PROFILE_TYPES_H
#define CQS_PROFILE_TYPES_H

#include <linux/sched.h>

enum cqs_profile_kind {
	CQS_PROFILE_CPU,
	CQS_PROFILE_OFFWAKE,
	CQS_NR_PROFILE_KINDS,
};

/* How a task's time off the CPU ended. */
enum cqs_wait_outcome {
	CQS_WAIT_UNKNOWN, /* no waker was seen */
	CQS_WAIT_WOKEN,
	CQS_WAIT_PREEMPTED, /* it never slept, so nobody woke it */
	CQS_WAIT_ASLEEP, /* the profile ended first */
	CQS_NR_WAIT_OUTCOMES,
};

struct cqs_profile_params {
	enum cqs_profile_kind kind;
	u32 capacity;
	u32 frequency;
	pid_t pid; /* of a process or a thread, as the caller sees it; 0 for all */
	char comm[TASK_COMM_LEN]; /* empty for all */
};

struct cqs_profile_status {
	enum cqs_profile_kind kind;
	u64 duration_ns;
	u64 capacity;
	u64 dropped;
	u64 dropped_ns;
	u64 user_samples;
	u64 idle_samples;
	u32 cpus;
	u32 pmu_cpus;
	u32 missed_cpus;
};

/* A task, at a chain of its profile. */
struct cqs_task_chain {
	char comm[TASK_COMM_LEN];
	u32 chain;
};

struct cqs_profile;

struct cqs_profile_row {
	struct cqs_profile *profile;
	enum cqs_profile_kind kind;
	u32 id;
	u64 count;
	struct cqs_task_chain task;
	/* The rest is of offwake. Only a task that was woken has a waker. */
	u64 time_ns;
	enum cqs_wait_outcome outcome;
	struct cqs_task_chain waker;
};

#endif
