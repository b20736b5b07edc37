/* SPDX-License-Identifier: GPL-2.0 */
/* The local addresses that belong to RDMA devices. */
#ifndef CQS_ADDRESSES_H
#define CQS_ADDRESSES_H

#include "util/pool.h"
#include "util/portal.h"

struct cqs_rdma_address {
	const char *device;
	const char *interface;
	struct cqs_portal portal;
	u8 netmask[sizeof(struct in6_addr)];
};

struct cqs_rdma_addresses {
	struct cqs_rdma_address *at;
	size_t nr;
};

/* Those on interfaces that are up, by device: IPv4 first, and link-local ones last. */
struct cqs_rdma_addresses cqs_rdma_addresses(struct cqs_pool *pool);

/* The device that the kernel would use for the local address @portal, or NULL. */
const char *cqs_rdma_device_of(struct cqs_pool *pool, const struct cqs_portal *portal);

#endif
