/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_TARGET_H
#define CQS_TARGET_H

#include <rdma/rw.h>

#include "iser/fault.h"
#include "iser/login.h"
#include "iser/ram.h"
#include "iser/scsi.h"

/* RDMA contexts that a command uses at once. A longer transfer takes several rounds. */
#define CQS_MAX_PIECES 4

/* What all connections of a target share. Only the disk and the fault plan change. */
struct cqs_target_config {
	char name[CQS_MAX_IQN_LEN + 1];
	char portal[64];
	struct cqs_unit unit;
	struct cqs_ram disk;
	struct cqs_fault_plan *faults; /* or NULL */
	u64 timeout_ns;
	u32 window;
	u32 segment; /* the most data in a PDU from the initiator */
	u32 pieces;
	bool unsolicited; /* Data-Out PDUs are allowed */
	bool remote_invalidation;
};

enum cqs_slot_state {
	CQS_SLOT_AWAITING_DATA,
	CQS_SLOT_TRANSFERRING,
	CQS_SLOT_HELD, /* by a fault */
	CQS_SLOT_ANSWERED,
};

/* A PDU and all that its answer needs. It is posted again only when the answer has left. */
struct cqs_slot {
	struct cqs_rx rx;
	struct cqs_tx tx;
	struct ib_cqe send_cqe;
	struct ib_cqe rdma_cqe;
	struct list_head node; /* on backlog, active or answered */
	enum cqs_slot_state state;
	enum cqs_fault fault;
	struct cqs_scsi_plan plan;
	u32 done; /* bytes moved, or on their way */
	u32 stag;
	u64 remote; /* the initiator's address for the next byte */
	u64 held_until_ns;
	u32 nr_pieces;
	struct {
		struct scatterlist sg;
		struct rdma_rw_ctx ctx;
	} pieces[CQS_MAX_PIECES];
	struct cqs_slot *older; /* all slots are chained, to be freed */
	u8 reply[CQS_SCSI_REPLY_LEN];
};

enum cqs_target_state {
	CQS_TARGET_LOGIN,
	CQS_TARGET_DISCOVERY,
	CQS_TARGET_NORMAL,
	CQS_TARGET_ENDING, /* the initiator should disconnect now */
};

/* One connection, which is also one session. */
struct cqs_target {
	struct cqs_conn conn;
	struct cqs_target_config *config;
	enum cqs_target_state state;
	u32 exp_cmd_sn;
	u32 max_cmd_sn;
	u32 stat_sn;
	u32 window;
	u32 nr_held;
	u32 nr_answered;
	u32 leeway; /* slots beyond two windows, for answers that are slow to leave */
	struct list_head backlog; /* PDUs that wait for answers to leave */
	struct list_head active; /* commands that are not answered yet */
	struct list_head answered; /* in the order of the send queue */
	struct ib_send_wr *last_answer; /* of this batch */
	u64 deadline_ns;
	bool pinged;
	struct cqs_tx ping;
	struct ib_cqe ping_cqe;
	struct cqs_slot *slots;
	struct cqs_login login;
};

static inline struct cqs_target *cqs_target_of(struct ib_cq *cq)
{
	return container_of((struct cqs_conn *)cq->cq_context, struct cqs_target, conn);
}

/* target.c: commands */
void cqs_target_recv_done(struct ib_cq *cq, struct ib_wc *wc);
void cqs_target_send_done(struct ib_cq *cq, struct ib_wc *wc);
void cqs_target_rdma_done(struct ib_cq *cq, struct ib_wc *wc);
void cqs_target_turn(struct cqs_conn *conn);
bool cqs_target_in_sequence(struct cqs_target *target, const struct cqs_pdu *pdu);
void cqs_target_answer(struct cqs_target *target, struct cqs_slot *slot);
void cqs_target_data_out(struct cqs_target *target, struct cqs_slot *slot);
void cqs_target_end_transfer(struct cqs_target *target, struct cqs_slot *slot);

/* target_session.c: every other PDU */
void cqs_target_session_pdu(struct cqs_target *target, struct cqs_slot *slot);
void cqs_target_deadline(struct cqs_target *target);

/* target_setup.c */
int cqs_target_open(struct cqs_target *target, struct cqs_target_config *config,
		    struct ib_qp_init_attr *attr);
u64 cqs_target_footprint(const struct cqs_target_config *config, bool registers);
void cqs_target_shrink(struct cqs_conn *conn, struct ib_qp_init_attr *attr, u32 max_sends);
int cqs_target_prepare(struct cqs_target *target);
int cqs_target_add_slots(struct cqs_target *target);
void cqs_target_release(struct cqs_conn *conn);

#endif
