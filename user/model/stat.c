// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/stat.h"

static const struct cqs_type totals_type =
	CQS_TYPE(cqs_queue, CQS_INLINE(cqs_queue, counters, 0, cqs_counters),
		 CQS_VALUE(cqs_queue, in_flight, "in_flight", 0),
		 CQS_VALUE(cqs_queue, oldest_ns, "oldest_ns", 0),
		 CQS_VALUE(cqs_queue, oldest_command_ns, "oldest_command_ns", 0));

#define TOTALS                                                \
	{                                                     \
		.type = &totals_type, .form = CQS_FORM_INLINE \
	}

static const struct cqs_type owner_type =
	CQS_TYPE(cqs_queue, CQS_VALUE(cqs_queue, id.owner, "owner", 0), TOTALS);

const struct cqs_type cqs_queue_type = CQS_TYPE(
	cqs_queue, CQS_INLINE(cqs_queue, id, 0, cqs_queue_id),
	CQS_INLINE(cqs_queue, info, 0, cqs_qp_info), TOTALS,
	CQS_VALUE(cqs_queue, no_receives, "no_receives", 0, CQS_IF_TRUE),
	CQS_MAP(cqs_queue, incidents, "incidents", CQS_A_INCIDENTS, cqs_count, CQS_OPTIONAL),
	CQS_OBJECT(cqs_queue, retired, NULL, CQS_A_RETIRED, cqs_counters));

const struct cqs_type cqs_user_qp_type = CQS_TYPE(cqs_user_qp,
						  CQS_INLINE(cqs_user_qp, id, 0, cqs_queue_id),
						  CQS_INLINE(cqs_user_qp, info, 0, cqs_qp_info));

const struct cqs_type cqs_traffic_type = CQS_TYPE(
	cqs_traffic, CQS_FIELD(cqs_traffic, totals, "totals", 0, &totals_type, CQS_FORM_OBJECT),
	CQS_FIELD(cqs_traffic, owners, "owners", 0, &owner_type, CQS_FORM_LIST),
	CQS_LIST(cqs_traffic, accounts, "accounts", 0, cqs_queue),
	CQS_LIST(cqs_traffic, qps, "qps", 0, cqs_queue),
	CQS_LIST(cqs_traffic, srqs, "srqs", 0, cqs_queue));

const struct cqs_type cqs_device_type =
	CQS_TYPE(cqs_device, CQS_VALUE(cqs_device, name, "device", CQS_A_DEVICE),
		 CQS_VALUE(cqs_device, watched, "watched", CQS_A_WATCHED),
		 CQS_VALUE(cqs_device, driver, "driver", CQS_A_DRIVER, CQS_OPTIONAL));

static const struct cqs_type cqs_store_type =
	CQS_TYPE(cqs_store, CQS_VALUE(cqs_store, chains, "chains", CQS_A_CHAINS),
		 CQS_VALUE(cqs_store, capacity, "capacity", CQS_A_CAPACITY),
		 CQS_VALUE(cqs_store, dropped, "dropped", CQS_A_DROPPED),
		 CQS_VALUE(cqs_store, remembered, "remembered", CQS_A_REMEMBERED),
		 CQS_VALUE(cqs_store, walked, "walked", CQS_A_WALKED),
		 CQS_VALUE(cqs_store, verified, "verified", CQS_A_VERIFIED),
		 CQS_VALUE(cqs_store, disagreements, "disagreements", CQS_A_DISAGREEMENTS),
		 CQS_VALUE(cqs_store, archived, "archived", CQS_A_ARCHIVED),
		 CQS_VALUE(cqs_store, forgotten, "forgotten", CQS_A_FORGOTTEN));

static const struct cqs_type cqs_iser_side_type =
	CQS_TYPE(cqs_iser_side, CQS_VALUE(cqs_iser_side, commands, "commands", CQS_A_COMMANDS),
		 CQS_VALUE(cqs_iser_side, completions, "completions", CQS_A_COMPLETIONS),
		 CQS_MAP(cqs_iser_side, errors, "errors", CQS_A_ERRORS, cqs_count));

static const struct cqs_type cqs_iser_type = CQS_TYPE(
	cqs_iser, CQS_OBJECT(cqs_iser, initiator, "initiator", CQS_A_INITIATOR, cqs_iser_side),
	CQS_OBJECT(cqs_iser, target, "target", CQS_A_TARGET, cqs_iser_side));

const struct cqs_type cqs_status_devices_type =
	CQS_TYPE(cqs_status, CQS_LIST(cqs_status, devices, "devices", CQS_A_DEVICES, cqs_device));

const struct cqs_type cqs_status_type =
	CQS_TYPE(cqs_status, CQS_LIST(cqs_status, devices, "devices", CQS_A_DEVICES, cqs_device),
		 CQS_VALUE(cqs_status, version, "version", CQS_A_VERSION, CQS_OPTIONAL),
		 CQS_VALUE(cqs_status, missed, "missed", CQS_A_MISSED),
		 CQS_VALUE(cqs_status, strays, "strays", CQS_A_STRAYS),
		 CQS_VALUE(cqs_status, lost, "lost", CQS_A_LOST),
		 CQS_VALUE(cqs_status, last_incident, "last_incident", CQS_A_LAST_INCIDENT),
		 CQS_VALUE(cqs_status, resets, "resets", CQS_A_RESETS),
		 CQS_VALUE(cqs_status, errors_seen, "errors_seen", CQS_A_ERRORS_SEEN),
		 CQS_MAP(cqs_status, user_qps_seen, "user_qps_seen", CQS_A_USER_QPS, cqs_count,
			 CQS_OPTIONAL),
		 CQS_LIST(cqs_status, processes, "processes", 0, cqs_process, CQS_OPTIONAL),
		 CQS_OBJECT(cqs_status, store, "store", CQS_A_STORE, cqs_store),
		 CQS_OBJECT(cqs_status, iser, "iser", CQS_A_ISER, cqs_iser),
		 CQS_VALUE(cqs_status, sequence, NULL, CQS_A_SEQUENCE));

