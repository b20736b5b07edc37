// SPDX-License-Identifier: GPL-2.0
/* Turns the calls and events of the connection manager into events of the log. */
#include <linux/hash.h>
#include <linux/module.h>

#include "events/cm_steps.h"
#include "events/followed.h"
#include "events/log.h"
#include "record/event_reason.h"

/* One step of one id, on its way to the log. */
struct step {
	const struct rdma_cm_id *id;
	struct cqs_cm_state *state;
	struct cqs_cm_state spare;
	struct cqs_event event;
};

static const struct cqs_events_client *client;
static bool sees_calls;

/* The senders' ids of the requests that ib_cm has lately rejected on its own. */
static u32 rejected_requests[64];

void cqs_cm_steps_init(const struct cqs_events_client *new_client)
{
	client = new_client;
	sees_calls = false;
}

/* Until then, it is not known who began a disconnect. */
void cqs_cm_steps_see_calls(void)
{
	WRITE_ONCE(sees_calls, true);
}

static enum cqs_cm_phase begin(struct step *step, const struct rdma_cm_id *id)
{
	step->id = id;
	step->state = cqs_cm_state(id, &step->spare);
	memset(&step->event, 0, sizeof(step->event));
	cqs_cm_describe(id, step->state, &step->event);
	return READ_ONCE(step->state->phase);
}

static void set_phase(struct step *step, enum cqs_cm_phase phase)
{
	WRITE_ONCE(step->state->phase, phase);
}

static void set_side(struct step *step, enum cqs_cm_side side)
{
	WRITE_ONCE(step->state->side, side);
	step->event.ends.side = side;
}

static void set_qpn(struct step *step, u32 qpn)
{
	WRITE_ONCE(step->state->qpn, qpn);
	step->event.qpn = qpn;
}

/* Only while the consumer connects or accepts: later it may destroy the QP and leave the pointer. */
static void take_qpn(struct step *step, const struct rdma_conn_param *param)
{
	if (step->id->qp)
		set_qpn(step, step->id->qp->qp_num);
	else if (param)
		set_qpn(step, param->qp_num);
}

static void set_error(struct step *step, int status)
{
	if (status < 0 && status >= -MAX_ERRNO)
		step->event.error = -status;
}

/* An id that has no device yet might have got a watched one. */
static void log_step(struct step *step, enum cqs_event_type type, const char *subject)
{
	struct ib_device *ib = READ_ONCE(step->id->device);

	step->event.type = type;
	cqs_event_set(step->event.subject, subject);
	if (!ib || cqs_events_describe_device(ib, &step->event))
		cqs_events_log(NULL, &step->event);
}

static void log_failure(struct step *step, const char *function, int err)
{
	set_error(step, err);
	log_step(step, CQS_EVENT_CM_FAILED, function);
}

static void tell_client(struct step *step)
{
	struct ib_device *ib = READ_ONCE(step->id->device);

	if (client->connection && step->event.qpn && step->id->qp_type != IB_QPT_UD &&
	    cqs_events_describe_device(ib, &step->event))
		client->connection(ib, step->event.qpn, &step->event.ends);
}

static void set_established(struct step *step)
{
	set_phase(step, CQS_CM_ESTABLISHED);
	WRITE_ONCE(step->state->established, true);
	step->event.ends.established = true;
	tell_client(step);
}

static void add_reject(struct step *step, int reason, const void *data, size_t len)
{
	/* iWARP has no reasons, only errors. */
	if (rdma_cap_ib_cm(step->id->device, step->id->port_num)) {
		cqs_event_add(&step->event, CQS_NUMBER_REASON, reason, 0);
		if (reason != IB_CM_REJ_CONSUMER_DEFINED)
			return;
	}
	cqs_event_add_reject_data(&step->event, data, len);
}

void cqs_cm_leave_bind_addr(const struct cqs_cm_call *call, int result)
{
	struct step step;

	if (begin(&step, call->id) == CQS_CM_UNKNOWN)
		set_phase(&step, CQS_CM_IDLE);
	/* cqs_cm_find_device() tries every address of the machine. */
	if (!result || call->id->context == THIS_MODULE)
		return;
	cqs_cm_address(&step.event.ends.local, (const struct sockaddr *)call->args[0]);
	log_failure(&step, "rdma_bind_addr", result);
}

