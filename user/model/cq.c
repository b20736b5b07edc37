// SPDX-License-Identifier: GPL-2.0
#include "model/cq.h"

static const struct cqs_type cqs_handler_type =
	CQS_TYPE(cqs_handler, CQS_VALUE(cqs_handler, function, "function", CQS_A_FUNCTION),
		 CQS_VALUE(cqs_handler, module, "module", CQS_A_MODULE, CQS_OPTIONAL));

static const struct cqs_type cqs_handler_run_type = CQS_TYPE(
	cqs_handler_run, CQS_VALUE(cqs_handler_run, duration_ns, "duration_ns", CQS_A_DURATION),
	CQS_VALUE(cqs_handler_run, age_ns, "age_ns", CQS_A_AGE),
	CQS_LIST(cqs_handler_run, handlers, "handlers", CQS_A_HANDLERS, cqs_handler));

const struct cqs_type cqs_cq_type = CQS_TYPE(
	cqs_cq, CQS_VALUE(cqs_cq, device, "device", CQS_A_DEVICE),
	CQS_VALUE(cqs_cq, serial, "serial", CQS_A_SERIAL),
	CQS_VALUE(cqs_cq, size, "size", CQS_A_SIZE), CQS_VALUE(cqs_cq, qps, "qps", CQS_A_QPS),
	CQS_VALUE(cqs_cq, demand, "demand", CQS_A_DEMAND),
	CQS_VALUE(cqs_cq, poll_context, "poll_context", CQS_A_POLL_CONTEXT),
	CQS_VALUE(cqs_cq, polled_ago_ns, "polled_ago_ns", CQS_A_POLLED),
	CQS_VALUE(cqs_cq, armed_ago_ns, "armed_ago_ns", CQS_A_ARMED),
	CQS_OBJECT(cqs_cq, slowest, "slowest", CQS_A_SLOWEST, cqs_handler_run, CQS_OPTIONAL));
