// SPDX-License-Identifier: GPL-2.0
#include "preload/cm_steps.h"
#include "preload/control_lock.h"
#include "preload/events.h"
#include "preload/pool.h"
#include "preload/shared.h"
#include "record/event_reason.h"

#define REJECTED_BY_CONSUMER 28
#define NO_EVENT (-1)

enum phase {
	IDLE,
	LISTENING,
	RESOLVING,
	CONNECTING,
	REQUESTED,
	ACCEPTING,
	ESTABLISHED,
	ENDED,
};

/* Protected by the control lock */
struct id_state {
	struct cqs_entry entry;
	u32 serial;
	u32 qpn;
	enum phase phase;
	int last_event;
	struct cqs_endpoints ends;
};

/* One step of one id, on its way to the log. */
struct step {
	struct rdma_cm_id *id;
	struct id_state *state;
	struct id_state spare;
	struct cqs_event event;
};

static struct cqs_map states;
static struct cqs_record_pool pool = { sizeof(struct id_state) };

static struct id_state *find_state(const struct rdma_cm_id *id)
{
	return (struct id_state *)cqs_map_find(&states, (uintptr_t)id);
}

static void forget(const struct rdma_cm_id *id)
{
	struct id_state *state = find_state(id);

	if (!state)
		return;
	cqs_map_remove(&states, &state->entry);
	cqs_pool_give(&pool, state);
}

static struct id_state *add_state(const struct rdma_cm_id *id, struct id_state *spare)
{
	struct id_state *state = cqs_pool_take(&pool) ?: spare;
	static u32 last_serial;

	*state = (struct id_state){ .serial = ++last_serial, .last_event = NO_EVENT };
	if (state != spare)
		cqs_map_add(&states, &state->entry, (uintptr_t)id);
	return state;
}

/* Leaves @address as it is if @from has none. */
static void take_address(struct cqs_address *address, const struct sockaddr *from)
{
	const struct sockaddr_in6 *ipv6 = (const void *)from;
	const struct sockaddr_in *ipv4 = (const void *)from;

	if (from && from->sa_family == AF_INET) {
		*address = (struct cqs_address){ .port = ntohs(ipv4->sin_port),
						 .family = CQS_ADDRESS_IPV4 };
		memcpy(address->bytes, &ipv4->sin_addr, sizeof(ipv4->sin_addr));
	} else if (from && from->sa_family == AF_INET6) {
		*address = cqs_address_of_gid(ipv6->sin6_addr.s6_addr);
		address->port = ntohs(ipv6->sin6_port);
	}
}

static void begin(struct step *step, struct rdma_cm_id *id)
{
	const struct cqs_context *context = id->verbs ? cqs_context_find(id->verbs) : NULL;

	step->id = id;
	step->state = find_state(id) ?: add_state(id, &step->spare);
	take_address(&step->state->ends.local, rdma_get_local_addr(id));
	take_address(&step->state->ends.remote, rdma_get_peer_addr(id));
	step->event = cqs_event_of(context ? context->device : NULL, 0, NULL);
	step->event.port = id->port_num;
}

static void log_step(struct step *step, enum phase phase, enum cqs_event_type type,
		     const char *subject)
{
	step->state->phase = phase;
	step->event.type = type;
	step->event.cm_id = step->state->serial;
	step->event.qpn = step->state->qpn;
	step->event.ends = step->state->ends;
	cqs_event_set(step->event.subject, subject);
	cqs_events_log(&step->event);
}

static void tell_qp(const struct step *step)
{
	const struct rdma_cm_id *id = step->id;
	const struct cqs_context *context = id->verbs ? cqs_context_find(id->verbs) : NULL;
	struct cqs_queue *queue = context ? cqs_queue_numbered(context, step->state->qpn) : NULL;

	if (!queue || id->qp_type == IBV_QPT_UD)
		return;
	queue->info.ends = step->state->ends;
	/* There the kernel moves the QP. */
	if (queue->info.ends.established && context->device->is_iwarp)
		queue->info.state = IBV_QPS_RTS;
	cqs_queue_publish(queue);
}

/* Only while the program connects or accepts: later it may destroy the QP and leave the pointer. */
static void take_qp(struct step *step, enum cqs_cm_side side, const struct rdma_conn_param *param)
{
	step->state->ends.side = side;
	if (step->id->qp)
		step->state->qpn = step->id->qp->qp_num;
	else if (param)
		step->state->qpn = param->qp_num;
	tell_qp(step);
}

static void add_reject(struct step *step, int reason, const void *data, size_t len)
{
	const struct ibv_context *verbs = step->id->verbs;

	/* iWARP has no reasons, only errors. */
	if (verbs && verbs->device->transport_type != IBV_TRANSPORT_IWARP) {
		cqs_event_add(&step->event, CQS_NUMBER_REASON, (u32)reason, 0);
		if (reason != REJECTED_BY_CONSUMER)
			return;
	}
	step->event.ends = step->state->ends;
	cqs_event_add_reject_data(&step->event, data, len);
}