void cqs_cm_leave_listen(const struct cqs_cm_call *call, int result)
{
	struct step step;

	if (cqs_cm_is_internal(call->id))
		return;
	begin(&step, call->id);
	if (result) {
		log_failure(&step, "rdma_listen", result);
		return;
	}
	set_phase(&step, CQS_CM_LISTENING);
	log_step(&step, CQS_EVENT_LISTENING, NULL);
}

static void begin_resolving(struct step *step, const struct cqs_cm_call *call)
{
	const struct sockaddr *source = (const struct sockaddr *)call->args[0];

	begin(step, call->id);
	set_side(step, CQS_CM_SIDE_ACTIVE);
	if (source && source->sa_family)
		cqs_cm_address(&step->event.ends.local, source);
	cqs_cm_address(&step->event.ends.remote, (const struct sockaddr *)call->args[1]);
}

void cqs_cm_enter_resolve_addr(const struct cqs_cm_call *call)
{
	struct step step;

	begin_resolving(&step, call);
	set_phase(&step, CQS_CM_RESOLVING);
	log_step(&step, CQS_EVENT_RESOLVING, NULL);
}

/* After a success the id may be gone already, for its handler can destroy it. */
void cqs_cm_leave_resolve_addr(const struct cqs_cm_call *call, int result)
{
	struct step step;

	if (!result)
		return;
	begin_resolving(&step, call);
	set_phase(&step, CQS_CM_IDLE);
	set_error(&step, result);
	if (result == -ENETUNREACH || result == -EHOSTUNREACH)
		log_step(&step, CQS_EVENT_NO_ROUTE, "address");
	else
		log_step(&step, CQS_EVENT_CM_FAILED, "rdma_resolve_addr");
}

void cqs_cm_leave_resolve_route(const struct cqs_cm_call *call, int result)
{
	struct step step;

	if (!result)
		return;
	begin(&step, call->id);
	log_failure(&step, "rdma_resolve_route", result);
}

void cqs_cm_enter_connect(const struct cqs_cm_call *call)
{
	struct step step;

	begin(&step, call->id);
	set_side(&step, CQS_CM_SIDE_ACTIVE);
	set_phase(&step, CQS_CM_CONNECTING);
	take_qpn(&step, (const struct rdma_conn_param *)call->args[0]);
	log_step(&step, CQS_EVENT_CONNECTING, NULL);
}

/* The id's handler cannot run before this returns. */
void cqs_cm_leave_connect(const struct cqs_cm_call *call, int result)
{
	struct step step;

	begin(&step, call->id);
	tell_client(&step);
	if (!result)
		return;
	set_phase(&step, CQS_CM_ENDED);
	set_error(&step, result);
	/* Soft-iWARP makes its TCP connection within the call. */
	if (result == -ECONNREFUSED)
		log_step(&step, CQS_EVENT_REJECTED, NULL);
	else if (result == -ETIMEDOUT || result == -EHOSTUNREACH)
		log_step(&step, CQS_EVENT_UNREACHABLE, NULL);
	else
		log_step(&step, CQS_EVENT_CM_FAILED, "rdma_connect");
}

/* An active end that moves its QP by itself, as programs do, accepts the reply with this call. */
void cqs_cm_enter_accept(const struct cqs_cm_call *call)
{
	struct step step;

	begin(&step, call->id);
	if (step.event.ends.side == CQS_CM_SIDE_ACTIVE)
		return;
	set_side(&step, CQS_CM_SIDE_PASSIVE);
	/* A datagram service has answered, and no connection follows. */
	set_phase(&step, call->id->qp_type == IB_QPT_UD ? CQS_CM_ENDED : CQS_CM_ACCEPTING);
	take_qpn(&step, (const struct rdma_conn_param *)call->args[0]);
	log_step(&step, CQS_EVENT_ACCEPTING, call->id->qp_type == IB_QPT_UD ? "ud" : NULL);
}

void cqs_cm_leave_accept(const struct cqs_cm_call *call, int result)
{
	struct step step;

	begin(&step, call->id);
	if (result) {
		set_phase(&step, CQS_CM_ENDED);
		log_failure(&step, "rdma_accept", result);
	} else if (step.event.ends.side == CQS_CM_SIDE_ACTIVE) {
		set_established(&step);
		log_step(&step, CQS_EVENT_ESTABLISHED, NULL);
	} else {
		tell_client(&step);
	}
}

