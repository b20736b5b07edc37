// SPDX-License-Identifier: GPL-2.0
#include <net/ipv6.h>
#include <rdma/ib_cache.h>

#include "watch/qp_info.h"
#include "watch/quirks.h"

#define CONNECTION_MASK                                                                  \
	(IB_QP_AV | IB_QP_DEST_QPN | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | \
	 IB_QP_MIN_RNR_TIMER)

const char *cqs_qp_state_name(u8 state)
{
	static const char *const names[] = {
		[IB_QPS_RESET] = "reset", [IB_QPS_INIT] = "init", [IB_QPS_RTR] = "rtr",
		[IB_QPS_RTS] = "rts",	  [IB_QPS_SQD] = "sqd",	  [IB_QPS_SQE] = "sqe",
		[IB_QPS_ERR] = "err",
	};

	return state < ARRAY_SIZE(names) ? names[state] : NULL;
}

const char *cqs_qp_type_name(u8 type)
{
	static const char *const names[] = {
		[IB_QPT_SMI] = "smi",	      [IB_QPT_GSI] = "gsi",
		[IB_QPT_RC] = "rc",	      [IB_QPT_UC] = "uc",
		[IB_QPT_UD] = "ud",	      [IB_QPT_RAW_PACKET] = "raw_packet",
		[IB_QPT_XRC_INI] = "xrc_ini", [IB_QPT_XRC_TGT] = "xrc_tgt",
	};

	return (type < ARRAY_SIZE(names) ? names[type] : NULL) ?: "driver";
}

/* Some drivers answer a query with port 0, and iWARP's QPs may never be given one. */
static u8 port_of(const struct ib_qp *qp, u32 told)
{
	if (!told)
		told = qp->port ?: qp->device->phys_port_cnt == 1;
	return rdma_is_port_valid(qp->device, told) ? told : 0;
}

/* From what the core holds. The driver is not asked. */
void cqs_qp_info_init(struct cqs_qp_info *info, const struct ib_qp *qp)
{
	*info = (struct cqs_qp_info){
		.driver = cqs_quirks_of(qp->device)->driver,
		.since_ns = ktime_get_mono_fast_ns(),
		.adopted = true,
		.is_iwarp = rdma_protocol_iwarp(qp->device, rdma_start_port(qp->device)),
		.type = min_t(u32, qp->qp_type, U8_MAX),
		.state = CQS_QPS_UNKNOWN,
		.port = port_of(qp, 0),
	};
}

static void take_sizes(struct cqs_qp_info *info, const struct ib_qp_cap *cap)
{
	info->max_send_wr = max(info->max_send_wr, cap->max_send_wr);
	info->max_recv_wr = max(info->max_recv_wr, cap->max_recv_wr);
	info->max_send_sge = max(info->max_send_sge, cap->max_send_sge);
	info->max_recv_sge = max(info->max_recv_sge, cap->max_recv_sge);
}

static void take_srq_size(struct cqs_qp_info *info, struct ib_srq *srq)
{
	struct ib_srq_attr attr = {};

	if (ib_query_srq(srq, &attr))
		attr = (struct ib_srq_attr){};
	info->max_recv_wr = attr.max_wr;
	info->max_recv_sge = attr.max_sge;
}

void cqs_qp_info_created(struct cqs_qp_info *info, struct ib_qp *qp,
			 const struct ib_qp_init_attr *init)
{
	cqs_qp_info_init(info, qp);
	info->adopted = false;
	info->state = IB_QPS_RESET;
	info->all_signalled = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	take_sizes(info, &init->cap);
	if (qp->srq)
		take_srq_size(info, qp->srq);
}

static void format_gid(char *text, const union ib_gid *gid)
{
	const struct in6_addr *address = (const struct in6_addr *)gid;

	if (ipv6_addr_v4mapped(address))
		snprintf(text, INET6_ADDRSTRLEN, "%pI4", &address->s6_addr32[3]);
	else
		snprintf(text, INET6_ADDRSTRLEN, "%pI6c", address);
}

/* @source is the core's own entry for the local GID, or NULL. */
static void take_path(struct cqs_qp_info *info, struct ib_device *device,
		      const struct rdma_ah_attr *path, const struct ib_gid_attr *source)
{
	const struct ib_global_route *route = rdma_ah_read_grh(path);
	struct cqs_connection *connection = &info->connection;
	struct ib_port_attr port_attr;
	union ib_gid gid;

	if (rdma_ah_get_ah_flags(path) & IB_AH_GRH) {
		format_gid(connection->remote, &route->dgid);
		if (source)
			format_gid(connection->local, &source->gid);
		else if (info->port && !cqs_quirks_of(device)->gid_index_is_hardware &&
			 !rdma_query_gid(device, info->port, route->sgid_index, &gid))
			format_gid(connection->local, &gid);
		return;
	}
	/* Some RoCE drivers keep the path to themselves, and asking their port would take RTNL. */
	if (!info->port || !rdma_protocol_ib(device, info->port))
		return;
	snprintf(connection->remote, INET6_ADDRSTRLEN, "lid %u", rdma_ah_get_dlid(path));
	if (!ib_query_port(device, info->port, &port_attr))
		snprintf(connection->local, INET6_ADDRSTRLEN, "lid %u",
			 port_attr.lid | rdma_ah_get_path_bits(path));
}

