// SPDX-License-Identifier: GPL-2.0
/* Connects, accepts and disconnects through rdma_cm. A failure leaves its reason in the verdict. */
#include "iser/cm.h"

#define LOGIN_ADVICE " during the login: check the target's name, and whom it admits"
#define RESOLVE_MS 5000

/* One less than "for ever", so that a peer without receives is an error and not a hang. */
#define RNR_RETRIES 6
#define RETRIES 7

static int cm_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct cqs_conn *conn = id->context;
	const struct sockaddr *peer = (const struct sockaddr *)&id->route.addr.dst_addr;

	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
	case RDMA_CM_EVENT_ESTABLISHED:
		smp_store_release(&conn->cm_event, event->event); /* pairs with await() */
		wake_up_all(&conn->verdict->news);
		break;
	case RDMA_CM_EVENT_ADDR_ERROR:
	case RDMA_CM_EVENT_ROUTE_ERROR:
		cqs_conn_fail(
			conn, CQS_ERR_CONNECT_FAILED,
			"no RDMA device reaches %pISc (%pe): check the address, the route and 'rdma link'",
			peer, ERR_PTR(event->status));
		break;
	case RDMA_CM_EVENT_REJECTED:
		cqs_conn_fail(
			conn, CQS_ERR_CONNECT_FAILED,
			"%pIScp refused the connection (%s): check that an iSER target listens there and has room",
			peer, rdma_reject_msg(id, event->status));
		break;
	case RDMA_CM_EVENT_UNREACHABLE:
	case RDMA_CM_EVENT_CONNECT_ERROR:
		cqs_conn_fail(conn, CQS_ERR_CONNECT_FAILED, "connecting with %pIScp failed: %s",
			      peer, rdma_event_msg(event->event));
		break;
	case RDMA_CM_EVENT_DISCONNECTED:
		/* LIO disconnects straight after a refusal, which is then often lost. */
		cqs_conn_fail(conn, CQS_ERR_DISCONNECTED, "the peer disconnected%s",
			      READ_ONCE(conn->awaits_login) ? LOGIN_ADVICE : "");
		conn->ops->ended(conn);
		break;
	case RDMA_CM_EVENT_ADDR_CHANGE:
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		/* The removal waits until the id is destroyed, which is why that comes last. */
		cqs_conn_fail(conn, CQS_ERR_DISCONNECTED, "its device or address was removed");
		conn->ops->ended(conn);
		break;
	default:
		break;
	}
	return 0;
}

static int failed(struct cqs_conn *conn, const char *what, int err)
{
	if (err)
		cqs_conn_fail(conn, CQS_ERR_CONNECT_FAILED, "could not %s (%pe)", what,
			      ERR_PTR(err));
	return err;
}

static int await(struct cqs_conn *conn, enum rdma_cm_event_type event, u64 timeout_ns,
		 const bool *give_up)
{
	if (wait_event_idle_timeout(conn->verdict->news,
				    /* Pairs with cm_event(). */
				    smp_load_acquire(&conn->cm_event) == event ||
					    READ_ONCE(conn->halted) || READ_ONCE(*give_up),
				    nsecs_to_jiffies(timeout_ns) + 1))
		return READ_ONCE(conn->halted) || READ_ONCE(*give_up) ? -ECONNABORTED : 0;
	cqs_conn_fail(conn, CQS_ERR_TIMEOUT, "%pIScp does not answer a connection request",
		      &conn->cm_id->route.addr.dst_addr);
	return -ETIMEDOUT;
}

