/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_INCIDENTS_H
#define CQS_INCIDENTS_H

#include "model/recording.h"
#include "output/keys.h"
#include "output/table.h"

/* Whose QP it was and what happened, in one line. */
char *cqs_incident_headline(const struct cqs_incident *incident);

/* "Incident 3", or "Incident 3 on HOST" among several machines. */
const char *cqs_incident_name(struct cqs_pool *pool, const struct cqs_incident *incident);

/* Its time, which is aligned among several machines. */
u64 cqs_incident_shown_ns(const struct cqs_incident *incident);

/* Where the other end is, and what became of it. NULL with one machine, or nothing to say. */
const char *cqs_other_end_text(struct cqs_pool *pool, const struct cqs_incident *incident);

struct cqs_fact {
	const char *label; /* "" if it goes on from the one before */
	const char *text;
};

struct cqs_facts {
	struct cqs_fact *at;
	size_t nr;
};

/* What is known of it, but for its chains and its last requests. */
struct cqs_facts cqs_incident_facts(struct cqs_pool *pool, const struct cqs_incident *incident,
				    const struct cqs_key_story *key);

/* Which request a candidate is. */
const char *cqs_candidate_title(struct cqs_pool *pool, const struct cqs_candidate *candidate);

/* Each also tells of its repeats. The line has no host if @host_width is 0. */
void cqs_incident_print(const struct cqs_incident *incident);
void cqs_incident_print_line(const struct cqs_incident *incident, int host_width);

/* What can be said of an empty log. It needs the recording's status too. */
const char *cqs_incidents_none_text(const struct cqs_recording *recording);

/* Says how many there are of each kind, if some are repeats. */
void cqs_incidents_print_census(const struct cqs_incident_list *firsts);

/* That, and what the log lacks. */
void cqs_incidents_print_ending(const struct cqs_recording *recording);

#endif
