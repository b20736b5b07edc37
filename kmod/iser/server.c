// SPDX-License-Identifier: GPL-2.0
/* Listens on one address, and gives each initiator that connects a target of its own. */
#include <linux/jhash.h>
#include <linux/slab.h>
#include <net/ipv6.h>
#include <rdma/ib_cm.h>

#include "iser/cleanup.h"
#include "iser/cm.h"
#include "iser/pattern.h"
#include "iser/server.h"

struct cqs_server {
	struct cqs_server_params params;
	struct work_struct reaper;
	struct cqs_cleanup cleanup;
	struct cqs_reservation memory; /* unused by a private target */
	u64 session_size; /* what each reserves when it comes */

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
	.shrink = cqs_target_shrink,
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
		cqs_budget_release(&server->memory, server->session_size);
	}
}

static bool is_same_host(const struct sockaddr_storage *a, const struct sockaddr_storage *b)
{
	if (a->ss_family != b->ss_family)
		return false;
	if (a->ss_family == AF_INET6)
		return ipv6_addr_equal(&((const struct sockaddr_in6 *)a)->sin6_addr,
				       &((const struct sockaddr_in6 *)b)->sin6_addr);
	return ((const struct sockaddr_in *)a)->sin_addr.s_addr ==
	       ((const struct sockaddr_in *)b)->sin_addr.s_addr;
}

static noinline int turn_away(struct rdma_cm_id *id, enum cqs_shortage shortage)
{
	cqs_iser_count_error(CQS_TARGET,
			     shortage == CQS_SHORT_OF_CONNECTIONS ? CQS_ERR_TOO_MANY :
								    CQS_ERR_NO_RESOURCES,
			     CQS_CALLER);
	cqs_cm_reject(id, shortage);
	return -ECONNREFUSED; /* has rdma_cm destroy the id */
}

/* A refusal becomes the server's last failure. */
static struct session *new_session(struct cqs_server *server)
{
	char refusal[CQS_REFUSAL_LEN] = "an allocation failed";
	struct session *session;

	lockdep_assert_held(&server->lock);
	if (!cqs_budget_reserve(&server->memory, server->session_size, refusal)) {
		session = kvzalloc(sizeof(*session), GFP_KERNEL);
		if (session)
			return session;
		cqs_budget_release(&server->memory, server->session_size);
	}
	server->status.failures++;
	snprintf(server->status.message, sizeof(server->status.message),
		 "a connection was refused for lack of memory: %s", refusal);
	return NULL;
}

static int admit(struct cqs_server *server, struct rdma_cm_id *id,
		 const struct rdma_conn_param *request)
{
	struct cqs_server_params *params = &server->params;
	struct ib_qp_init_attr attr;
	struct session *session;
	struct cqs_conn *conn;

	/* It keeps the reaper from a session that is half made. */
	lockdep_assert_held(&server->lock);
	if (server->status.connections == params->max_connections ||
	    (params->verdict && !is_same_host(&params->only_peer, &id->route.addr.dst_addr)))
		return turn_away(id, CQS_SHORT_OF_CONNECTIONS);
	session = new_session(server);
	if (!session)
		return turn_away(id, CQS_SHORT_OF_MEMORY);

	conn = &session->target.conn;
	session->server = server;
	cqs_verdict_init(&session->verdict);
	cqs_conn_init(conn, &session_ops, params->verdict ?: &session->verdict,
		      server->status.accepted++);
	cqs_cm_adopt(conn, id);
	list_add_tail(&session->node, &server->sessions);
	server->status.connections++;
	if (cqs_target_open(&session->target, &params->target, &attr) ||
	    cqs_cm_create_qp(conn, &attr) || cqs_target_prepare(&session->target))
		cqs_cm_reject(id, CQS_SHORT_OF_QUEUES);
	else if (!cqs_cm_accept(conn, request))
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

/* Also learns from the device how much a session takes. */
static int bind_to(struct cqs_server *server)
{
	struct rdma_cm_id *id =
		rdma_create_id(&init_net, listener_event, server, RDMA_PS_TCP, IB_QPT_RC);
	int err;

	if (IS_ERR(id))
		return PTR_ERR(id);
	/* The lock keeps a device's removal from destroying the listener under us. */
	mutex_lock(&server->lock);
	server->listener = id;
	err = cqs_cm_bind(id, &server->params.address);
	server->status.address = id->route.addr.src_addr;
	if (!err)
		server->session_size = cqs_target_footprint(
			&server->params.target, rdma_protocol_iwarp(id->device, id->port_num));
	mutex_unlock(&server->lock);
	return err;
}

static int reserve(struct cqs_server *server, char *refusal)
{
	const struct cqs_server_params *params = &server->params;
	u64 size = cqs_ram_footprint(params->size);

	if (!params->memory)
		return cqs_budget_reserve(&server->memory, size, refusal);
	size += server->session_size * params->max_connections;
	server->session_size = 0;
	return cqs_budget_reserve(params->memory, size, refusal);
}

/* Without the lock: a large disk takes long, and a device's removal would wait for it. */
static int make_disk(struct cqs_server *server)
{
	struct cqs_target_config *target = &server->params.target;
	u64 size = server->params.size;

	snprintf(target->portal, sizeof(target->portal), "%pIScp", &server->status.address);
	target->unit.sectors = size / CQS_SECTOR_SIZE;
	target->unit.serial = cqs_scramble((u64)jhash(target->name, strlen(target->name), 0) << 32 |
					   jhash(target->portal, strlen(target->portal), 0));
	return cqs_ram_init(&target->disk, size);
}

static int start_listening(struct cqs_server *server)
{
	int err = -EADDRNOTAVAIL;

	mutex_lock(&server->lock);
	if (!server->status.done)
		err = rdma_listen(server->listener, server->params.max_connections);
	mutex_unlock(&server->lock);
	return err;
}

/*
 * -EADDRNOTAVAIL means that no RDMA device has the address. @refusal is written only if the budget
 * has no room.
 */
int cqs_server_start(const struct cqs_server_params *params, struct cqs_server **result,
		     char refusal[CQS_REFUSAL_LEN])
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
	cqs_reservation_init(&server->memory, "serve");

	err = bind_to(server) ?: reserve(server, refusal);
	if (!err)
		err = make_disk(server) ?: start_listening(server);
	if (err)
		cqs_server_end(server); /* it has no QP to wait for */
	else
		*result = server;
	return err;
}

struct cqs_ram *cqs_server_disk(struct cqs_server *server)
{
	return &server->params.target.disk;
}

/* With its port. It never changes. */
const struct sockaddr_storage *cqs_server_address(const struct cqs_server *server)
{
	return &server->status.address;
}

/* Can be killed while the driver makes a QP for a new session. */
int cqs_server_read(struct cqs_server *server, struct cqs_server_status *status)
{
	if (mutex_lock_killable(&server->lock))
		return -EINTR;
	*status = server->status;
	mutex_unlock(&server->lock);
	return 0;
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

static void end(void *job)
{
	struct cqs_server *server = job;

	WRITE_ONCE(server->closing, true);
	queue_work(system_long_wq, &server->reaper);
	flush_work(&server->reaper);
	cancel_work_sync(&server->reaper); /* the last sessions may have queued it again */
	cqs_ram_destroy(&server->params.target.disk);
	cqs_budget_release_all(&server->memory);
}

/* Returns when it is gone, however long the driver takes. */
void cqs_server_end(struct cqs_server *server)
{
	end(server);
	kfree(server);
}

/* It may go on ending in the background. */
void cqs_server_free(struct cqs_server *server)
{
	cqs_cleanup_run(&server->cleanup, end, server);
}
