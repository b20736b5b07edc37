/* SPDX-License-Identifier: GPL-2.0 */
/* Takes polled completions to the ledgers that hold their requests. In an RCU section. */
#ifndef CQS_COMPLETION_H
#define CQS_COMPLETION_H

#include <rdma/ib_verbs.h>

/*
 * For at least one. Returns the time of the poll. A latency is not taken if it reaches back before
 * @timed_from_ns.
 */
u64 cqs_completions_record(const struct ib_cq *cq, const struct ib_wc *wc, int nr,
			   u64 timed_from_ns);

#endif
