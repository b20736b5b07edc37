/* SPDX-License-Identifier: GPL-2.0 */
/* Compares the times of machines whose clocks differ, and says when that cannot be done. */
#ifndef CQS_CLOCKS_H
#define CQS_CLOCKS_H

#include "model/recording.h"

struct cqs_end;

struct cqs_machine {
	struct cqs_recording *recording;
	const char *name; /* its host's, with a number if several have that */
	u64 now_ns; /* when its pending requests were read */
	CQS_LIST_OF(struct cqs_end *) ends;

	/* Machines that share no connection, even through others, have different bases. */
	const struct cqs_machine *base;
	s64 ahead_ns; /* of the base's clock */
	u64 doubt_ns;
};

struct cqs_moment {
	const struct cqs_machine *machine;
	u64 ns; /* by its clock */
};

/* What two machines' clocks showed at one moment, give or take @doubt_ns. */
struct cqs_sighting {
	struct cqs_machine *own, *other;
	u64 own_ns, other_ns;
	u64 doubt_ns;
};

struct cqs_sightings {
	struct cqs_sighting *at;
	size_t nr;
};

/* Each machine starts as its own base. */
void cqs_clocks_align(struct cqs_pool *pool, const struct cqs_sightings *sightings);

/* By the clock of its machine's base. It serves to sort by, but proves no order. */
static inline s64 cqs_common_ns(struct cqs_moment moment)
{
	return (s64)moment.ns - moment.machine->ahead_ns;
}

/* False too if it cannot be known. */
bool cqs_surely_before(struct cqs_moment a, struct cqs_moment b);

#endif