static void take_attributes(struct cqs_qp_info *info, const struct ib_qp *qp,
			    const struct ib_qp_attr *attr, int mask,
			    const struct ib_gid_attr *source)
{
	struct cqs_connection *connection = &info->connection;

	if (mask & IB_QP_STATE) {
		info->state = attr->qp_state;
		info->reached_rts |= attr->qp_state == IB_QPS_RTS;
	}
	if (mask & IB_QP_PORT)
		info->port = port_of(qp, attr->port_num);
	if (mask & IB_QP_PATH_MTU)
		info->mtu = max(ib_mtu_enum_to_int(attr->path_mtu), 0);
	if (mask & IB_QP_AV)
		take_path(info, qp->device, &attr->ah_attr, source);
	connection->known = mask & CONNECTION_MASK;
	connection->peer_qpn = attr->dest_qp_num;
	connection->retry_cnt = attr->retry_cnt;
	connection->rnr_retry = attr->rnr_retry;
	connection->timeout = attr->timeout;
	connection->min_rnr_timer = attr->min_rnr_timer;
}

/* What the consumer has just set, which is surer than what a driver tells afterwards. */
void cqs_qp_info_modified(struct cqs_qp_info *info, const struct ib_qp *qp,
			  const struct ib_qp_attr *attr, int mask)
{
	cqs_qp_info_init(info, qp);
	take_attributes(info, qp, attr, mask, attr->ah_attr.grh.sgid_attr);
}

/* If the driver does not answer, the state stays unknown. Only a QP that @is_alive holds its GID. */
void cqs_qp_info_query(struct cqs_qp_info *info, struct ib_qp *qp, bool is_alive)
{
	int mask = IB_QP_STATE | IB_QP_CAP | IB_QP_PORT | IB_QP_PATH_MTU | CONNECTION_MASK;
	struct ib_qp_init_attr init = {};
	struct ib_qp_attr attr = {};

	cqs_qp_info_init(info, qp);
	mask &= ~cqs_quirks_of(qp->device)->query_omits;
	if (ib_query_qp(qp, &attr, mask, &init))
		return;

	/* Drivers differ in which of the two they fill in. */
	take_sizes(info, &attr.cap);
	take_sizes(info, &init.cap);
	if (qp->srq)
		take_srq_size(info, qp->srq);
	if (!attr.dest_qp_num)
		mask &= ~(CONNECTION_MASK | IB_QP_PATH_MTU);
	take_attributes(info, qp, &attr, mask, is_alive ? READ_ONCE(qp->av_sgid_attr) : NULL);
}

static void update_connection(struct cqs_connection *connection, const struct cqs_connection *news)
{
	if (news->known & IB_QP_DEST_QPN)
		connection->peer_qpn = news->peer_qpn;
	if (news->known & IB_QP_RETRY_CNT)
		connection->retry_cnt = news->retry_cnt;
	if (news->known & IB_QP_RNR_RETRY)
		connection->rnr_retry = news->rnr_retry;
	if (news->known & IB_QP_TIMEOUT)
		connection->timeout = news->timeout;
	if (news->known & IB_QP_MIN_RNR_TIMER)
		connection->min_rnr_timer = news->min_rnr_timer;
	if (news->local[0])
		strscpy(connection->local, news->local, sizeof(connection->local));
	if (news->remote[0])
		strscpy(connection->remote, news->remote, sizeof(connection->remote));
	connection->known |= news->known;
}

/* Takes over what @news knows. Any context. */
void cqs_qp_info_update(struct cqs_qp_info *info, const struct cqs_qp_info *news)
{
	if (news->state != CQS_QPS_UNKNOWN)
		info->state = news->state;
	info->reached_rts |= news->reached_rts;
	info->port = news->port ?: info->port;
	info->mtu = news->mtu ?: info->mtu;
	info->max_send_wr = info->max_send_wr ?: news->max_send_wr;
	info->max_recv_wr = info->max_recv_wr ?: news->max_recv_wr;
	info->max_send_sge = info->max_send_sge ?: news->max_send_sge;
	info->max_recv_sge = info->max_recv_sge ?: news->max_recv_sge;
	update_connection(&info->connection, &news->connection);
}

enum cqs_established cqs_qp_info_established(const struct cqs_qp_info *info)
{
	/* The side that accepts goes to RTS before it knows that its answer has arrived. */
	bool awaits_peer = !info->adopted && !info->pid && info->ends.side;

	if (info->ends.established || (info->reached_rts && !awaits_peer))
		return CQS_ESTABLISHED;
	/* An iWARP driver goes to RTS by itself, and some go back to INIT after a close. */
	if (info->adopted || (info->is_iwarp && !info->ends.side))
		return CQS_PERHAPS_ESTABLISHED;
	return CQS_NEVER_ESTABLISHED;
}
