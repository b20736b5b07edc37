/* SPDX-License-Identifier: GPL-2.0 */
/* What happened while a command ran. */
#ifndef CQS_MODEL_SUMMARY_H
#define CQS_MODEL_SUMMARY_H

#include "model/finding.h"
#include "model/incident.h"
#include "model/stat.h"

struct cqs_summary {
	struct cqs_stat stat; /* its traffic and its user_qps_seen are of that time */
	struct cqs_incident_list incidents;
	struct cqs_findings findings;
	u64 errors; /* failed completions and fatal events, with or without a record */
	u64 status; /* the command's */
	bool was_reset;
	const char *blind_spot; /* why an error could have gone uncounted, if it could */
};

extern const struct cqs_type cqs_summary_type;

/* @incidents are those that began after @before. */
struct cqs_summary cqs_summarize(struct cqs_pool *pool, const struct cqs_stat *now,
				 const struct cqs_stat *before,
				 const struct cqs_incident_list *incidents);

/* How many of its incidents are errors or events. */
size_t cqs_summary_causes(const struct cqs_summary *summary);

#endif
