// SPDX-License-Identifier: GPL-2.0
/* What the handlers count for themselves, watched or not. */
#include <linux/mutex.h>

#include "callchain/capture.h"
#include "iser/stats.h"

DEFINE_PER_CPU(struct cqs_side_stats[CQS_NR_SIDES], cqs_iser_stats);

const char *const cqs_side_names[CQS_NR_SIDES] = { "initiator", "target" };

const char *const cqs_branch_names[CQS_NR_BRANCHES] = {
#define X(name, key, severity) key,
	CQS_BRANCHES(X)
#undef X
};

static DEFINE_MUTEX(reset_lock);
static struct cqs_side_stats at_reset[CQS_NR_SIDES];

/* Any context. */
void cqs_iser_count_error(enum cqs_side side, enum cqs_branch branch, struct cqs_origin origin)
{
	u32 tag = CQS_TAG(CQS_SOURCE_ERROR, branch * CQS_NR_SIDES + side);

	this_cpu_inc(cqs_iser_stats[side].errors[branch]);
	cqs_capture_counted(origin, tag);
}

/* The error branch that the chains whose tag has @number led to. */
void cqs_iser_identify(u32 number, const char **side, const char **branch)
{
	*side = cqs_side_names[number % CQS_NR_SIDES];
	*branch = cqs_branch_names[number / CQS_NR_SIDES];
}

static void add_up_since(enum cqs_side side, struct cqs_side_stats *sum,
			 const struct cqs_side_stats *since)
{
	int cpu;

	sum->commands = -since->commands;
	sum->completions = -since->completions;
	for (unsigned int i = 0; i < CQS_NR_BRANCHES; i++)
		sum->errors[i] = -since->errors[i];
	for_each_possible_cpu(cpu) {
		const struct cqs_side_stats *one = per_cpu_ptr(&cqs_iser_stats[side], cpu);

		sum->commands += READ_ONCE(one->commands);
		sum->completions += READ_ONCE(one->completions);
		for (unsigned int i = 0; i < CQS_NR_BRANCHES; i++)
			sum->errors[i] += READ_ONCE(one->errors[i]);
	}
}

void cqs_iser_read(enum cqs_side side, struct cqs_side_stats *stats)
{
	mutex_lock(&reset_lock);
	add_up_since(side, stats, &at_reset[side]);
	mutex_unlock(&reset_lock);
}

void cqs_iser_reset(void)
{
	static const struct cqs_side_stats zero;

	mutex_lock(&reset_lock);
	for (enum cqs_side side = 0; side < CQS_NR_SIDES; side++)
		add_up_since(side, &at_reset[side], &zero);
	mutex_unlock(&reset_lock);
}
