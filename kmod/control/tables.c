// SPDX-License-Identifier: GPL-2.0
#include "control/tables.h"

/* Tells a reader that its earlier counts cannot be subtracted. */
static atomic64_t resets;

bool cqs_table_accounts(struct cqs_cursor *cursor)
{
	return cqs_watch_account(&cursor->index, &cursor->row.counts);
}

bool cqs_table_qps(struct cqs_cursor *cursor)
{
	return cqs_watch_qp(&cursor->index, &cursor->row.counts);
}

bool cqs_table_pending(struct cqs_cursor *cursor)
{
	return cqs_watch_pending(&cursor->index, cursor->min_age_ns, &cursor->row.pending);
}

bool cqs_table_hints(struct cqs_cursor *cursor)
{
	return cqs_hints_read(cursor->index, &cursor->row.hint);
}

bool cqs_table_incidents(struct cqs_cursor *cursor)
{
	if (!cursor->index)
		cqs_incident_catch_up();
	return cqs_incident_read(&cursor->index, &cursor->row.incident);
}

/* Returns false if no chain has this id. */
bool cqs_table_chain(u64 id, struct cqs_chain_row *row)
{
	u16 number;

	if (!id || id > cqs_chains.capacity || cqs_store_next(&cqs_chains, id - 1) != id)
		return false;
	*row = (struct cqs_chain_row){ .id = id, .chain = cqs_store_chain(&cqs_chains, id) };
	number = CQS_TAG_NUMBER(row->chain->tag);

	switch (CQS_TAG_SOURCE(row->chain->tag)) {
	case CQS_SOURCE_POST:
		row->source = "post";
		row->count = cqs_watch_chain(id, number, &row->who);
		break;
	case CQS_SOURCE_ERROR:
		row->source = "error";
		row->count = cqs_iser_chain(id, number, &row->side, &row->branch);
		break;
	default:
		row->source = "close";
	}
	return true;
}

bool cqs_table_chains(struct cqs_cursor *cursor)
{
	u32 id = clamp_t(unsigned long, cursor->index, 1, U32_MAX) - 1;

	while ((id = cqs_store_next(&cqs_chains, id))) {
		if (cqs_table_chain(id, &cursor->row.chain) && cursor->row.chain.count) {
			cursor->index = id;
			return true;
		}
		cond_resched();
	}
	return false;
}

void cqs_table_status(struct cqs_status *status)
{
	*status = (struct cqs_status){
		.chains = atomic_read(&cqs_chains.nr_chains),
		.capacity = cqs_chains.capacity,
		.dropped = atomic64_read(&cqs_chains.dropped),
		.missed = cqs_watch_missed(),
		.strays = cqs_watch_strays(),
		.lost = cqs_incident_lost(),
		.last_incident = cqs_trouble_last_id(),
		.resets = atomic64_read(&resets),
	};
	cqs_capture_read(&status->captures);
	for (enum cqs_side side = 0; side < CQS_NR_SIDES; side++)
		cqs_iser_read(side, &status->iser[side]);
}

void cqs_tables_reset(void)
{
	cqs_watch_reset();
	cqs_capture_reset();
	cqs_iser_reset();
	cqs_hints_reset();
	atomic64_inc(&resets);
}
