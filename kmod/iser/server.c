// SPDX-License-Identifier: GPL-2.0
/* Listens on one address, and gives each initiator that connects a target of its own. */
#include <linux/jhash.h>
#include <linux/slab.h>
#include <net/ipv6.h>
#include <rdma/ib_cm.h>

#include "iser/cm.h"
#include "iser/server.h"
#include "iser/workload.h"

struct cqs_server {
	struct cqs_server_params params;
	struct work_struct reaper;

	struct mutex lock; /* protects the next three */
	struct rdma_cm_id *listener;
	struct list_head sessions;
	struct cqs_server_status status;

	bool closing;
};

struct session {
	struct list_head node;
	struct cqs_server *server;
	struct cqs_verdict verdict;
	bool ended;
	struct cqs_target target;
};

static void session_ended(struct cqs_conn *conn)
{
	struct session *session = container_of(conn, struct session, target.conn);

	WRITE_ONCE(session->ended, true);
	queue_work(system_long_wq, &session->server->reaper);
}

static const struct cqs_conn_ops session_ops = {
	.side = CQS_TARGET,
	.turn = cqs_target_turn,
	.ended = session_ended,
	.release = cqs_target_release,
};

static struct session *next_to_reap(struct cqs_server *server)
{
	struct session *session, *found = NULL;

	mutex_lock(&server->lock);
	list_for_each_entry(session, &server->sessions, node) {
		if (READ_ONCE(session->ended) || READ_ONCE(server->closing)) {
			found = session;
			list_del(&found->node);
			break;
		}
	}
	mutex_unlock(&server->lock);
	return found;
}

/* An rdma_cm id cannot be destroyed from a handler, nor a QP drained from its own completion. */
static void reap(struct work_struct *work)
{
	struct cqs_server *server = container_of(work, struct cqs_server, reaper);
	struct session *session;

	if (READ_ONCE(server->closing) && server->listener) {
		rdma_destroy_id(server->listener);
		server->listener = NULL;
	}
	while ((session = next_to_reap(server))) {
		cqs_cm_close(&session->target.conn);
		mutex_lock(&server->lock);
		server->status.connections--;
		if (session->verdict.failed) {
			server->status.failures++;
			cqs_verdict_read(&session->verdict, server->status.message);
		}
		mutex_unlock(&server->lock);
		kvfree(session);
	}
}

static bool is_local(const struct rdma_cm_id *id)
{
	const struct sockaddr_storage *ours = &id->route.addr.src_addr;
	const struct sockaddr_storage *theirs = &id->route.addr.dst_addr;

	if (ours->ss_family == AF_INET6)
		return ipv6_addr_equal(&((const struct sockaddr_in6 *)ours)->sin6_addr,
				       &((const struct sockaddr_in6 *)theirs)->sin6_addr);
	return ((const struct sockaddr_in *)ours)->sin_addr.s_addr ==
	       ((const struct sockaddr_in *)theirs)->sin_addr.s_addr;
}

static noinline int turn_away(struct rdma_cm_id *id, enum cqs_branch branch)
{
	cqs_iser_count_error(CQS_TARGET, branch, CQS_CALLER);
	rdma_reject(id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
	return -ECONNREFUSED; /* has rdma_cm destroy the id */
}

/* With the lock held, which keeps the reaper from a session that is half made. */
static int admit(struct cqs_server *server, struct rdma_cm_id *id,
		 const struct rdma_conn_param *request)
{
	struct cqs_server_params *params = &server->params;
	struct ib_qp_init_attr attr;
	struct session *session;
	struct cqs_conn *conn;

	if (server->status.connections == params->max_connections ||
	    (params->verdict && !is_local(id)))
		return turn_away(id, CQS_ERR_TOO_MANY);
	session = kvzalloc(sizeof(*session), GFP_KERNEL);
	if (!session)
		return turn_away(id, CQS_ERR_NO_RESOURCES);

	conn = &session->target.conn;
	session->server = server;
	cqs_verdict_init(&session->verdict);
	cqs_conn_init(conn, &session_ops, params->verdict ?: &session->verdict,
		      server->status.accepted++);
	cqs_cm_adopt(conn, id);
	list_add_tail(&session->node, &server->sessions);
	server->status.connections++;
	if (!cqs_target_open(&session->target, &params->target, &attr) &&
	    !cqs_cm_create_qp(conn, &attr) && !cqs_target_prepare(&session->target) &&
	    !cqs_cm_accept(conn, request))
		cqs_conn_run(conn);
	return 0;
}

static int listener_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct cqs_server *server = id->context;
	int err = 0;

	mutex_lock(&server->lock);
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		err = admit(server, id, &event->param.conn);
	} else if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL ||
		   event->event == RDMA_CM_EVENT_ADDR_CHANGE) {
		server->status.done = true;
		WRITE_ONCE(server->closing, true);
		queue_work(system_long_wq, &server->reaper);
	}
	mutex_unlock(&server->lock);
	return err;
}

