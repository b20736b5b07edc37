/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of each rdma_cm_id. What a kprobe needs of this takes no lock. */
#ifndef CQS_EVENTS_CM_ID_H
#define CQS_EVENTS_CM_ID_H

#include <rdma/rdma_cm.h>

#include "record/event.h"

enum cqs_cm_phase {
	CQS_CM_UNKNOWN, /* it is older than watching */
	CQS_CM_IDLE,
	CQS_CM_LISTENING,
	CQS_CM_RESOLVING,
	CQS_CM_CONNECTING,
	CQS_CM_REQUESTED,
	CQS_CM_ACCEPTING,
	CQS_CM_ESTABLISHED,
	CQS_CM_ENDED,
};

/* A consumer's calls can race with its events, so each field is read and written once. */
struct cqs_cm_state {
	const struct rdma_cm_id *id;
	u32 serial;
	u32 qpn;
	u8 phase;
	u8 side;
	bool established;
};

int cqs_cm_ids_init(void);
void cqs_cm_ids_exit(void);
bool cqs_cm_ids_find_owner(const struct rdma_cm_id *id, const char *kern_name);

struct cqs_cm_state *cqs_cm_state(const struct rdma_cm_id *id, struct cqs_cm_state *spare);
void cqs_cm_state_forget(const struct rdma_cm_id *id);
struct rdma_cm_id *cqs_cm_id_of(struct rdma_restrack_entry *res);
void cqs_cm_mark_waiting(struct cqs_event *events, size_t nr);

void cqs_cm_address(struct cqs_address *address, const struct sockaddr *sockaddr);
void cqs_cm_describe(const struct rdma_cm_id *id, const struct cqs_cm_state *state,
		     struct cqs_event *event);
bool cqs_cm_is_internal(const struct rdma_cm_id *id);

#endif
