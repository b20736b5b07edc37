// SPDX-License-Identifier: GPL-2.0
#include "control/queues.h"

static void put_totals(struct cqs_writer *w, const struct cqs_totals *totals)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_POSTED);

	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++) {
		if (totals->counters.posted[i])
			cqs_encode_pair(w, cqs_opcode_names[i], totals->counters.posted[i]);
	}
	cqs_encode_end(w, nest);

	/* Here the types are counters, so padding has the one type that is left: 0. */
	nest = cqs_encode_begin(w, CQS_A_COUNTERS);
	for (unsigned int i = 0; i < CQS_NR_COUNTERS; i++)
		w->full |= nla_put_u64_64bit(w->skb, i + 1, totals->counters.count[i], 0);
	cqs_encode_end(w, nest);
	cqs_encode_histogram(w, &totals->latency);
}

static void put_owner(struct cqs_writer *w, const struct cqs_identity *who)
{
	cqs_encode_string(w, CQS_A_DEVICE, who->device);
	cqs_encode_string(w, CQS_A_OWNER, who->owner);
}

void cqs_encode_identity(struct cqs_writer *w, const struct cqs_identity *who)
{
	put_owner(w, who);
	cqs_encode_number(w, CQS_A_SERIAL, who->serial);
	if (!who->is_srq)
		cqs_encode_number(w, CQS_A_QPN, who->qpn);
}

void cqs_encode_connection(struct cqs_writer *w, const struct cqs_connection *connection)
{
	struct nlattr *nest;

	if (!connection->known)
		return;
	nest = cqs_encode_begin(w, CQS_A_CONNECTION);
	cqs_encode_string(w, CQS_A_LOCAL, connection->local);
	cqs_encode_string(w, CQS_A_REMOTE, connection->remote);
	cqs_encode_number(w, CQS_A_PEER_QPN, connection->peer_qpn);
	cqs_encode_number(w, CQS_A_RETRY_CNT, connection->retry_cnt);
	cqs_encode_number(w, CQS_A_RNR_RETRY, connection->rnr_retry);
	cqs_encode_number(w, CQS_A_ACK_TIMEOUT, connection->timeout);
	cqs_encode_number(w, CQS_A_MIN_RNR_TIMER, connection->min_rnr_timer);
	cqs_encode_end(w, nest);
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
	seq_printf(file, "latency_ns.count %llu%c", cqs_histogram_count(latency), gap);
	seq_printf(file, "latency_ns.p50 %llu%c", cqs_histogram_quantile(latency, 500), gap);
	seq_printf(file, "latency_ns.p99 %llu%c", cqs_histogram_quantile(latency, 990), gap);
	seq_printf(file, "latency_ns.p999 %llu%c", cqs_histogram_quantile(latency, 999), gap);
	seq_printf(file, "latency_ns.max %llu\n", latency->max);
}

void cqs_show_identity(struct seq_file *file, const struct cqs_identity *who)
{
	seq_printf(file, "device %s %s %u owner %s ", who->device, who->is_srq ? "srq" : "qpn",
		   who->is_srq ? who->serial : who->qpn, who->owner);
}

static bool read_account(struct cqs_cursor *cursor, void *row)
{
	return cqs_watch_account(&cursor->index, row);
}

static void encode_account(struct cqs_writer *w, const void *what)
{
	const struct cqs_row *row = what;

	put_owner(w, &row->who);
	put_totals(w, &row->totals);
}

const struct cqs_table cqs_table_accounts = {
	.row_size = sizeof(struct cqs_row),
	.read = read_account,
	.encode = encode_account,
};

static bool read_qp(struct cqs_cursor *cursor, void *row)
{
	return cqs_watch_qp(&cursor->index, row);
}

static void encode_qp(struct cqs_writer *w, const void *what)
{
	const struct cqs_row *row = what;

	cqs_encode_identity(w, &row->who);
	put_totals(w, &row->totals);
}

static void show_qp(struct seq_file *file, const void *what)
{
	const struct cqs_row *row = what;

	cqs_show_identity(file, &row->who);
	cqs_show_totals(file, &row->totals, ' ');
}

const struct cqs_table cqs_table_qps = {
	.row_size = sizeof(struct cqs_row),
	.read = read_qp,
	.encode = encode_qp,
	.show = show_qp,
};
