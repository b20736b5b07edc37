/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_FACTS_H
#define CQS_FACTS_H

#include <linux/inet.h>
#include <rdma/ib_verbs.h>

/* The two ends of a connected QP, and how long it tries. iWARP keeps these from the verbs. */
struct cqs_connection {
	bool known;
	u8 retry_cnt;
	u8 rnr_retry;
	u8 timeout;
	u8 min_rnr_timer;
	u32 peer_qpn;
	char local[INET6_ADDRSTRLEN];
	char remote[INET6_ADDRSTRLEN];
};

/* What the driver says of a QP. */
struct cqs_facts {
	bool is_new; /* it has not posted anything yet */
	bool all_signalled;
	bool in_error;
	u32 max_send_wr;
	u32 max_recv_wr; /* its SRQ's, if it has one */
	struct cqs_connection connection;
};

void cqs_facts_query(struct ib_qp *qp, struct cqs_facts *facts);
u32 cqs_facts_srq_size(struct ib_srq *srq);

static inline bool cqs_is_followable(const struct ib_qp *qp)
{
	return qp->qp_type == IB_QPT_RC && !qp->uobject && !qp->res.user;
}

#endif
