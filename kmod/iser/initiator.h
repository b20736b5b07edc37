/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_INITIATOR_H
#define CQS_INITIATOR_H

#include <linux/socket.h>

#include "iser/fault.h"
#include "iser/login.h"
#include "iser/pattern.h"
#include "iser/scsi.h"
#include "iser/workload.h"
#include "lib/histogram.h"

/* One work request in so many is signalled, and frees their places in the send queue. */
#define CQS_SIGNAL_EVERY 32

/* Invalidate, register, send. */
#define CQS_SENDS_PER_COMMAND 3

/* Kept free of commands, for pings and the logout. */
#define CQS_SPARE_SENDS 8

/* What all connections of a load share. */
struct cqs_load_params {
	struct sockaddr_storage address;
	struct sockaddr_storage source; /* without a family, the route decides */
	char device[IB_DEVICE_NAME_MAX]; /* empty for any */
	char target[CQS_MAX_IQN_LEN + 1]; /* empty for a private one */
	char initiator[CQS_MAX_IQN_LEN + 1];
	u16 lun;
	u8 read_percent;
	bool sequential;
	bool verify;
	bool remote_invalidation;
	u32 block_size;
	u32 depth;
	u32 connections;
	u64 size; /* of the part of the disk that is used, or 0 */
	u64 ios; /* or 0 for a duration */
	u64 duration_ns;
	u64 warmup_ns;
	u64 timeout_ns;
	u64 login_pause_ns; /* between the end of a login and the first command */
	u64 rate; /* I/Os a second, or 0 for as many as the depth gives */
	u64 seed;
	struct cqs_fault_plan faults;
};

struct cqs_task {
	struct list_head node; /* on idle, waiting or busy */
	struct cqs_tx tx;
	struct ib_send_wr invalidate;
	struct ib_reg_wr registration;
	/* Apart, so that the completion of one that fails tells which it was. */
	struct ib_cqe invalidate_cqe, registration_cqe, send_cqe;
	struct ib_mr *mr;
	struct cqs_ram data;
	struct sg_table sg;
	bool mapped;
	bool has_page_list; /* in its MR, for the next registration */
	bool registered;
	bool busy;
	bool measured;
	bool is_probe;
	u8 attentions;
	enum cqs_fault fault;
	u32 tag; /* its index, below a count of its uses */
	u32 cmd_sn;
	u32 length;
	u64 due_ns; /* its latency counts from here */
	u64 sent_ns;
	u64 not_before_ns;
	struct cqs_io io;
	u8 cdb[ISCSI_CDB_SIZE];
};

#define CQS_TAG_INDEX_BITS 16

enum cqs_initiator_state {
	CQS_INITIATOR_LOGIN,
	CQS_INITIATOR_PROBING,
	CQS_INITIATOR_READY, /* the load may now set the schedule and the next state */
	CQS_INITIATOR_FILLING,
	CQS_INITIATOR_RUNNING,
	CQS_INITIATOR_LOGOUT,
	CQS_INITIATOR_DONE,
};

/* What the target says of the logical unit. */
struct cqs_geometry {
	u64 blocks;
	u32 block_size;
	u32 max_blocks; /* in one command, or 0 */
};

/* Why fewer commands were in flight than the depth allows. */
enum cqs_depth_limit {
	CQS_DEPTH_UNHINDERED,
	CQS_DEPTH_WINDOW,
	CQS_DEPTH_SEND_QUEUE,
};

/* Of the measured reads, or of the writes. */
struct cqs_latency {
	u64 min_ns; /* U64_MAX until there is one */
	struct cqs_histogram histogram;
};

struct cqs_reception {
	struct cqs_rx rx;
	struct cqs_reception *older;
};

/* One connection, which is also one session. */
struct cqs_initiator {
	struct cqs_conn conn;
	const struct cqs_load_params *params;
	struct cqs_fault_plan *faults; /* or NULL */
	enum cqs_initiator_state state;
	bool stopping; /* set by the load */
	bool resting; /* nothing is expected of the target */

	u32 cmd_sn;
	u32 max_cmd_sn;
	u32 exp_stat_sn;
	u32 send_room;
	u32 unsignalled;
	u32 max_immediate;
	u64 heard_ns; /* when the session last made progress */
	struct scsi_lun lun;
	struct ib_cqe send_cqe;

