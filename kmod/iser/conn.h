/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What both ends of a connection have. One work item does all of a connection's work: it polls a
 * batch of completions, lets its side take a turn, and posts what was queued as one chain. So the
 * handlers need no lock, and what is not marked otherwise belongs to that work item.
 */
#ifndef CQS_CONN_H
#define CQS_CONN_H

#include <linux/hrtimer.h>
#include <rdma/ib_verbs.h>

#include "iser/pdu.h"
#include "iser/stats.h"
#include "iser/verdict.h"

#define CQS_POLL_BATCH 32
#define CQS_NEVER U64_MAX

/*
 * What the budget allows for the driver and the recorder: for a QP with its CQ, for a place in one
 * of its queues, and for an MR. These cover Soft-RoCE and siw, which need more than adapters.
 */
#define CQS_QP_FOOTPRINT SZ_64K
#define CQS_WR_FOOTPRINT 768
#define CQS_MR_FOOTPRINT SZ_8K

struct cqs_conn;

struct cqs_conn_ops {
	enum cqs_side side;
	/* After each batch, and when woken. Ends with cqs_conn_post(). */
	void (*turn)(struct cqs_conn *conn);
	/* Makes do with a send queue of at most @nr_sends, and puts the sizes in @attr. */
	void (*shrink)(struct cqs_conn *conn, struct ib_qp_init_attr *attr, u32 nr_sends);
	/* The connection is of no more use. Any context, and perhaps more than once. */
	void (*ended)(struct cqs_conn *conn);
	/* Frees what the device could reach. The QP is drained, and still there. */
	void (*release)(struct cqs_conn *conn);
};

/* A PDU's memory, mapped for as long as it exists. */
struct cqs_buffer {
	struct cqs_pdu *pdu;
	u64 dma;
	u32 size;
};

struct cqs_rx {
	struct ib_cqe cqe;
	struct cqs_buffer buffer;
	struct ib_recv_wr wr;
	struct ib_sge sge;
};

struct cqs_tx {
	struct cqs_buffer buffer;
	struct ib_send_wr wr;
	struct ib_sge sge[2];
};

struct cqs_conn {
	const struct cqs_conn_ops *ops;
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
	u32 port;
	u32 index;
	u32 nr_sends; /* with those that the core adds for RDMA contexts */
	int cpu;

	u64 now_ns; /* when the batch was polled */
	u64 alarm_ns;
	struct ib_send_wr *sends;
	struct ib_send_wr **send_tail;
	struct ib_recv_wr *receives;
	struct ib_recv_wr **receive_tail;
	bool starved; /* by the fault no-recv */
	struct cqs_buffer overlong; /* for the fault overlong-send */

	/* Set once, from any context */
	bool running; /* the side may take turns */
	bool leaving; /* flushes and a disconnection are expected */
	bool halted; /* nothing more is posted */
	bool broken; /* halted by an error */
	bool drained;

	struct rdma_cm_id *cm_id;
	int cm_event;
	bool remote_invalidation;
	bool awaits_login; /* an initiator that the target has yet to admit */
	struct cqs_verdict *verdict;
	struct work_struct work;
	struct hrtimer alarm;
	struct ib_wc wc[CQS_POLL_BATCH];
};

int cqs_conns_init(void);
void cqs_conns_exit(void);

void cqs_conn_init(struct cqs_conn *conn, const struct cqs_conn_ops *ops,
		   struct cqs_verdict *verdict, u32 index);
int cqs_conn_open(struct cqs_conn *conn, struct ib_qp_init_attr *attr, u32 nr_sends);
int cqs_conn_create_qp(struct cqs_conn *conn, struct ib_qp_init_attr *attr,
		       int (*create)(struct cqs_conn *conn, struct ib_qp_init_attr *attr));
