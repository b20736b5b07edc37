// SPDX-License-Identifier: GPL-2.0
#include "watch/commands.h"
#include "watch/incident_work.h"

static void choose_key(const struct cqs_cause *cause, const struct cqs_request *request,
		       u32 dma_lkey, struct cqs_key_trace *trace)
{
	struct cqs_blamed_key blamed = cqs_cause_key(cause, request);
	bool is_dma_key = blamed.key == dma_lkey && request->transfer.first.length;

	trace->key = blamed.key;
	trace->is_remote = blamed.is_remote;
	trace->has_key = blamed.is_remote || (blamed.is_known && !is_dma_key);
}

/* iWARP keeps its addresses from the verbs, and its GIDs are no IP addresses. */
static u32 peers_key_space(const struct cqs_qp *qp, const struct cqs_qp_info *info)
{
	const struct cqs_endpoints *ends = &info->ends;

	if (!info->is_iwarp)
		return cqs_keys_space_at(info->connection.remote);
	if (ends->remote.family && ends->local.family == ends->remote.family &&
	    !memcmp(ends->local.bytes, ends->remote.bytes, sizeof(ends->local.bytes)))
		return qp->work.key_space;
	return 0;
}

static void trace_key(struct cqs_qp *qp, const struct cqs_incident *incident)
{
	const struct cqs_cause *cause = &incident->record.cause;
	struct cqs_key_trace *trace = &qp->work.key;

	memset(trace, 0, sizeof(*trace));
	for (u32 i = 0; i < cause->nr_candidates && !trace->has_key; i++)
		choose_key(cause, &cause->candidates[i], qp->work.dma.lkey, trace);
	if (trace->has_key)
		cqs_keys_trace(trace,
			       trace->is_remote ? peers_key_space(qp, &incident->info) :
						  qp->work.key_space,
			       incident->record.recent_ns);
}

void cqs_incident_add_work(struct cqs_incident *incident, struct cqs_qp *qp, enum cqs_kind was)
{
	lockdep_assert_held(&cqs_registry_lock);
	/* Only once, since the region will be used again or freed. */
	if (incident->record.kind != was)
		trace_key(qp, incident);
	incident->work.key = qp->work.key;
	cqs_qp_commands_list_dead(qp, &incident->work);
}
