/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of a QP apart from its requests. */
#ifndef CQS_QP_INFO_H
#define CQS_QP_INFO_H

#include <linux/inet.h>
#include <rdma/ib_verbs.h>

#include "record/event.h"

#define CQS_QPS_UNKNOWN U8_MAX

enum cqs_established {
	CQS_PERHAPS_ESTABLISHED,
	CQS_NEVER_ESTABLISHED,
	CQS_ESTABLISHED,
};

/* The two ends of a connected QP, and how long it tries. iWARP keeps these from the verbs. */
struct cqs_connection {
	int known; /* a mask of IB_QP_DEST_QPN, IB_QP_RETRY_CNT and so on */
	u8 retry_cnt;
	u8 rnr_retry;
	u8 timeout;
	u8 min_rnr_timer;
	u32 peer_qpn;
	char local[INET6_ADDRSTRLEN];
	char remote[INET6_ADDRSTRLEN];
};

/* Zero stands for what is not known, except in the state. */
struct cqs_qp_info {
	const char *driver;
	u64 since_ns; /* on the monotonic clock */
	bool adopted; /* it is older than that */
	bool is_iwarp;
	bool reached_rts;
	bool all_signalled;
	u8 type;
	u8 state;
	u8 port;
	u16 mtu;
	u32 pid; /* of the process that owns a user-space QP */
	u32 max_send_wr;
	u32 max_recv_wr; /* its SRQ's, if it has one */
	u32 max_send_sge;
	u32 max_recv_sge;
	u32 send_cq; /* a serial number, as is the next */
	u32 recv_cq;
	struct cqs_connection connection;
	struct cqs_endpoints ends;
};

static inline bool cqs_qp_is_users(const struct ib_qp *qp)
{
	return qp->uobject || qp->res.user;
}

/* Can its requests be followed? */
static inline bool cqs_qp_is_followable(const struct ib_qp *qp)
{
	return qp->qp_type == IB_QPT_RC && !cqs_qp_is_users(qp);
}

/* Is it recorded at all? See cqs_hook_destroy_qp() for IB_QPT_MAX. */
static inline bool cqs_qp_is_listed(const struct ib_qp *qp)
{
	return qp->qp_type != IB_QPT_MAX && (cqs_qp_is_followable(qp) || cqs_qp_is_users(qp));
}

/* An orderly disconnection on iWARP begins with SQD. */
static inline bool cqs_qp_is_closed_by(const struct ib_qp *qp, const struct ib_qp_attr *attr,
				       int mask)
{
	if (!(mask & IB_QP_STATE))
		return false;
	return attr->qp_state == IB_QPS_ERR ||
	       (attr->qp_state == IB_QPS_SQD && rdma_protocol_iwarp(qp->device, qp->port ?: 1));
}

/* An RC QP has no SQE state, but some drivers call the error state that. */
static inline bool cqs_qp_info_is_in_error(const struct cqs_qp_info *info)
{
	return info->state == IB_QPS_ERR || (info->state == IB_QPS_SQE && info->type == IB_QPT_RC);
}

/* These may call the driver, which can be a slow firmware command. */
void cqs_qp_info_init(struct cqs_qp_info *info, const struct ib_qp *qp);
void cqs_qp_info_created(struct cqs_qp_info *info, struct ib_qp *qp,
			 const struct ib_qp_init_attr *init);
void cqs_qp_info_modified(struct cqs_qp_info *info, const struct ib_qp *qp,
			  const struct ib_qp_attr *attr, int mask);
void cqs_qp_info_query(struct cqs_qp_info *info, struct ib_qp *qp, bool is_alive);

void cqs_qp_info_update(struct cqs_qp_info *info, const struct cqs_qp_info *news);
enum cqs_established cqs_qp_info_established(const struct cqs_qp_info *info);

/* NULL for what is not known. */
const char *cqs_qp_state_name(u8 state);
const char *cqs_qp_type_name(u8 type);

#endif
