/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_INCIDENTS_H
#define CQS_INCIDENTS_H

#include "model/recording.h"
#include "output/table.h"

/* Whose QP it was and what happened, in one line. */
char *cqs_incident_headline(const struct cqs_incident *incident);

struct cqs_fact {
	const char *label; /* "" if it goes on from the one before */
	const char *text;
};

struct cqs_facts {
	struct cqs_fact *at;
	size_t nr;
};

/* What is known of it, but for its chains and its last requests. */
struct cqs_facts cqs_incident_facts(struct cqs_pool *pool, const struct cqs_incident *incident);

/* Which request a candidate is. */
const char *cqs_candidate_title(struct cqs_pool *pool, const struct cqs_candidate *candidate);

/* Each also tells of its repeats. */
void cqs_incident_print(const struct cqs_incident *incident);
void cqs_incident_print_line(const struct cqs_incident *incident);

/* What can be said of an empty log. It needs the recording's status too. */
const char *cqs_incidents_none_text(const struct cqs_recording *recording);

/* Says how many there are of each kind, if some are repeats; and what the log lacks. */
void cqs_incidents_print_ending(const struct cqs_recording *recording);

#endif