static int bind_to(struct cqs_server *server)
{
	struct rdma_cm_id *id =
		rdma_create_id(&init_net, listener_event, server, RDMA_PS_TCP, IB_QPT_RC);
	int err;

	if (IS_ERR(id))
		return PTR_ERR(id);
	server->listener = id;
	err = rdma_bind_addr(id, (struct sockaddr *)&server->params.address);
	/* A wildcard or loopback address binds to no device, and would listen on all. */
	if (err == -ENODEV || (!err && !id->device))
		return -EADDRNOTAVAIL;
	server->status.address = id->route.addr.src_addr;
	return err;
}

static int make_disk(struct cqs_server *server)
{
	struct cqs_target_config *target = &server->params.target;
	u64 size = server->params.size;

	snprintf(target->portal, sizeof(target->portal), "%pIScp", &server->status.address);
	target->unit.sectors = size / CQS_SECTOR_SIZE;
	target->unit.serial = cqs_scramble((u64)jhash(target->name, strlen(target->name), 0) << 32 |
					   jhash(target->portal, strlen(target->portal), 0));
	return cqs_ram_is_affordable(size) ? cqs_ram_init(&target->disk, size) : -ENOMEM;
}

/* -EADDRNOTAVAIL means that no RDMA device has the address. */
int cqs_server_start(const struct cqs_server_params *params, struct cqs_server **result)
{
	struct cqs_server *server = kzalloc(sizeof(*server), GFP_KERNEL);
	int err;

	if (!server)
		return -ENOMEM;
	server->params = *params;
	if (params->faults.kind)
		server->params.target.faults = &server->params.faults;
	mutex_init(&server->lock);
	INIT_LIST_HEAD(&server->sessions);
	INIT_WORK(&server->reaper, reap);

	/* The lock keeps a device's removal from destroying the listener under us. */
	mutex_lock(&server->lock);
	err = bind_to(server) ?: make_disk(server);
	if (!err)
		err = rdma_listen(server->listener, params->max_connections);
	mutex_unlock(&server->lock);
	if (err)
		cqs_server_free(server);
	else
		*result = server;
	return err;
}

struct cqs_ram *cqs_server_disk(struct cqs_server *server)
{
	return &server->params.target.disk;
}

void cqs_server_read(struct cqs_server *server, struct cqs_server_status *status)
{
	mutex_lock(&server->lock);
	*status = server->status;
	mutex_unlock(&server->lock);
}

/* From now on, an initiator that disconnects without a logout is no error. */
void cqs_server_expect_end(struct cqs_server *server)
{
	struct session *session;

	mutex_lock(&server->lock);
	list_for_each_entry(session, &server->sessions, node)
		WRITE_ONCE(session->target.conn.leaving, true);
	mutex_unlock(&server->lock);
}

void cqs_server_free(struct cqs_server *server)
{
	WRITE_ONCE(server->closing, true);
	queue_work(system_long_wq, &server->reaper);
	flush_work(&server->reaper);
	cancel_work_sync(&server->reaper); /* the last sessions may have queued it again */
	cqs_ram_destroy(&server->params.target.disk);
	kfree(server);
}
