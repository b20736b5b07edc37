// SPDX-License-Identifier: GPL-2.0
/* Asks the driver about a QP. That can be a slow firmware command: hold no lock. */
#include <net/ipv6.h>
#include <rdma/ib_cache.h>

#include "watch/facts.h"

/* For a driver that will not say. */
#define GUESSED_SIZE 4096

static void format_gid(char *text, const union ib_gid *gid)
{
	const struct in6_addr *address = (const struct in6_addr *)gid;

	if (ipv6_addr_v4mapped(address))
		snprintf(text, INET6_ADDRSTRLEN, "%pI4", &address->s6_addr32[3]);
	else
		snprintf(text, INET6_ADDRSTRLEN, "%pI6c", address);
}

static void describe_ends(struct ib_device *device, const struct rdma_ah_attr *path, u32 port,
			  struct cqs_connection *connection)
{
	struct ib_port_attr port_attr;
	union ib_gid gid;

	if (rdma_ah_get_ah_flags(path) & IB_AH_GRH) {
		format_gid(connection->remote, &rdma_ah_read_grh(path)->dgid);
		if (!rdma_query_gid(device, port, rdma_ah_read_grh(path)->sgid_index, &gid))
			format_gid(connection->local, &gid);
		return;
	}
	/* Some RoCE drivers keep the path to themselves, and asking their port would take RTNL. */
	if (!rdma_protocol_ib(device, port))
		return;
	snprintf(connection->remote, INET6_ADDRSTRLEN, "lid %u", rdma_ah_get_dlid(path));
	if (!ib_query_port(device, port, &port_attr))
		snprintf(connection->local, INET6_ADDRSTRLEN, "lid %u",
			 port_attr.lid | rdma_ah_get_path_bits(path));
}

u32 cqs_facts_srq_size(struct ib_srq *srq)
{
	struct ib_srq_attr attr = {};

	return ib_query_srq(srq, &attr) || !attr.max_wr ? GUESSED_SIZE : attr.max_wr;
}

void cqs_facts_query(struct ib_qp *qp, struct cqs_facts *facts)
{
	const int mask = IB_QP_STATE | IB_QP_CAP | IB_QP_AV | IB_QP_PORT | IB_QP_DEST_QPN |
			 IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MIN_RNR_TIMER;
	struct ib_qp_init_attr init = {};
	struct ib_qp_attr attr = {};

	if (ib_query_qp(qp, &attr, mask, &init))
		attr = (struct ib_qp_attr){};

	/* Drivers differ in which of the two they fill in. */
	*facts = (struct cqs_facts){
		.in_error = attr.qp_state == IB_QPS_ERR,
		.max_send_wr = max(attr.cap.max_send_wr, init.cap.max_send_wr) ?: GUESSED_SIZE,
		.max_recv_wr = max(attr.cap.max_recv_wr, init.cap.max_recv_wr) ?: GUESSED_SIZE,
	};
	if (qp->srq)
		facts->max_recv_wr = cqs_facts_srq_size(qp->srq);
	if (!attr.dest_qp_num || !attr.port_num || !rdma_is_port_valid(qp->device, attr.port_num))
		return;

	facts->connection = (struct cqs_connection){
		.known = true,
		.retry_cnt = attr.retry_cnt,
		.rnr_retry = attr.rnr_retry,
		.timeout = attr.timeout,
		.min_rnr_timer = attr.min_rnr_timer,
		.peer_qpn = attr.dest_qp_num,
	};
	describe_ends(qp->device, &attr.ah_attr, attr.port_num, &facts->connection);
}