void cqs_cm_resolving(struct rdma_cm_id *id, const struct sockaddr *source,
		      const struct sockaddr *destination)
{
	struct step step;

	CQS_LOCKED;
	begin(&step, id);
	step.state->ends.side = CQS_CM_SIDE_ACTIVE;
	step.state->last_event = NO_EVENT;
	take_address(&step.state->ends.local, source);
	take_address(&step.state->ends.remote, destination);
	log_step(&step, RESOLVING, CQS_EVENT_RESOLVING, NULL);
}

void cqs_cm_connecting(struct rdma_cm_id *id, const struct rdma_conn_param *param)
{
	struct step step;

	CQS_LOCKED;
	begin(&step, id);
	take_qp(&step, CQS_CM_SIDE_ACTIVE, param);
	log_step(&step, CONNECTING, CQS_EVENT_CONNECTING, NULL);
}

void cqs_cm_accepting(struct rdma_cm_id *id, const struct rdma_conn_param *param)
{
	bool is_datagram = id->qp_type == IBV_QPT_UD;
	struct step step;

	CQS_LOCKED;
	begin(&step, id);
	if (step.state->ends.side == CQS_CM_SIDE_ACTIVE)
		return;
	take_qp(&step, CQS_CM_SIDE_PASSIVE, param);
	/* A datagram service has answered, and no connection follows. */
	log_step(&step, is_datagram ? ENDED : ACCEPTING, CQS_EVENT_ACCEPTING,
		 is_datagram ? "ud" : NULL);
}

void cqs_cm_rejecting(struct rdma_cm_id *id, const void *data, u8 len)
{
	struct step step;

	CQS_LOCKED;
	begin(&step, id);
	if (step.state->phase == ENDED)
		return;
	add_reject(&step, REJECTED_BY_CONSUMER, data, len);
	log_step(&step, ENDED, CQS_EVENT_REJECTING, NULL);
}

/* A program need not read the event which says that what it accepted is established. */
static bool is_connected(const struct step *step)
{
	return step->id->qp_type != IBV_QPT_UD &&
	       (step->state->phase == ESTABLISHED || step->state->phase == ACCEPTING);
}

/* Programs also call this to answer the peer's disconnect, and after a failed connect. */
void cqs_cm_disconnecting(struct rdma_cm_id *id)
{
	struct step step;

	CQS_LOCKED;
	begin(&step, id);
	if (is_connected(&step))
		log_step(&step, ENDED, CQS_EVENT_DISCONNECTED, "local");
}

static void log_destruction(struct step *step)
{
	static const char *const waiting_at[ENDED + 1] = {
		[RESOLVING] = "resolving",
		[CONNECTING] = "connecting",
		[REQUESTED] = "connect_request",
	};
	enum phase phase = step->state->phase;

	if (waiting_at[phase]) {
		log_step(step, ENDED, CQS_EVENT_ABANDONED, waiting_at[phase]);
	} else if (is_connected(step)) {
		cqs_event_set(step->event.detail, "destroyed");
		log_step(step, ENDED, CQS_EVENT_DISCONNECTED, "local");
	} else if (phase == LISTENING) {
		log_step(step, ENDED, CQS_EVENT_LISTENER_CLOSED, NULL);
	}
}

void cqs_cm_destroying(struct rdma_cm_id *id)
{
	struct step step;

	CQS_LOCKED;
	if (!find_state(id))
		return;
	begin(&step, id);
	log_destruction(&step);
	forget(id);
}

static void log_failure(struct step *step, const char *function, int err)
{
	step->event.error = cqs_errno_of(err);
	log_step(step, ENDED, CQS_EVENT_CM_FAILED, function);
}

void cqs_cm_bound(struct rdma_cm_id *id, const struct sockaddr *address, int err)
{
	struct step step;

	CQS_LOCKED;
	if (!err)
		return;
	begin(&step, id);
	take_address(&step.state->ends.local, address);
	log_failure(&step, "rdma_bind_addr", err);
}

void cqs_cm_listened(struct rdma_cm_id *id, int err)
{
	struct step step;

	CQS_LOCKED;
	begin(&step, id);
	if (err)
		log_failure(&step, "rdma_listen", err);
	else
		log_step(&step, LISTENING, CQS_EVENT_LISTENING, NULL);
}