void cqs_conn_run(struct cqs_conn *conn);
void cqs_conn_wake(struct cqs_conn *conn);
void cqs_conn_post(struct cqs_conn *conn);
void cqs_conn_set_alarm(struct cqs_conn *conn, u64 ns);
void cqs_conn_halt(struct cqs_conn *conn);
void cqs_conn_drain(struct cqs_conn *conn);
void cqs_conn_close(struct cqs_conn *conn);

/* errors.c. Any context. The barrier keeps the handler in the chain, by ruling out a tail call. */
__cold __printf(3, 4) void __cqs_conn_fail(struct cqs_conn *conn, enum cqs_branch branch,
					   const char *format, ...);
__cold void __cqs_conn_wc_error(struct cqs_conn *conn, const struct ib_wc *wc, const char *what);

#define cqs_conn_fail(...)                    \
	({                                    \
		__cqs_conn_fail(__VA_ARGS__); \
		barrier();                    \
	})

static __always_inline void cqs_conn_wc_error(struct cqs_conn *conn, const struct ib_wc *wc,
					      const char *what)
{
	__cqs_conn_wc_error(conn, wc, what);
	barrier();
}

/* buffer.c */
u32 cqs_buffer_footprint(u32 data_len);
int cqs_buffer_init(struct cqs_conn *conn, struct cqs_buffer *buffer, u32 data_len,
		    enum dma_data_direction direction);
void cqs_buffer_destroy(struct cqs_conn *conn, struct cqs_buffer *buffer,
			enum dma_data_direction direction);
int cqs_rx_init(struct cqs_conn *conn, struct cqs_rx *rx, u32 data_len,
		void (*done)(struct ib_cq *cq, struct ib_wc *wc));

/* Makes sure of a turn at or before @ns. */
static inline void cqs_conn_wake_by(struct cqs_conn *conn, u64 ns)
{
	if (ns < conn->alarm_ns)
		cqs_conn_set_alarm(conn, ns);
}

static inline void cqs_conn_queue(struct cqs_conn *conn, struct ib_send_wr *wr)
{
	*conn->send_tail = wr;
	conn->send_tail = &wr->next;
}

static inline const struct cqs_pdu *cqs_rx_take(struct cqs_conn *conn, struct cqs_rx *rx)
{
	ib_dma_sync_single_for_cpu(conn->device, rx->buffer.dma, rx->buffer.size, DMA_FROM_DEVICE);
	return rx->buffer.pdu;
}

/* The PDU must not be read after this. */
static inline void cqs_rx_queue(struct cqs_conn *conn, struct cqs_rx *rx)
{
	ib_dma_sync_single_for_device(conn->device, rx->buffer.dma, rx->buffer.size,
				      DMA_FROM_DEVICE);
	*conn->receive_tail = &rx->wr;
	conn->receive_tail = &rx->wr.next;
}

static inline struct cqs_pdu *cqs_tx_take(struct cqs_conn *conn, struct cqs_tx *tx)
{
	ib_dma_sync_single_for_cpu(conn->device, tx->buffer.dma, tx->buffer.size, DMA_TO_DEVICE);
	return tx->buffer.pdu;
}

/*
 * Makes @tx an unsignalled Send of the headers and of @data_len bytes after them. It is not
 * solicited: cxgb4 fails the poll that meets a solicited one.
 */
static inline void cqs_tx_ready(struct cqs_conn *conn, struct cqs_tx *tx, struct ib_cqe *cqe,
				u32 data_len)
{
	ib_dma_sync_single_for_device(conn->device, tx->buffer.dma, tx->buffer.size, DMA_TO_DEVICE);
	tx->sge[0] = (struct ib_sge){ tx->buffer.dma, CQS_HEADERS_LEN + data_len,
				      conn->pd->local_dma_lkey };
	tx->wr = (struct ib_send_wr){
		.wr_cqe = cqe, .sg_list = tx->sge, .num_sge = 1, .opcode = IB_WR_SEND
	};
}

#endif
