/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes in cm.c call. None of it sleeps, and a call's entry takes no lock. */
#ifndef CQS_EVENTS_CM_STEPS_H
#define CQS_EVENTS_CM_STEPS_H

#include <rdma/ib_cm.h>

#include "events/client.h"
#include "events/cm_id.h"

/* A call of one of the connection manager's functions. */
struct cqs_cm_call {
	struct rdma_cm_id *id;
	unsigned long args[3]; /* those after the id */
};

typedef void cqs_cm_entry_fn(const struct cqs_cm_call *call);
typedef void cqs_cm_return_fn(const struct cqs_cm_call *call, int result);

cqs_cm_entry_fn cqs_cm_enter_resolve_addr, cqs_cm_enter_connect, cqs_cm_enter_accept,
	cqs_cm_enter_reject, cqs_cm_enter_disconnect;
cqs_cm_return_fn cqs_cm_leave_bind_addr, cqs_cm_leave_listen, cqs_cm_leave_resolve_addr,
	cqs_cm_leave_resolve_route, cqs_cm_leave_connect, cqs_cm_leave_accept;

/* For tracepoints. Those of rdma_cma pass a struct that begins with the id. */
void cqs_cm_on_event(void *data, const struct rdma_cm_id *id, const struct rdma_cm_event *cm_event);
void cqs_cm_on_destroy(void *data, const struct rdma_cm_id *id);
void cqs_cm_on_issue_rej(void *data, unsigned int sender_id, unsigned int receiver_id);
void cqs_cm_on_no_listener(void *data, const struct ib_cm_id *id);

void cqs_cm_steps_adopt(const struct rdma_cm_id *id, u32 qpn);
void cqs_cm_steps_init(const struct cqs_events_client *client);
void cqs_cm_steps_see_calls(void);

#endif