void cqs_cm_enter_reject(const struct cqs_cm_call *call)
{
	struct step step;

	if (begin(&step, call->id) == CQS_CM_ENDED || !call->id->device)
		return;
	set_phase(&step, CQS_CM_ENDED);
	add_reject(&step, (u8)call->args[2], (const void *)call->args[0], (u8)call->args[1]);
	log_step(&step, CQS_EVENT_REJECTING, NULL);
}

/* Of an id that is older than watching, only its addresses tell. */
static bool is_connected(const struct step *step, enum cqs_cm_phase phase)
{
	if (step->id->qp_type == IB_QPT_UD)
		return false;
	return phase == CQS_CM_ESTABLISHED ||
	       (phase == CQS_CM_UNKNOWN && step->state != &step->spare && step->id->device &&
		step->event.ends.remote.port);
}

/* Consumers also call this to answer the peer's disconnect, and after a failed connect. */
void cqs_cm_enter_disconnect(const struct cqs_cm_call *call)
{
	struct step step;
	enum cqs_cm_phase phase = begin(&step, call->id);

	if (!is_connected(&step, phase))
		return;
	set_phase(&step, CQS_CM_ENDED);
	log_step(&step, CQS_EVENT_DISCONNECTED, "local");
}

static void on_disconnected(struct step *step, enum cqs_cm_phase phase, int status)
{
	bool knows_who = READ_ONCE(sees_calls) && step->state != &step->spare;

	if (phase == CQS_CM_ENDED) {
		if (status == -ETIMEDOUT)
			log_step(step, CQS_EVENT_CM_EVENT, "disconnect_unanswered");
		return;
	}
	/* iWARP reports a connection that the adapter has ended in the same way. */
	if (knows_who && rdma_protocol_iwarp(step->id->device, step->id->port_num))
		cqs_event_set(step->event.detail, "or_adapter");
	log_step(step, CQS_EVENT_DISCONNECTED, knows_who ? "peer" : NULL);
}

static void on_connect_request(struct step *step, const struct rdma_cm_event *cm_event)
{
	/* A wildcard listener hears of the request a second time. */
	if (!step->id->device)
		return;
	set_side(step, CQS_CM_SIDE_PASSIVE);
	/* It cannot be said to wait if the call that answers it would not be seen. */
	set_phase(step, READ_ONCE(sees_calls) ? CQS_CM_REQUESTED : CQS_CM_IDLE);
	if (step->id->qp_type != IB_QPT_UD && cm_event->param.conn.qp_num)
		cqs_event_add(&step->event, CQS_NUMBER_PEER_QPN, cm_event->param.conn.qp_num, 0);
	log_step(step, CQS_EVENT_CONNECT_REQUEST, NULL);
}

static void end_with(struct step *step, enum cqs_event_type type, const char *subject)
{
	set_phase(step, CQS_CM_ENDED);
	log_step(step, type, subject);
}

