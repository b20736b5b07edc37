// SPDX-License-Identifier: GPL-2.0
#include "record/history.h"

#define LEAST_OUTSTANDING_NS NSEC_PER_MSEC
#define COMPARED_SECONDS 60

bool cqs_second_is_empty(const struct cqs_second *second)
{
	u64 any = 0;

	for (unsigned int i = 0; i < CQS_NR_MEASURES; i++)
		any |= second->sum[i];
	for (unsigned int i = 0; i < CQS_NR_TIMED; i++)
		any |= second->longest_ns[i];
	return !any;
}

void cqs_history_add(struct cqs_history *history, const struct cqs_second *more)
{
	struct cqs_second *last = &history->seconds[(history->nr_added - 1) % CQS_HISTORY_SECONDS];

	if (cqs_second_is_empty(more))
		return;
	if (!history->nr_added || last->time != more->time) {
		history->seconds[history->nr_added++ % CQS_HISTORY_SECONDS] = *more;
		return;
	}
	for (unsigned int i = 0; i < CQS_NR_MEASURES; i++)
		last->sum[i] += more->sum[i];
	for (unsigned int i = 0; i < CQS_NR_TIMED; i++)
		last->longest_ns[i] = max(last->longest_ns[i], more->longest_ns[i]);
}

/*
 * Is a latency, not yet added, worth an event? It is if it is the longest of the last minute, or
 * twice the longest of most seconds in it. So steady traffic gives about one a minute, whatever its
 * speed, and a spike is not hidden by a greater one just before.
 */
bool cqs_history_stands_out(const struct cqs_history *history, u64 time, enum cqs_timed timed,
			    u64 ns)
{
	u32 nr = 0, nr_not_shorter = 0, nr_far_shorter = 0;

	if (ns < LEAST_OUTSTANDING_NS)
		return false;
	for (u64 back = 1; back <= min_t(u64, history->nr_added, COMPARED_SECONDS); back++) {
		const struct cqs_second *second =
			&history->seconds[(history->nr_added - back) % CQS_HISTORY_SECONDS];
		u64 longest_ns = second->longest_ns[timed];

		if (time - second->time >= COMPARED_SECONDS)
			break;
		if (!longest_ns)
			continue;
		nr++;
		nr_not_shorter += longest_ns >= ns;
		nr_far_shorter += longest_ns <= ns / 2;
	}
	return !nr_not_shorter || nr_far_shorter > nr / 2;
}

/* Fills in the first second that was added as *@number or later, and moves the number to it. */
bool cqs_history_read(const struct cqs_history *history, u64 *number, struct cqs_second *second)
{
	if (*number >= history->nr_added)
		return false;
	if (history->nr_added - *number > CQS_HISTORY_SECONDS)
		*number = history->nr_added - CQS_HISTORY_SECONDS;
	*second = history->seconds[*number % CQS_HISTORY_SECONDS];
	return true;
}
