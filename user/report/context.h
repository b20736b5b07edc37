/* SPDX-License-Identifier: GPL-2.0 */
/* What the sections that cover all machines are written from, and their links to each other. */
#ifndef CQS_REPORT_CONTEXT_H
#define CQS_REPORT_CONTEXT_H

#include <stdio.h>

#include "model/finding.h"
#include "model/merge.h"

/* A longer list scrolls by itself, so that the next section stays near. */
#define CQS_MAX_UNBOXED 12

struct cqs_report {
	FILE *page;
	struct cqs_pool *pool;
	const struct cqs_fleet *fleet; /* labelled, as merge.h has it */
	const struct cqs_verdict *verdict;

	CQS_LIST_OF(const struct cqs_machine *)
	machines; /* those with findings first, then incidents */
};

/* Call before the rest. It also lists the machines. */
void cqs_report_index(struct cqs_report *report);

/* With one machine, @host does not matter. Each returns NULL if there is none. */
const struct cqs_machine *cqs_report_machine(const struct cqs_report *report, const char *host);
const struct cqs_incident *cqs_report_incident(const struct cqs_report *report, const char *host,
					       u64 id);

/* The id of that incident's element. */
const char *cqs_report_anchor(const struct cqs_report *report, const char *host, u64 id);

/* Names that incident: by a link, or as one that the log no longer has. */
void cqs_report_link(const struct cqs_report *report, const char *host, u64 id);

typedef void cqs_overview_fn(const struct cqs_report *report);

cqs_overview_fn cqs_report_findings, cqs_report_timeline, cqs_report_incidents;

#endif
