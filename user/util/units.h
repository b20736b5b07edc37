/* SPDX-License-Identifier: GPL-2.0 */
/* Sizes, counts and times, as people type and read them. */
#ifndef CQS_UNITS_H
#define CQS_UNITS_H

#include "util/base.h"

enum cqs_unit {
	CQS_COUNT, /* 20000, 20,000, 20k (powers of 1000) */
	CQS_SIZE, /* 4096, 4k, 4KiB (powers of 1024) */
	CQS_TIME, /* 10, 10s, 500ms; in nanoseconds */
};

/* By value, so that several fit in one printf(). */
struct cqs_text {
	char text[32];
};

bool cqs_units_parse(enum cqs_unit unit, const char *text, u64 *value);

/* The argument of --@option. Dies with the cause if it is malformed or out of range. */
u64 cqs_units_argument(enum cqs_unit unit, const char *option, const char *text, u64 min, u64 max);

/* Counts are exact; sizes and times have three digits. */
struct cqs_text cqs_units_show(enum cqs_unit unit, u64 value);

/* Nanoseconds since 1970, as RFC 3339 has them: in UTC, to the microsecond. */
struct cqs_text cqs_date_show(u64 ns);
bool cqs_date_parse(const char *text, u64 *ns);

static inline u64 cqs_earlier_by(u64 time_ns, u64 ns)
{
	return time_ns - MIN(time_ns, ns);
}

#define cqs_date_text(ns) (cqs_date_show(ns).text)
#define cqs_count_text(value) (cqs_units_show(CQS_COUNT, value).text)
#define cqs_size_text(value) (cqs_units_show(CQS_SIZE, value).text)
#define cqs_time_text(value) (cqs_units_show(CQS_TIME, value).text)

#endif
