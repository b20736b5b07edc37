// SPDX-License-Identifier: GPL-2.0
#include "model/interval.h"
#include "model/summary.h"

const struct cqs_type cqs_summary_type = CQS_TYPE(
	cqs_summary, CQS_INLINE(cqs_summary, stat, 0, cqs_stat),
	CQS_LIST(cqs_summary, incidents, "incidents", 0, cqs_incident),
	CQS_LIST(cqs_summary, findings, "findings", 0, cqs_finding),
	CQS_VALUE(cqs_summary, errors, "errors", 0), CQS_VALUE(cqs_summary, status, "status", 0));

size_t cqs_summary_causes(const struct cqs_summary *summary)
{
	size_t count = 0;

	cqs_list_for_each(incident, &summary->incidents)
		count += cqs_incident_has_cause(incident);
	return count;
}

static const char *find_blind_spot(const struct cqs_status *now, const struct cqs_status *before,
				   bool was_reset)
{
	if (now->missed > (was_reset ? 0 : before->missed))
		return "some queues could not be followed";
	/* The first release of the module has no count that outlasts these. */
	if (!now->errors_seen.is_known && (was_reset || now->lost > before->lost))
		return "records were reset or lost";
	return NULL;
}

struct cqs_summary cqs_summarize(struct cqs_pool *pool, const struct cqs_stat *now,
				 const struct cqs_stat *before,
				 const struct cqs_incident_list *incidents)
{
	struct cqs_summary summary = {
		.stat = { cqs_stat_since(pool, now, before), now->status },
		.incidents = *incidents,
		.errors = now->status.errors_seen.value - before->status.errors_seen.value,
		.was_reset = cqs_stat_was_reset(now, before),
	};
	u64 failed = cqs_counter(&summary.stat.traffic.totals.counters, CQS_FAILED);

	summary.stat.status.iser = NULL;
	summary.stat.status.user_qps_seen = cqs_user_qps_since(pool, now, before);
	/* An error that came as the readings were taken may be in only one of them. */
	summary.errors = MAX(summary.errors, MAX(failed, cqs_summary_causes(&summary)));
	summary.blind_spot = find_blind_spot(&now->status, &before->status, summary.was_reset);
	return summary;
}
