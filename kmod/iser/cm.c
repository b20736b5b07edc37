// SPDX-License-Identifier: GPL-2.0
/* Connects, accepts and disconnects through rdma_cm. A failure leaves its reason in the verdict. */
#include <linux/module.h>
#include <rdma/ib_cm.h>

#include "iser/cm.h"

#define LOGIN_ADVICE " during the login: check the target's name, and whom it admits"
#define RESOLVE_MS 5000

/* One less than "for ever", so that a peer without receives is an error and not a hang. */
#define RNR_RETRIES 6
#define RETRIES 7

/* The private data of a reject. Other initiators ignore it. */
struct rejection {
	char magic[7];
	u8 shortage;
};

#define REJECTION_MAGIC                           \
	{                                         \
		'c', 'q', 's', 'c', 'o', 'p', 'e' \
	}

static const char *shortage_text(const struct rejection *theirs, u8 len)
{
	static const struct rejection ours = { REJECTION_MAGIC };

	if (!theirs || len < sizeof(*theirs) ||
	    memcmp(theirs->magic, ours.magic, sizeof(ours.magic)))
		return NULL;
	switch (theirs->shortage) {
	case CQS_SHORT_OF_CONNECTIONS:
		return "it has all the connections that 'serve --connections' allows";
	case CQS_SHORT_OF_MEMORY:
		return "its memory budget, or its machine's memory, is used up";
	case CQS_SHORT_OF_QUEUES:
		return "it could not get the queues and buffers for another";
	default:
		return NULL;
	}
}

static void rejected(struct cqs_conn *conn, struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	const struct sockaddr *peer = (const struct sockaddr *)&id->route.addr.dst_addr;
	u8 len;
	const void *data = rdma_consumer_reject_data(id, event, &len);
	const char *shortage = shortage_text(data, len);

	if (shortage)
		cqs_conn_fail(
			conn, CQS_ERR_CONNECT_FAILED,
			"the target at %pIScp has no room: %s; lower the connections, or wait until it has room",
			peer, shortage);
	else
		cqs_conn_fail(
			conn, CQS_ERR_CONNECT_FAILED,
			"%pIScp refused the connection (%s): check that an iSER target listens there and has room",
			peer, rdma_reject_msg(id, event->status));
}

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
		rejected(conn, id, event);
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

static int ignore_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	return 0;
}

/*
 * The device that rdma_cm uses for the local @address, or -EADDRNOTAVAIL. The id's context tells the
 * event log that this is only a question, to which "none" is no failure.
 */
int cqs_cm_find_device(const struct sockaddr_storage *address, char name[IB_DEVICE_NAME_MAX])
{
	struct rdma_cm_id *id =
		rdma_create_id(&init_net, ignore_event, THIS_MODULE, RDMA_PS_TCP, IB_QPT_RC);
	int err;

	if (IS_ERR(id))
		return PTR_ERR(id);
	err = cqs_cm_bind(id, address);
	if (!err)
		strscpy(name, id->device->name, IB_DEVICE_NAME_MAX);
	rdma_destroy_id(id);
	return err;
}

/* -EADDRNOTAVAIL means that no RDMA device has the address. */
int cqs_cm_bind(struct rdma_cm_id *id, const struct sockaddr_storage *address)
{
	int err = rdma_bind_addr(id, (struct sockaddr *)address);

	/* A wildcard or loopback address binds to no device, and would listen on all. */
	return err == -ENODEV || (!err && !id->device) ? -EADDRNOTAVAIL : err;
}

/* Finds the device that reaches @address, from @source unless that has no family. */
int cqs_cm_resolve(struct cqs_conn *conn, const struct sockaddr_storage *source,
		   const struct sockaddr_storage *address, const bool *give_up)
{
	const u64 patience = 2ULL * RESOLVE_MS * NSEC_PER_MSEC;
	struct rdma_cm_id *id = rdma_create_id(&init_net, cm_event, conn, RDMA_PS_TCP, IB_QPT_RC);
	int err;

	if (IS_ERR(id))
		return failed(conn, "create an rdma_cm id", PTR_ERR(id));
	conn->cm_id = id;
	err = source->ss_family ? cqs_cm_bind(id, source) : 0;
	if (err)
		return failed(conn, "use the source address on an RDMA device", err);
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

static int create_qp(struct cqs_conn *conn, struct ib_qp_init_attr *attr)
{
	int err = rdma_create_qp(conn->cm_id, conn->pd, attr);

	conn->qp = conn->cm_id->qp;
	return err;
}

int cqs_cm_create_qp(struct cqs_conn *conn, struct ib_qp_init_attr *attr)
{
	return cqs_conn_create_qp(conn, attr, create_qp);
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

/* In place of cqs_cm_accept(), or of cqs_cm_adopt(). */
void cqs_cm_reject(struct rdma_cm_id *id, enum cqs_shortage shortage)
{
	const struct rejection rejection = { REJECTION_MAGIC, shortage };

	rdma_reject(id, &rejection, sizeof(rejection), IB_CM_REJ_CONSUMER_DEFINED);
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
