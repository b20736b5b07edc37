/* SPDX-License-Identifier: GPL-2.0 */
/* Asks the driver about one port. That can be a slow firmware command: hold no lock. */
#ifndef CQS_EVENTS_PORT_QUERY_H
#define CQS_EVENTS_PORT_QUERY_H

#include <linux/netdevice.h>
#include <rdma/ib_verbs.h>

#define CQS_MAX_PORT_COUNTERS 256

struct cqs_port_info {
	char device[IB_DEVICE_NAME_MAX];
	char netdev[IFNAMSIZ];
	u32 number;
	enum ib_port_state state;
	u32 mtu;
	u32 netdev_mtu;
	u64 since_ns; /* when the counters' moves began to be kept; 0 before the first sample */
	u64 sampled_ns;
	bool watched;
};

struct cqs_port_reading {
	const char *name; /* NULL if it could not be read; else it lasts as long as the device */
	u64 value;
};

struct cqs_port_query;

struct cqs_port_query *cqs_port_query_create(struct ib_device *ib, u32 port);
void cqs_port_query_destroy(struct cqs_port_query *query);
void cqs_port_query_link(struct cqs_port_query *query, struct cqs_port_info *info);

/* There are always *@nr readings, in the same order. */
const struct cqs_port_reading *cqs_port_query_counters(struct cqs_port_query *query,
						       unsigned int *nr);

#endif
