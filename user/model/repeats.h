/* SPDX-License-Identifier: GPL-2.0 */
/* Groups incidents that tell the same story: one host, owner, peer, cause and chain. */
#ifndef CQS_REPEATS_H
#define CQS_REPEATS_H

#include "model/incident.h"

/*
 * If @firsts, a list in @pool, has an incident like this one, adds it to the repeats of that and
 * returns true. If not, the caller must append it to @firsts next.
 */
bool cqs_repeats_absorb(struct cqs_pool *pool, struct cqs_incident_list *firsts,
			const struct cqs_incident *incident);

/* The first of each group, with its repeats. */
struct cqs_incident_list cqs_repeats_group(struct cqs_pool *pool,
					   const struct cqs_incident_list *incidents);

/* With their repeats. */
size_t cqs_repeats_count(const struct cqs_incident_list *firsts);
size_t cqs_repeats_count_kind(const struct cqs_incident_list *firsts, const char *kind);

#endif
