// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/stat.h"

static const struct cqs_type totals_type =
	CQS_TYPE(cqs_queue, CQS_INLINE(cqs_queue, counters, 0, cqs_counters),
		 CQS_VALUE(cqs_queue, in_flight, "in_flight", 0),
		 CQS_VALUE(cqs_queue, oldest_ns, "oldest_ns", 0));

#define TOTALS                                                \
	{                                                     \
		.type = &totals_type, .form = CQS_FORM_INLINE \
	}

static const struct cqs_type owner_type =
	CQS_TYPE(cqs_queue, CQS_VALUE(cqs_queue, id.owner, "owner", 0), TOTALS);

const struct cqs_type cqs_queue_type =
	CQS_TYPE(cqs_queue, CQS_INLINE(cqs_queue, id, 0, cqs_queue_id), TOTALS);

static const struct cqs_type cqs_traffic_type = CQS_TYPE(
	cqs_traffic, CQS_FIELD(cqs_traffic, totals, "totals", 0, &totals_type, CQS_FORM_OBJECT),
	CQS_FIELD(cqs_traffic, owners, "owners", 0, &owner_type, CQS_FORM_LIST),
	CQS_LIST(cqs_traffic, accounts, "accounts", 0, cqs_queue),
	CQS_LIST(cqs_traffic, qps, "qps", 0, cqs_queue),
	CQS_LIST(cqs_traffic, srqs, "srqs", 0, cqs_queue));

const struct cqs_type cqs_device_type =
	CQS_TYPE(cqs_device, CQS_VALUE(cqs_device, name, "device", CQS_A_DEVICE),
		 CQS_VALUE(cqs_device, watched, "watched", CQS_A_WATCHED));

static const struct cqs_type cqs_store_type =
	CQS_TYPE(cqs_store, CQS_VALUE(cqs_store, chains, "chains", CQS_A_CHAINS),
		 CQS_VALUE(cqs_store, capacity, "capacity", CQS_A_CAPACITY),
		 CQS_VALUE(cqs_store, dropped, "dropped", CQS_A_DROPPED),
		 CQS_VALUE(cqs_store, remembered, "remembered", CQS_A_REMEMBERED),
		 CQS_VALUE(cqs_store, walked, "walked", CQS_A_WALKED),
		 CQS_VALUE(cqs_store, verified, "verified", CQS_A_VERIFIED),
		 CQS_VALUE(cqs_store, disagreements, "disagreements", CQS_A_DISAGREEMENTS));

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
		 CQS_OBJECT(cqs_status, store, "store", CQS_A_STORE, cqs_store),
		 CQS_OBJECT(cqs_status, iser, "iser", CQS_A_ISER, cqs_iser),
		 CQS_VALUE(cqs_status, sequence, NULL, CQS_A_SEQUENCE));

const struct cqs_type cqs_stat_type = CQS_TYPE(cqs_stat,
					       CQS_INLINE(cqs_stat, traffic, 0, cqs_traffic),
					       CQS_INLINE(cqs_stat, status, 0, cqs_status));

const struct cqs_type cqs_interval_type =
	CQS_TYPE(cqs_interval, CQS_INLINE(cqs_interval, traffic, 0, cqs_traffic),
		 CQS_VALUE(cqs_interval, seconds, "seconds", 0));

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

static struct cqs_queues rows_since(struct cqs_pool *pool, const struct cqs_queues *now,
				    const struct cqs_queues *before)
{
	struct cqs_pool *index = cqs_pool_new();
	struct cqs_queues rows = {};

	cqs_list_for_each(row, before)
		*cqs_queue_slot(index, &row->id) = &row->counters;
	cqs_list_for_each(row, now)
		*cqs_list_add(pool, &rows) = (struct cqs_queue){
			.id = row->id,
			.counters = cqs_counters_since(pool, &row->counters,
						       *cqs_queue_slot(index, &row->id)),
		};
	cqs_pool_free(index);
	return rows;
}

bool cqs_stat_was_reset(const struct cqs_stat *now, const struct cqs_stat *before)
{
	return now->status.resets.value != before->status.resets.value;
}

struct cqs_traffic cqs_stat_since(struct cqs_pool *pool, const struct cqs_stat *now,
				  const struct cqs_stat *before)
{
	static const struct cqs_traffic nothing;
	const struct cqs_traffic *new = &now->traffic;
	const struct cqs_traffic *old = cqs_stat_was_reset(now, before) ? &nothing :
									  &before->traffic;

	return (struct cqs_traffic){
		.totals.counters =
			cqs_counters_since(pool, &new->totals.counters, &old->totals.counters),
		.owners = rows_since(pool, &new->owners, &old->owners),
		.accounts = rows_since(pool, &new->accounts, &old->accounts),
		.qps = rows_since(pool, &new->qps, &old->qps),
		.srqs = rows_since(pool, &new->srqs, &old->srqs),
	};
}

bool cqs_is_watching(const struct cqs_status *status)
{
	cqs_list_for_each(device, &status->devices) {
		if (device->watched)
			return true;
	}
	return false;
}
