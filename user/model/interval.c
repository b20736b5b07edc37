// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/interval.h"

const struct cqs_type cqs_interval_type =
	CQS_TYPE(cqs_interval, CQS_INLINE(cqs_interval, traffic, 0, cqs_traffic),
		 CQS_VALUE(cqs_interval, seconds, "seconds", 0));

/*
 * An account is known by its device's name, which can change, and then it may merge with another.
 * So each earlier account gets an heir: the one of today that holds its counts.
 */
struct succession {
	struct cqs_pool *pool;
	const struct cqs_queues *accounts; /* today's */
	struct cqs_counters *inherited; /* by each of them */
	const struct cqs_queue **heirs; /* of each earlier account */
};

static void note_account(const struct cqs_queue *queue, size_t account, void *context)
{
	struct succession *succession = context;

	*cqs_queue_slot(succession->pool, &queue->id) = &succession->accounts->at[account];
}

static void follow_queue(const struct cqs_queue *queue, size_t account, void *context)
{
	struct succession *succession = context;

	if (!succession->heirs[account])
		succession->heirs[account] = *cqs_queue_slot(succession->pool, &queue->id);
}

/* Fails if @heir has not counted enough to hold @earlier too. */
static bool bequeath(struct succession *succession, const struct cqs_queue *earlier,
		     const struct cqs_queue *heir)
{
	struct cqs_counters *inherited = &succession->inherited[heir - succession->accounts->at];
	struct cqs_counters sum = *inherited;

	cqs_counters_add(succession->pool, &sum, &earlier->counters);
	if (cqs_counters_have_fallen(&heir->counters, &sum))
		return false;
	*inherited = sum;
	return true;
}

/* An account that has no earlier counts yet is the likelier one. */
static void find_heir(struct succession *succession, const struct cqs_queue *earlier)
{
	for (int may_merge = 0; may_merge <= 1; may_merge++) {
		for (size_t i = 0; i < succession->accounts->nr; i++) {
			const struct cqs_queue *heir = &succession->accounts->at[i];

			if (!strcmp(heir->id.owner, earlier->id.owner) &&
			    (may_merge || !succession->inherited[i].posted.nr) &&
			    bequeath(succession, earlier, heir))
				return;
		}
	}
}

static void settle(struct succession *succession, const struct cqs_traffic *now,
		   const struct cqs_traffic *before)
{
	const struct cqs_queue **heirs = succession->heirs;

	cqs_traffic_each_queue(now, note_account, succession);
	cqs_traffic_each_queue(before, follow_queue, succession);
	for (size_t i = 0; i < now->accounts.nr; i++) {
		*cqs_queue_slot(succession->pool, &now->accounts.at[i].id) = &now->accounts.at[i];
		succession->inherited[i] = cqs_counters_zero();
	}
	for (size_t i = 0; i < before->accounts.nr; i++) {
		const struct cqs_queue *earlier = &before->accounts.at[i];

		heirs[i] = heirs[i] ?: *cqs_queue_slot(succession->pool, &earlier->id);
		if (heirs[i] && !bequeath(succession, earlier, heirs[i]))
			heirs[i] = NULL;
	}
	for (size_t i = 0; i < before->accounts.nr; i++) {
		if (!heirs[i])
			find_heir(succession, &before->accounts.at[i]);
	}
}

static void add_row(struct cqs_pool *pool, struct cqs_queues *rows, const struct cqs_queue *now,
		    const struct cqs_counters *before)
{
	*cqs_list_add(pool, rows) = (struct cqs_queue){
		.id = now->id,
		.counters = cqs_counters_since(pool, &now->counters, before),
	};
}

static struct cqs_queues accounts_since(struct cqs_pool *pool, const struct cqs_traffic *now,
					const struct cqs_traffic *before)
{
	struct cqs_pool *scratch = cqs_pool_new();
	struct succession succession = {
		scratch,
		&now->accounts,
		cqs_pool_alloc(scratch, now->accounts.nr * sizeof(struct cqs_counters)),
		cqs_pool_alloc(scratch, before->accounts.nr * sizeof(struct cqs_queue *)),
	};
	struct cqs_queues rows = {};

	settle(&succession, now, before);
	for (size_t i = 0; i < now->accounts.nr; i++)
		add_row(pool, &rows, &now->accounts.at[i], &succession.inherited[i]);
	cqs_pool_free(scratch);
	return rows;
}

static struct cqs_queues queues_since(struct cqs_pool *pool, const struct cqs_queues *now,
				      const struct cqs_queues *before)
{
	struct cqs_pool *index = cqs_pool_new();
	struct cqs_queues rows = {};

	cqs_list_for_each(row, before)
		*cqs_queue_slot(index, &row->id) = &row->counters;
	cqs_list_for_each(row, now)
		add_row(pool, &rows, row, *cqs_queue_slot(index, &row->id));
	cqs_pool_free(index);
	return rows;
}

static void add_latency(const struct cqs_queue *queue, size_t account, void *context)
{
	struct cqs_latency *latency = (struct cqs_latency *)context + account;

	latency->count += queue->counters.latency.count;
	latency->max = MAX(latency->max, queue->counters.latency.max);
}

/* A maximum is exact only if it is a record, which a queue's can be while its account's is not. */
static void sharpen_maxima(struct cqs_pool *pool, struct cqs_traffic *traffic)
{
	struct cqs_latency *of_queues =
		cqs_pool_alloc(pool, traffic->accounts.nr * sizeof(*of_queues));

	cqs_traffic_each_queue(traffic, add_latency, of_queues);
	for (size_t i = 0; i < traffic->accounts.nr; i++) {
		struct cqs_counters *counters = &traffic->accounts.at[i].counters;

		if (of_queues[i].count == counters->latency.count ||
		    of_queues[i].max > counters->latency.max)
			counters->histogram.max = of_queues[i].max;
		counters->latency = cqs_histogram_latency(&counters->histogram);
	}
}

bool cqs_stat_was_reset(const struct cqs_stat *now, const struct cqs_stat *before)
{
	return now->status.resets.value != before->status.resets.value;
}

struct cqs_traffic cqs_stat_since(struct cqs_pool *pool, const struct cqs_stat *now,
				  const struct cqs_stat *before)
{
	static const struct cqs_traffic nothing;
	const struct cqs_traffic *old = cqs_stat_was_reset(now, before) ? &nothing :
									  &before->traffic;
	struct cqs_traffic since = {
		.accounts = accounts_since(pool, &now->traffic, old),
		.qps = queues_since(pool, &now->traffic.qps, &old->qps),
		.srqs = queues_since(pool, &now->traffic.srqs, &old->srqs),
	};

	sharpen_maxima(pool, &since);
	cqs_traffic_add_up(pool, &since);
	return since;
}

struct cqs_counts cqs_user_qps_since(struct cqs_pool *pool, const struct cqs_stat *now,
				     const struct cqs_stat *before)
{
	struct cqs_counts since = { cqs_pool_alloc(pool, 0) };

	if (cqs_stat_was_reset(now, before) || !now->status.user_qps_seen.at)
		return now->status.user_qps_seen;
	cqs_list_for_each(seen, &now->status.user_qps_seen) {
		u64 earlier = cqs_counts_get(&before->status.user_qps_seen, seen->name);
		u64 count = seen->count - MIN(earlier, seen->count);

		cqs_list_for_each(qp, &before->user_qps)
			count += !strcmp(qp->id.owner, seen->name);
		if (count)
			*cqs_list_add(pool, &since) = (struct cqs_count){ seen->name, count };
	}
	return since;
}
