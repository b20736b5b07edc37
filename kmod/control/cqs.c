// SPDX-License-Identifier: GPL-2.0
#include "control/cqs.h"
#include "watch/cq.h"

static const char *const context_names[CQS_NR_POLL_CONTEXTS] = {
	[CQS_POLL_OWN] = "own",
	[CQS_POLL_DIRECT] = "direct",
	[CQS_POLL_SOFTIRQ] = "softirq",
	[CQS_POLL_WORKQUEUE] = "workqueue",
};

static bool read_cq(struct cqs_cursor *cursor, void *row)
{
	return cqs_cq_read(&cursor->index, row);
}

static void put_slowest(struct cqs_writer *w, const struct cqs_handler_run *run, u64 now_ns)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_SLOWEST), *list;

	cqs_encode_number(w, CQS_A_DURATION, run->duration_ns);
	cqs_encode_age(w, CQS_A_AGE, run->began_ns, now_ns);
	list = cqs_encode_begin(w, CQS_A_HANDLERS);
	for (unsigned int i = 0; i < run->nr; i++) {
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_escaped(w, CQS_A_FUNCTION, run->handlers[i].function);
		cqs_encode_escaped(w, CQS_A_MODULE, run->handlers[i].module);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
	cqs_encode_end(w, nest);
}

static void encode_cq(struct cqs_writer *w, const void *what)
{
	const struct cqs_cq_row *cq = what;
	u64 now_ns = cqs_clock_ns();

	cqs_encode_string(w, CQS_A_DEVICE, cq->device);
	cqs_encode_number(w, CQS_A_SERIAL, cq->serial);
	cqs_encode_number(w, CQS_A_SIZE, cq->size);
	cqs_encode_number(w, CQS_A_QPS, cq->nr_qps);
	cqs_encode_number(w, CQS_A_DEMAND, cq->demand);
	cqs_encode_string(w, CQS_A_POLL_CONTEXT, context_names[cq->context]);
	if (cq->polled_ns)
		cqs_encode_age(w, CQS_A_POLLED, cq->polled_ns, now_ns);
	if (cq->armed_ns)
		cqs_encode_age(w, CQS_A_ARMED, cq->armed_ns, now_ns);
	if (cq->slowest.duration_ns)
		put_slowest(w, &cq->slowest, now_ns);
}

const struct cqs_table cqs_table_cqs = {
	.row_size = sizeof(struct cqs_cq_row),
	.read = read_cq,
	.encode = encode_cq,
};
