/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An RDMA device that does nothing until it is told to. It is registered with the core, so tests
 * reach it through the real verbs, and then play the hardware's part with the functions below.
 */
#ifndef CQS_TEST_FAKE_H
#define CQS_TEST_FAKE_H

#include <linux/kfifo.h>
#include <rdma/ib_verbs.h>

#include "fake_drivers.h"

#define FAKE_VENDOR_ERR 0x81

/* Of every connection. */
#define FAKE_RETRY_CNT 5
#define FAKE_RNR_RETRY 6
#define FAKE_TIMEOUT 14
#define FAKE_MIN_RNR_TIMER 12

enum fake_shortage {
	FAKE_HAS_ALL,
	FAKE_LACKS_PD,
	FAKE_LACKS_CQ,
	FAKE_LACKS_MR,
	FAKE_LACKS_QP,
	FAKE_LACKS_SRQ,
	FAKE_LACKS_PAGE_LIST, /* map_mr_sg maps nothing */
};

struct fake_device {
	struct ib_device ib;
	const struct fake_driver *driver;
	spinlock_t lock; /* protects every queue of the device, and the list of QPs */
	struct list_head qps;
	atomic_t nr_mrs;
	bool is_dead; /* a test that kills the rig's device clears this when it ends */
	u8 host; /* its address is 192.0.2.host */
	u32 next_qpn;
	u32 next_key;
	enum fake_shortage shortage;
	void (*in_modify_qp)(void);
};

/* The device's own copy of a work request. */
struct fake_request {
	u64 wr_id;
	enum ib_wr_opcode opcode;
	int flags;
	u32 key;
	u64 remote;
	int num_sge;
	struct ib_sge sge[2];
};

struct fake_queue {
	u32 size;
	DECLARE_KFIFO_PTR(requests, struct fake_request);
};

typedef void fake_post_fn(struct ib_qp *qp);

struct fake_qp {
	struct ib_qp ib;
	struct fake_queue sends;
	struct fake_queue receives;
	DECLARE_KFIFO_PTR(unretired, u64); /* unsignalled sends, done since the last completion */
	struct list_head node;
	enum ib_qp_state state;
	bool all_signalled;
	bool is_closed; /* by its consumer */
	bool is_destroyed;
	unsigned int nr_queries;

	/* For tests to set */
	struct ib_qp *inner; /* is destroyed with it, as those behind a GSI QP of mlx5 */
	int query_error;
	int modify_error;
	bool peer_solicits; /* each Send that arrives */
	bool refuses; /* every post, and without saying which request */
	u8 peer_host;
	u32 peer_qpn;

	/* Each is called once, inside the next post_send. */
	fake_post_fn *before_post;
	fake_post_fn *after_post;
};

static inline struct fake_qp *fake_qp(struct ib_qp *qp)
{
	return container_of(qp, struct fake_qp, ib);
}

/* What devices that are added from now on use for DMA. With NULL, their addresses are pointers. */
extern struct device *fake_dma_device;

/* The driver's own entries, which no hook is in. */
extern const struct ib_device_ops fake_ops;

struct fake_device *fake_device_add_as(u8 host, const struct fake_driver *driver);
#define fake_device_add(host) fake_device_add_as(host, fake_driver)
void fake_device_remove(struct fake_device *device);
void fake_device_kill(struct fake_device *device);
int fake_connect(struct ib_qp *qp, u8 peer_host, u32 peer_qpn);
void fake_claim_iwarp(struct fake_device *device, bool on);

/* Those that return bool take the oldest request of a queue, and return false if there is none. */
bool fake_execute(struct ib_qp *qp, struct fake_request *request);
bool fake_peek(struct ib_qp *qp, struct fake_request *request);
bool fake_receive(struct ib_qp *qp, const void *data, u32 len, u32 invalidated_key);
bool fake_fail_send(struct ib_qp *qp, enum ib_wc_status status);
bool fake_fail_receive(struct ib_qp *qp, enum ib_wc_status status);
void fake_execute_all(struct ib_qp *qp);
void fake_flush(struct ib_qp *qp);

void fake_complete(struct ib_cq *cq, const struct ib_wc *wc);
void fake_qp_event(struct ib_qp *qp, enum ib_event_type type);
void fake_srq_error(struct ib_qp *qp);
void fake_cq_error(struct ib_cq *cq);

#endif
