/* SPDX-License-Identifier: GPL-2.0 */
/* Options that select among records. */
#ifndef CQS_FILTER_H
#define CQS_FILTER_H

#include "model/clocks.h"

/* NAME or NAME,NAME, which may be repeated. It starts zeroed, and then passes everything. */
struct cqs_filter {
	const char **at;
	size_t nr;
};

/* Cuts @list up, and keeps the pieces. Dies if one is empty. */
void cqs_filter_add(struct cqs_filter *filter, const char *option, char *list);

/* @name may be NULL. */
bool cqs_filter_passes(const struct cqs_filter *filter, const char *name);

/* Also passes the other modules of a consumer that has several. */
bool cqs_filter_passes_owner(const struct cqs_filter *filter, const char *owner);

/* The argument of --since. It starts zeroed, and then means 1970. */
struct cqs_since {
	u64 ns;
	bool is_ago;
};

#define CQS_SINCE_HELP "Only from then on: so long ago, as 10min, or as 2026-12-26T04:25:00Z"

struct cqs_since cqs_since_parse(const char *text);

/* In ns since 1970. For a capture, "ago" counts from when it was saved. */
u64 cqs_since_time(const struct cqs_since *since, const struct cqs_recording *recording);

/* By the clock of @machine, which is one of several. A date is an aligned time, as they are shown. */
u64 cqs_since_time_on(const struct cqs_since *since, const struct cqs_machine *machine);

#endif