void cqs_cm_on_event(void *data, const struct rdma_cm_id *id, const struct rdma_cm_event *cm_event)
{
	const struct rdma_conn_param *param = &cm_event->param.conn;
	enum cqs_cm_phase phase;
	struct step step;

	if (cqs_cm_is_internal(id))
		return;
	phase = begin(&step, id);
	set_error(&step, cm_event->status);

	switch (cm_event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		set_side(&step, CQS_CM_SIDE_ACTIVE);
		set_phase(&step, CQS_CM_IDLE);
		log_step(&step, CQS_EVENT_RESOLVED,
			 cm_event->event == RDMA_CM_EVENT_ADDR_RESOLVED ? "address" : "route");
		break;
	case RDMA_CM_EVENT_ADDR_ERROR:
	case RDMA_CM_EVENT_ROUTE_ERROR:
		set_side(&step, CQS_CM_SIDE_ACTIVE);
		end_with(&step, CQS_EVENT_NO_ROUTE,
			 cm_event->event == RDMA_CM_EVENT_ADDR_ERROR ? "address" : "route");
		break;
	case RDMA_CM_EVENT_CONNECT_REQUEST:
		on_connect_request(&step, cm_event);
		break;
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		/* The consumer's rdma_accept() completes it. */
		set_side(&step, CQS_CM_SIDE_ACTIVE);
		break;
	case RDMA_CM_EVENT_ESTABLISHED:
		set_established(&step);
		log_step(&step, CQS_EVENT_ESTABLISHED, NULL);
		break;
	case RDMA_CM_EVENT_REJECTED:
		add_reject(&step, cm_event->status, param->private_data, param->private_data_len);
		end_with(&step, CQS_EVENT_REJECTED, NULL);
		break;
	case RDMA_CM_EVENT_UNREACHABLE:
		/* A datagram service that refuses gives a status of its own. */
		end_with(&step, cm_event->status > 0 ? CQS_EVENT_REJECTED : CQS_EVENT_UNREACHABLE,
			 NULL);
		break;
	case RDMA_CM_EVENT_CONNECT_ERROR:
		end_with(&step, CQS_EVENT_CONNECT_ERROR, NULL);
		break;
	case RDMA_CM_EVENT_DISCONNECTED:
		set_phase(&step, CQS_CM_ENDED);
		on_disconnected(&step, phase, cm_event->status);
		break;
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		log_step(&step, CQS_EVENT_CM_EVENT, "device_removal");
		break;
	case RDMA_CM_EVENT_ADDR_CHANGE:
		log_step(&step, CQS_EVENT_CM_EVENT, "addr_change");
		break;
	case RDMA_CM_EVENT_MULTICAST_ERROR:
		log_step(&step, CQS_EVENT_CM_EVENT, "multicast_error");
		break;
	default:
		break;
	}
}

static void log_destruction(const struct rdma_cm_id *id)
{
	static const char *const waiting_at[] = {
		[CQS_CM_RESOLVING] = "resolving",
		[CQS_CM_CONNECTING] = "connecting",
		[CQS_CM_REQUESTED] = "connect_request",
		[CQS_CM_ACCEPTING] = "accepting",
	};
	const struct cqs_endpoints *ends;
	enum cqs_cm_phase phase;
	struct step step;

	phase = begin(&step, id);
	ends = &step.event.ends;
	if (phase < ARRAY_SIZE(waiting_at) && waiting_at[phase]) {
		log_step(&step, CQS_EVENT_ABANDONED, waiting_at[phase]);
	} else if (is_connected(&step, phase)) {
		cqs_event_set(step.event.detail, "destroyed");
		log_step(&step, CQS_EVENT_DISCONNECTED, "local");
	} else if (phase == CQS_CM_LISTENING ||
		   (phase == CQS_CM_UNKNOWN && ends->local.port && !ends->remote.family)) {
		log_step(&step, CQS_EVENT_LISTENER_CLOSED, NULL);
	}
}

void cqs_cm_on_destroy(void *data, const struct rdma_cm_id *id)
{
	if (!cqs_cm_is_internal(id))
		log_destruction(id);
	cqs_cm_state_forget(id);
}

static u32 *rejected_request(u32 sender_id)
{
	return &rejected_requests[hash_32(sender_id, ilog2(ARRAY_SIZE(rejected_requests)))];
}

void cqs_cm_on_issue_rej(void *data, unsigned int sender_id, unsigned int receiver_id)
{
	WRITE_ONCE(*rejected_request(sender_id), sender_id);
}

/* This also fires for a repeat of a request that has a listener, but then nothing is rejected. */
void cqs_cm_on_no_listener(void *data, const struct ib_cm_id *id)
{
	struct cqs_event event = { .type = CQS_EVENT_NO_LISTENER };
	u64 service = be64_to_cpu(id->service_id);
	u32 sender_id = be32_to_cpu(id->remote_id);

	if (READ_ONCE(*rejected_request(sender_id)) != sender_id)
		return;
	event.ends.side = CQS_CM_SIDE_PASSIVE;
	/* Services of rdma_cm are 1, a port space in 8 bits, and a port. */
	if (service >> 24 == 1)
		event.ends.local.port = (u16)service;
	if (cqs_events_describe_device(id->device, &event))
		cqs_events_log(NULL, &event);
}

/* Whether it was established is left to the client, who knows the QP's state. */
void cqs_cm_steps_adopt(const struct rdma_cm_id *id, u32 qpn)
{
	struct step step;

	begin(&step, id);
	set_qpn(&step, qpn);
	rcu_read_lock();
	tell_client(&step);
	rcu_read_unlock();
}