const struct cqs_type cqs_stat_type =
	CQS_TYPE(cqs_stat, CQS_INLINE(cqs_stat, traffic, 0, cqs_traffic),
		 CQS_INLINE(cqs_stat, status, 0, cqs_status),
		 CQS_LIST(cqs_stat, user_qps, "user_qps", 0, cqs_user_qp, CQS_OPTIONAL),
		 CQS_LIST(cqs_stat, cqs, "cqs", 0, cqs_cq, CQS_OPTIONAL),
		 CQS_OBJECT(cqs_stat, regions, "regions", 0, cqs_region_totals, CQS_OPTIONAL));

static void move_names(struct cqs_pool *pool, const struct cqs_counts *counts)
{
	cqs_list_for_each(count, counts)
		count->name = cqs_pool_text(pool, count->name);
}

void cqs_account_move(struct cqs_pool *pool, struct cqs_queue *account)
{
	struct cqs_queue moved = { { cqs_pool_text(pool, account->id.device),
				     cqs_pool_text(pool, account->id.owner) },
				   .counters = cqs_counters_zero() };

	cqs_counters_add(pool, &moved.counters, &account->counters);
	move_names(pool, &moved.counters.posted);
	move_names(pool, &moved.counters.bytes);
	*account = moved;
}

static int by_owner(const void *left, const void *right)
{
	const struct cqs_queue *a = left, *b = right;

	return strcmp(a->id.owner, b->id.owner);
}

void cqs_traffic_add_up(struct cqs_pool *pool, struct cqs_traffic *traffic)
{
	struct cqs_queue *owner = NULL;

	traffic->totals = (struct cqs_queue){ .counters = cqs_counters_zero() };
	traffic->owners = (struct cqs_queues){};
	cqs_list_sort(&traffic->accounts, by_owner);
	cqs_list_for_each(account, &traffic->accounts) {
		if (!owner || by_owner(owner, account)) {
			owner = cqs_list_add(pool, &traffic->owners);
			owner->id.owner = account->id.owner;
			owner->counters = cqs_counters_zero();
		}
		cqs_counters_add(pool, &owner->counters, &account->counters);
	}
	cqs_list_for_each(each, &traffic->owners)
		cqs_counters_add(pool, &traffic->totals.counters, &each->counters);
}

void cqs_traffic_each_queue(const struct cqs_traffic *traffic, cqs_account_fn *visit, void *context)
{
	const struct cqs_queues *lists[] = { &traffic->qps, &traffic->srqs };
	struct cqs_pool *index = cqs_pool_new();

	cqs_list_for_each(account, &traffic->accounts)
		*cqs_queue_slot(index, &account->id) = account;
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		cqs_list_for_each(queue, lists[i]) {
			struct cqs_queue_id id = { queue->id.device, queue->id.owner };
			const struct cqs_queue *account = *cqs_queue_slot(index, &id);

			if (account)
				visit(queue, account - traffic->accounts.at, context);
		}
	}
	cqs_pool_free(index);
}

/* A running sum. It has a pool to itself, since each addition leaves a histogram behind. */
struct sum {
	struct cqs_pool *pool;
	struct cqs_counters counters;
};

static void add_to_sum(struct sum *sum, const struct cqs_counters *more)
{
	struct cqs_pool *older = sum->pool;

	if (!older)
		sum->counters = cqs_counters_zero();
	sum->pool = cqs_pool_new();
	cqs_counters_add(sum->pool, &sum->counters, more);
	cqs_pool_free(older);
}

static void add_queue(const struct cqs_queue *queue, size_t account, void *sums)
{
	add_to_sum((struct sum *)sums + account, &queue->counters);
}

/* A queue that was destroyed between the two readings is in neither part, so the sum falls short. */
void cqs_traffic_align_accounts(struct cqs_pool *pool, struct cqs_traffic *traffic)
{
	struct sum *sums = cqs_pool_alloc(pool, traffic->accounts.nr * sizeof(*sums)), *sum = sums;

	cqs_traffic_each_queue(traffic, add_queue, sums);
	cqs_list_for_each(account, &traffic->accounts) {
		if (account->retired && sum->pool) {
			struct cqs_counters whole = *account->retired;

			cqs_counters_add(pool, &whole, &sum->counters);
			if (!cqs_counters_have_fallen(&whole, &account->counters))
				account->counters = whole;
		}
		cqs_pool_free(sum++->pool);
	}
}

bool cqs_is_watching(const struct cqs_status *status)
{
	cqs_list_for_each(device, &status->devices) {
		if (device->watched)
			return true;
	}
	return false;
}

const struct cqs_process *cqs_process_of(const struct cqs_status *status,
					 const struct cqs_queue_id *queue)
{
	for (size_t i = 0; queue->pid.is_known && i < status->processes.nr; i++) {
		if (status->processes.at[i].id == queue->serial.value / CQS_SERIAL_STRIDE)
			return &status->processes.at[i];
	}
	return NULL;
}
