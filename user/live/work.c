// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "live/origin.h"
#include "live/work.h"
#include "model/join.h"

/* As the module sends it. */
struct commands_row {
	struct cqs_queue_id queue;
	const char *protocol;
	const char *reason;
	struct cqs_unanswered_list commands;
};

static const struct cqs_type commands_row_type =
	CQS_TYPE(commands_row, CQS_INLINE(commands_row, queue, 0, cqs_queue_id),
		 CQS_VALUE(commands_row, protocol, NULL, CQS_A_PROTOCOL),
		 CQS_VALUE(commands_row, reason, NULL, CQS_A_REASON, CQS_OPTIONAL),
		 CQS_LIST(commands_row, commands, NULL, CQS_A_OLDEST, cqs_unanswered));

void cqs_live_commands(struct cqs_recording *recording, u64 min_age_ns)
{
	struct cqs_pending *pending = &recording->pending;
	struct cqs_pool *pool = recording->pool;
	CQS_LIST_OF(struct commands_row) rows = {};

	cqs_origin_dump_if_new(recording, CQS_CMD_COMMANDS, NULL, &commands_row_type, &rows);
	if (!rows.at)
		return;
	pending->commands = (struct cqs_pending_commands){ cqs_pool_alloc(pool, 0) };
	pending->unseen_commands = (struct cqs_unseen_commands_list){ cqs_pool_alloc(pool, 0) };
	cqs_list_for_each(row, &rows) {
		cqs_list_for_each(command, &row->commands) {
			if (command->age_ns >= min_age_ns)
				*cqs_list_add(pool, &pending->commands) =
					(struct cqs_pending_command){ row->queue, *command };
		}
		if (row->reason)
			*cqs_list_add(pool, &pending->unseen_commands) =
				(struct cqs_unseen_commands){ row->queue, row->protocol,
							      row->reason };
	}
}

void cqs_live_region_totals(struct cqs_recording *recording)
{
	struct cqs_pool *pool = recording->pool;
	struct cqs_region_totals *totals;

	if (cqs_origin_is_first_release(recording))
		return;
	totals = cqs_pool_alloc(pool, sizeof(*totals));
	cqs_origin_get(recording, CQS_CMD_REGION_STATUS, &cqs_region_totals_type, totals);
	cqs_origin_dump(recording, CQS_CMD_REGION_OWNERS, NULL, &cqs_owner_regions_type,
			&totals->owners);
	cqs_region_totals_sort(totals);
	/* A process knows only its own regions on a device. */
	if (recording->lacks_module)
		totals->devices.nr = 0;
	recording->stat.regions = totals;
	cqs_join_region_totals(recording, &recording->programs);
}

void cqs_live_regions(struct cqs_recording *recording)
{
	cqs_origin_dump_if_new(recording, CQS_CMD_REGIONS, NULL, &cqs_region_type,
			       &recording->regions);
	cqs_join_regions(recording, &recording->programs);
}

static int by_time(const void *left, const void *right)
{
	const struct cqs_second *a = left, *b = right;

	return cqs_compare_numbers(a->time_ns, b->time_ns) ?: strcmp(a->owner, b->owner);
}

void cqs_live_history(struct cqs_recording *recording)
{
	cqs_origin_dump_if_new(recording, CQS_CMD_HISTORY, NULL, &cqs_second_type,
			       &recording->history);
	cqs_list_sort(&recording->history, by_time);
}
