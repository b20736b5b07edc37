// SPDX-License-Identifier: GPL-2.0
#include "encode/counters.h"

static void put_by_opcode(struct cqs_writer *w, enum cqs_attribute type, const u64 *counts)
{
	struct nlattr *nest = cqs_encode_begin(w, type);

	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++) {
		if (counts[i])
			cqs_encode_pair(w, cqs_opcode_names[i], counts[i]);
	}
	cqs_encode_end(w, nest);
}

static void put_counters(struct cqs_writer *w, const struct cqs_counters *counters)
{
	put_by_opcode(w, CQS_A_POSTED, counters->posted);
	put_by_opcode(w, CQS_A_MOVED, counters->bytes);
	cqs_encode_counts(w, counters->count, CQS_NR_COUNTERS);
}

void cqs_encode_totals(struct cqs_writer *w, const struct cqs_totals *totals)
{
	struct nlattr *nest;

	put_counters(w, &totals->counters);
	cqs_encode_histogram(w, &totals->latency);
	nest = cqs_encode_begin(w, CQS_A_COMMAND_TOTALS);
	cqs_encode_counts(w, totals->commands.count, CQS_NR_COMMAND_COUNTERS);
	cqs_encode_histogram(w, &totals->commands.latency);
	cqs_encode_end(w, nest);
}

void cqs_encode_last_counts(struct cqs_writer *w, const struct cqs_last_counts *last)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_LAST_COUNTS), *quantiles;

	put_counters(w, &last->counters);
	quantiles = cqs_encode_begin(w, CQS_A_QUANTILES);
	cqs_encode_number(w, CQS_A_COUNT, last->nr_timed);
	cqs_encode_number(w, CQS_A_P50, last->p50);
	cqs_encode_number(w, CQS_A_P99, last->p99);
	cqs_encode_number(w, CQS_A_P999, last->p999);
	cqs_encode_number(w, CQS_A_MAX, last->max);
	cqs_encode_end(w, quantiles);
	cqs_encode_end(w, nest);
}
