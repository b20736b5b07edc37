/* SPDX-License-Identifier: GPL-2.0 */
/* What one owner did in each second. Its user serialises all access. */
#ifndef CQS_HISTORY_H
#define CQS_HISTORY_H

#include <platform.h>

/* Seconds in which nothing happened take no room, so it reaches at least this far back. */
#define CQS_HISTORY_SECONDS 1024

enum cqs_measure {
	CQS_MEASURE_REQUESTS,
	CQS_MEASURE_BYTES,
	CQS_MEASURE_COMMANDS,
	CQS_MEASURE_ERRORS,
	CQS_NR_MEASURES
};

enum cqs_timed {
	CQS_TIMED_REQUESTS,
	CQS_TIMED_COMMANDS,
	CQS_NR_TIMED
};

struct cqs_second {
	u64 time; /* in seconds since 1970 */
	u64 sum[CQS_NR_MEASURES];
	u64 longest_ns[CQS_NR_TIMED];
};

/* Starts as zeros, and holds no pointer. */
struct cqs_history {
	u64 nr_added;
	struct cqs_second seconds[CQS_HISTORY_SECONDS];
};

bool cqs_second_is_empty(const struct cqs_second *second);

void cqs_history_add(struct cqs_history *history, const struct cqs_second *more);
bool cqs_history_stands_out(const struct cqs_history *history, u64 time, enum cqs_timed timed,
			    u64 ns);
bool cqs_history_read(const struct cqs_history *history, u64 *number, struct cqs_second *second);

#endif