static void on_disconnected(struct step *step, int status)
{
	const struct ibv_context *verbs = step->id->verbs;

	if (step->state->phase == ENDED) {
		if (status == -ETIMEDOUT)
			log_step(step, ENDED, CQS_EVENT_CM_EVENT, "disconnect_unanswered");
		return;
	}
	/* iWARP reports a connection that the adapter has ended in the same way. */
	if (verbs && verbs->device->transport_type == IBV_TRANSPORT_IWARP)
		cqs_event_set(step->event.detail, "or_adapter");
	log_step(step, ENDED, CQS_EVENT_DISCONNECTED, "peer");
}

static void on_event(struct step *step, const struct rdma_cm_event *event)
{
	const struct rdma_conn_param *param = &event->param.conn;
	struct id_state *state = step->state;

	state->last_event = event->event;
	if (event->status < 0)
		step->event.error = cqs_errno_of(event->status);
	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		return log_step(step, IDLE, CQS_EVENT_RESOLVED, "address");
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		return log_step(step, IDLE, CQS_EVENT_RESOLVED, "route");
	case RDMA_CM_EVENT_ADDR_ERROR:
		return log_step(step, ENDED, CQS_EVENT_NO_ROUTE, "address");
	case RDMA_CM_EVENT_ROUTE_ERROR:
		return log_step(step, ENDED, CQS_EVENT_NO_ROUTE, "route");
	case RDMA_CM_EVENT_CONNECT_REQUEST:
		state->ends.side = CQS_CM_SIDE_PASSIVE;
		if (step->id->qp_type != IBV_QPT_UD && param->qp_num)
			cqs_event_add(&step->event, CQS_NUMBER_PEER_QPN, param->qp_num, 0);
		return log_step(step, REQUESTED, CQS_EVENT_CONNECT_REQUEST, NULL);
	case RDMA_CM_EVENT_CONNECT_RESPONSE: /* for a program that moves its QP by itself */
	case RDMA_CM_EVENT_ESTABLISHED:
		state->ends.established = true;
		tell_qp(step);
		return log_step(step, ESTABLISHED, CQS_EVENT_ESTABLISHED, NULL);
	case RDMA_CM_EVENT_REJECTED:
		add_reject(step, event->status, param->private_data, param->private_data_len);
		return log_step(step, ENDED, CQS_EVENT_REJECTED, NULL);
	case RDMA_CM_EVENT_UNREACHABLE:
		/* A datagram service that refuses gives a status of its own. */
		return log_step(step, ENDED,
				event->status > 0 ? CQS_EVENT_REJECTED : CQS_EVENT_UNREACHABLE,
				NULL);
	case RDMA_CM_EVENT_CONNECT_ERROR:
		return log_step(step, ENDED, CQS_EVENT_CONNECT_ERROR, NULL);
	case RDMA_CM_EVENT_DISCONNECTED:
		return on_disconnected(step, event->status);
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		return log_step(step, state->phase, CQS_EVENT_CM_EVENT, "device_removal");
	case RDMA_CM_EVENT_ADDR_CHANGE:
		return log_step(step, state->phase, CQS_EVENT_CM_EVENT, "addr_change");
	case RDMA_CM_EVENT_MULTICAST_ERROR:
		return log_step(step, state->phase, CQS_EVENT_CM_EVENT, "multicast_error");
	default:
		return;
	}
}

void cqs_cm_event(const struct rdma_cm_event *event)
{
	struct step step;

	CQS_LOCKED;
	/* A new id, whatever had its address before. */
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		forget(event->id);
	begin(&step, event->id);
	on_event(&step, event);
}

static void log_call_failure(struct step *step, const char *function, int err)
{
	enum phase phase = step->state->phase;

	step->event.error = cqs_errno_of(err);
	if (phase == RESOLVING && (err == ENETUNREACH || err == EHOSTUNREACH))
		log_step(step, ENDED, CQS_EVENT_NO_ROUTE, "address");
	/* Soft-iWARP makes its TCP connection within the call. */
	else if (phase == CONNECTING && err == ECONNREFUSED)
		log_step(step, ENDED, CQS_EVENT_REJECTED, NULL);
	else if (phase == CONNECTING && (err == ETIMEDOUT || err == EHOSTUNREACH))
		log_step(step, ENDED, CQS_EVENT_UNREACHABLE, NULL);
	else if (phase != ENDED)
		log_failure(step, function, err);
}

void cqs_cm_returned(struct rdma_cm_id *id, const char *function, int err)
{
	struct step step;

	CQS_LOCKED;
	if (!find_state(id))
		return;
	/* An id without a channel reads its own events, perhaps by a call that bypasses us. */
	begin(&step, id);
	if (id->event && (int)id->event->event != step.state->last_event &&
	    id->event->event != RDMA_CM_EVENT_CONNECT_REQUEST) {
		on_event(&step, id->event);
		begin(&step, id);
	}
	if (err)
		log_call_failure(&step, function, err);
}
