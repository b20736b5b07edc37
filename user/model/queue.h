/* SPDX-License-Identifier: GPL-2.0 */
/* Which QP or SRQ something is about, and where that is connected. */
#ifndef CQS_QUEUE_H
#define CQS_QUEUE_H

#include "model/fields.h"

/* An owner on a device, which is called an account, has only the first two. */
struct cqs_queue_id {
	const char *device;
	const char *owner;
	struct cqs_optional_number serial; /* unlike a QP's number, never used again */
	struct cqs_optional_number qpn; /* an SRQ has none */
	struct cqs_optional_number pid; /* only in user space */
};

/* As the verbs know it. Each may be absent. */
struct cqs_connection {
	const char *local_address;
	const char *remote_address;
	struct cqs_optional_number peer_qpn;
	struct cqs_optional_number retry_cnt, rnr_retry, timeout, min_rnr_timer;
};

/* As the connection manager knows them. Each may be absent. */
struct cqs_endpoints {
	const char *local_address;
	struct cqs_optional_number local_port;
	const char *remote_address;
	struct cqs_optional_number remote_port;
	const char *side; /* "active" if this end connected, "passive" if it accepted */
};

/* What is known of a QP apart from its requests. Each may be absent. */
struct cqs_qp_info {
	const char *driver;
	const char *type;
	const char *state;
	struct cqs_optional_flag established; /* at some time */
	struct cqs_optional_number port, mtu;
	struct cqs_optional_number send_size, recv_size;
	struct cqs_optional_number send_cq, recv_cq; /* serials */
	struct cqs_optional_number age_ns;
	bool adopted; /* it is older than the watch, and than @age_ns */
	struct cqs_connection *connection;
	struct cqs_endpoints *endpoints;
};

extern const struct cqs_type cqs_queue_id_type, cqs_endpoints_type, cqs_qp_info_type;

/* The connection manager's view, completed from that of the verbs. */
struct cqs_endpoints cqs_qp_endpoints(const struct cqs_qp_info *info);

static inline bool cqs_qp_never_connected(const struct cqs_qp_info *info)
{
	return info->established.is_known && !info->established.value;
}

/* Of an RC QP. @state may be NULL. */
bool cqs_state_is_error(const char *state);

/* "192.0.2.1:4420" or "[2001:db8::1]:4420"; the address alone without a port; else "?". */
const char *cqs_address_text(struct cqs_pool *pool, const char *address,
			     struct cqs_optional_number port);

/* "nvme_rdma", or in user space "ib_write_bw[4711]". */
const char *cqs_owner_text(struct cqs_pool *pool, const struct cqs_queue_id *id);

/* The owner of the QPs of a consumer whose connections are @owner's. Mostly that is @owner. */
const char *cqs_qp_owner_of(const char *owner);

/* Are these the same owner, or those of one consumer's connections and QPs? False if either is NULL. */
bool cqs_is_same_consumer(const char *one, const char *other);

/* Is @part the queue that @whole names, or one of that account's or that owner's? */
bool cqs_queue_belongs(const struct cqs_queue_id *part, const struct cqs_queue_id *whole);

/* As cqs_pool_slot(), for a queue, an account or an owner. */
void **cqs_queue_slot(struct cqs_pool *index, const struct cqs_queue_id *id);

#endif
