// SPDX-License-Identifier: GPL-2.0
#include "control/qp_info.h"
#include "control/queues.h"
#include "encode/counters.h"
#include "watch/incident.h"
#include "watch/snapshot.h"
#include "watch/user_qps.h"

static void show_work(struct seq_file *file, const struct cqs_totals *totals, char gap)
{
	static const char *const names[] = {
#define X(name, key, help) key,
		CQS_COMMAND_COUNTERS(X)
#undef X
	};

	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++) {
		if (totals->counters.bytes[i])
			seq_printf(file, "bytes.%s %llu%c", cqs_opcode_names[i],
				   totals->counters.bytes[i], gap);
	}
	for (unsigned int i = 0; i < CQS_NR_COMMAND_COUNTERS; i++)
		seq_printf(file, "commands.%s %llu%c", names[i], totals->commands.count[i], gap);
	seq_printf(file, "commands.latency_ns.max %llu%c", totals->commands.latency.max, gap);
}

/* Each "name value" is followed by @gap, and the last by a newline. */
void cqs_show_totals(struct seq_file *file, const struct cqs_totals *totals, char gap)
{
	const struct cqs_histogram *latency = &totals->latency;

	seq_printf(file, "posted %llu%c", cqs_counters_posted(&totals->counters), gap);
	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++) {
		if (totals->counters.posted[i])
			seq_printf(file, "posted.%s %llu%c", cqs_opcode_names[i],
				   totals->counters.posted[i], gap);
	}
	for (unsigned int i = 0; i < CQS_NR_COUNTERS; i++)
		seq_printf(file, "%s %llu%c", cqs_counter_names[i], totals->counters.count[i], gap);
	show_work(file, totals, gap);
	seq_printf(file, "latency_ns.count %llu%c", cqs_histogram_count(latency), gap);
	seq_printf(file, "latency_ns.p50 %llu%c", cqs_histogram_quantile(latency, 500), gap);
	seq_printf(file, "latency_ns.p99 %llu%c", cqs_histogram_quantile(latency, 990), gap);
	seq_printf(file, "latency_ns.p999 %llu%c", cqs_histogram_quantile(latency, 999), gap);
	seq_printf(file, "latency_ns.max %llu\n", latency->max);
}

static int start_accounts(struct cqs_cursor *cursor)
{
	cqs_incident_catch_up();
	return 0;
}

static bool read_account(struct cqs_cursor *cursor, void *row)
{
	return cqs_snapshot_account(&cursor->index, row);
}

static void encode_account(struct cqs_writer *w, const void *what)
{
	const struct cqs_account_row *row = what;
	struct nlattr *nest;

	cqs_encode_owner(w, row->who.device, row->who.owner);
	cqs_encode_totals(w, &row->totals);
	nest = cqs_encode_begin(w, CQS_A_INCIDENTS);
	for (unsigned int kind = 0; kind < CQS_NR_KINDS; kind++) {
		if (row->incidents[kind])
			cqs_encode_pair(w, cqs_kind_names[kind], row->incidents[kind]);
	}
	cqs_encode_end(w, nest);
	nest = cqs_encode_begin(w, CQS_A_RETIRED);
	cqs_encode_totals(w, &row->retired);
	cqs_encode_end(w, nest);
}

const struct cqs_table cqs_table_accounts = {
	.row_size = sizeof(struct cqs_account_row),
	.start = start_accounts,
	.read = read_account,
	.encode = encode_account,
};

static int start_qps(struct cqs_cursor *cursor)
{
	const struct nlattr *query = cursor->request ? cursor->request[CQS_A_QUERY] : NULL;

	return query && nla_get_u8(query) ? cqs_refresh_states(cursor) : 0;
}

static bool read_qp(struct cqs_cursor *cursor, void *row)
{
	return cqs_snapshot_qp(&cursor->index, row);
}

static void encode_qp(struct cqs_writer *w, const void *what)
{
	const struct cqs_qp_row *row = what;

	cqs_encode_queue(w, &row->who, &row->info, cqs_clock_ns());
	cqs_encode_totals(w, &row->totals);
}

static void show_qp(struct seq_file *file, const void *what)
{
	const struct cqs_qp_row *row = what;

	cqs_show_identity(file, &row->who);
	cqs_show_totals(file, &row->totals, ' ');
}

const struct cqs_table cqs_table_qps = {
	.row_size = sizeof(struct cqs_qp_row),
	.start = start_qps,
	.read = read_qp,
	.encode = encode_qp,
	.show = show_qp,
};

static bool read_user_qp(struct cqs_cursor *cursor, void *row)
{
	return cqs_user_qp_read(&cursor->index, row);
}

static void encode_user_qp(struct cqs_writer *w, const void *what)
{
	const struct cqs_user_qp_row *row = what;

	cqs_encode_owner(w, row->device, row->owner);
	cqs_encode_number(w, CQS_A_PID, row->info.pid);
	cqs_encode_number(w, CQS_A_SERIAL, row->serial);
	cqs_encode_number(w, CQS_A_QPN, row->qpn);
	cqs_encode_qp_info(w, &row->info, cqs_clock_ns());
}

const struct cqs_table cqs_table_user_qps = {
	.row_size = sizeof(struct cqs_user_qp_row),
	.start = start_qps,
	.read = read_user_qp,
	.encode = encode_user_qp,
};