	struct cqs_task *tasks;
	struct list_head idle;
	struct list_head waiting; /* to be sent again, or late */
	struct list_head busy; /* oldest first */

	/* The schedule */
	struct cqs_workload workload;
	u64 begin_ns;
	u64 measure_ns;
	u64 end_ns;
	u64 quota; /* of measured I/Os, or of blocks to fill */
	u64 turns; /* of the open loop */
	u64 recheck; /* a block to read next, plus one */

	/* The load reads these at any time. */
	u64 begun;
	u64 succeeded;
	u64 miscompares;
	u64 unissued;
	u64 behind_ns; /* the open loop's schedule */
	u64 last_ns; /* the end of the measurement so far */
	u32 depth_reached;
	enum cqs_depth_limit depth_limit;
	struct cqs_latency latency[2]; /* by is_write */

	/* Of the first. The load may read them once miscompares is not 0. */
	u64 miscompare_ns;
	struct cqs_miscompare miscompare;

	u64 logged_in_ns;
	struct cqs_geometry geometry;
	u8 probe;
	u8 isid[6];
	struct cqs_tx control;
	struct cqs_tx pong;
	struct cqs_reception *receptions;
	struct cqs_login login;
};

static inline struct cqs_initiator *cqs_initiator_of(struct ib_cq *cq)
{
	return container_of((struct cqs_conn *)cq->cq_context, struct cqs_initiator, conn);
}

/* initiator.c: commands */
void cqs_initiator_recv_done(struct ib_cq *cq, struct ib_wc *wc);
void cqs_initiator_send_done(struct ib_cq *cq, struct ib_wc *wc);
void cqs_initiator_queue(struct cqs_initiator *initiator, struct ib_send_wr *wr);
void cqs_initiator_send(struct cqs_initiator *initiator, struct cqs_task *task);
void cqs_initiator_sync(struct cqs_initiator *initiator, struct cqs_task *task, bool for_cpu);

/* initiator_pace.c: when to send what */
void cqs_initiator_turn(struct cqs_conn *conn);

/* initiator_session.c: every other PDU, and commands that fail */
void cqs_initiator_enter(struct cqs_initiator *initiator, enum cqs_initiator_state state);
void cqs_initiator_log_in(struct cqs_initiator *initiator);
void cqs_initiator_log_out(struct cqs_initiator *initiator);
void cqs_initiator_session_pdu(struct cqs_initiator *initiator, const struct cqs_pdu *pdu);
void cqs_initiator_failed(struct cqs_initiator *initiator, struct cqs_task *task,
			  const struct cqs_pdu *pdu);
void cqs_initiator_timed_out(struct cqs_initiator *initiator, const struct cqs_task *oldest);

/* initiator_verify.c */
struct cqs_pattern cqs_initiator_pattern(const struct cqs_initiator *initiator,
					 const struct cqs_task *task);
void cqs_initiator_fill(struct cqs_initiator *initiator, struct cqs_task *task);
void cqs_initiator_verify(struct cqs_initiator *initiator, struct cqs_task *task);

/* initiator_probe.c */
void cqs_initiator_probe(struct cqs_initiator *initiator);
void cqs_initiator_probed(struct cqs_initiator *initiator, struct cqs_task *task);
const char *cqs_initiator_probe_name(const struct cqs_initiator *initiator);
bool cqs_initiator_probe_refused(struct cqs_initiator *initiator, struct cqs_sense sense);

/* initiator_setup.c */
void cqs_initiator_init(struct cqs_initiator *initiator, const struct cqs_load_params *params,
			struct cqs_verdict *verdict, u32 index);
int cqs_initiator_open(struct cqs_initiator *initiator, struct ib_qp_init_attr *attr);
int cqs_initiator_prepare(struct cqs_initiator *initiator);
int cqs_initiator_add_receives(struct cqs_initiator *initiator);
u64 cqs_initiator_footprint(const struct cqs_load_params *params);

/* Any target may move the window with any PDU. */
static inline void cqs_initiator_hear_window(struct cqs_initiator *initiator,
					     const struct cqs_pdu *pdu)
{
	u32 max_cmd_sn = be32_to_cpu(pdu->response.max_cmdsn);

	if (iscsi_sna_gt(max_cmd_sn, initiator->max_cmd_sn))
		initiator->max_cmd_sn = max_cmd_sn;
}

#endif