/* Finds the device that reaches @address. */
int cqs_cm_resolve(struct cqs_conn *conn, const struct sockaddr_storage *address,
		   const bool *give_up)
{
	const u64 patience = 2ULL * RESOLVE_MS * NSEC_PER_MSEC;
	struct rdma_cm_id *id = rdma_create_id(&init_net, cm_event, conn, RDMA_PS_TCP, IB_QPT_RC);
	int err;

	if (IS_ERR(id))
		return failed(conn, "create an rdma_cm id", PTR_ERR(id));
	conn->cm_id = id;
	err = rdma_resolve_addr(id, NULL, (const struct sockaddr *)address, RESOLVE_MS);
	err = failed(conn, "find an RDMA device that reaches the address", err) ?:
		      await(conn, RDMA_CM_EVENT_ADDR_RESOLVED, patience, give_up);
	if (err)
		return err;
	conn->device = id->device;
	conn->port = id->port_num;
	return failed(conn, "resolve the route", rdma_resolve_route(id, RESOLVE_MS)) ?:
		       await(conn, RDMA_CM_EVENT_ROUTE_RESOLVED, patience, give_up);
}

int cqs_cm_create_qp(struct cqs_conn *conn, struct ib_qp_init_attr *attr)
{
	int err = rdma_create_qp(conn->cm_id, conn->pd, attr);

	if (err)
		cqs_conn_fail(
			conn, CQS_ERR_NO_RESOURCES,
			"the device gave no QP of %u sends and %u receives (%pe): lower the depth or the connections",
			attr->cap.max_send_wr, attr->cap.max_recv_wr, ERR_PTR(err));
	conn->qp = conn->cm_id->qp;
	return err;
}

static struct iser_cm_hdr capabilities(const struct cqs_conn *conn)
{
	return (struct iser_cm_hdr){
		.flags = ISER_ZBVA_NOT_SUP |
			 (conn->remote_invalidation ? 0 : ISER_SEND_W_INV_NOT_SUP),
	};
}

int cqs_cm_connect(struct cqs_conn *conn, u64 timeout_ns, const bool *give_up)
{
	struct iser_cm_hdr header = capabilities(conn);
	struct rdma_conn_param param = {
		.private_data = &header,
		.private_data_len = sizeof(header),
		.responder_resources = min(conn->device->attrs.max_qp_rd_atom, U8_MAX - 1),
		.initiator_depth = 1,
		.retry_count = RETRIES,
		.rnr_retry_count = RNR_RETRIES,
	};

	return failed(conn, "connect", rdma_connect(conn->cm_id, &param)) ?:
		       await(conn, RDMA_CM_EVENT_ESTABLISHED, timeout_ns, give_up);
}

/* Takes over @id, from within the handler of its connection request. */
void cqs_cm_adopt(struct cqs_conn *conn, struct rdma_cm_id *id)
{
	conn->cm_id = id;
	conn->device = id->device;
	conn->port = id->port_num;
	id->context = conn;
	id->event_handler = cm_event;
}

int cqs_cm_accept(struct cqs_conn *conn, const struct rdma_conn_param *request)
{
	const struct ib_device_attr *limits = &conn->device->attrs;
	const struct iser_cm_hdr *theirs = request->private_data;
	struct iser_cm_hdr ours;
	struct rdma_conn_param param = {
		.private_data = &ours,
		.private_data_len = sizeof(ours),
		.initiator_depth =
			min_t(int, request->initiator_depth, limits->max_qp_init_rd_atom),
		.responder_resources = min_t(int, request->responder_resources, 1),
		.rnr_retry_count = RNR_RETRIES,
	};

	if (!theirs || request->private_data_len < sizeof(*theirs) ||
	    (theirs->flags & ISER_SEND_W_INV_NOT_SUP))
		conn->remote_invalidation = false;
	ours = capabilities(conn);
	return failed(conn, "accept", rdma_accept(conn->cm_id, &param));
}

/* Undoes as much as was done, from cqs_conn_init() on. */
void cqs_cm_close(struct cqs_conn *conn)
{
	cqs_conn_halt(conn);
	if (conn->qp)
		rdma_disconnect(conn->cm_id);
	cqs_conn_drain(conn);
	if (conn->qp)
		rdma_destroy_qp(conn->cm_id);
	cqs_conn_close(conn);
	if (conn->cm_id)
		rdma_destroy_id(conn->cm_id);
}
