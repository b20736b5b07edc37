/* SPDX-License-Identifier: GPL-2.0 */
/* A device's ports, as sampled once a second. Their counters count all who use the port. */
#ifndef CQS_PORT_H
#define CQS_PORT_H

#include "model/fields.h"

/* A counter rose by @count between two samples, and stood still just before and after. */
struct cqs_move {
	u64 time_ns;
	u64 last_time_ns;
	u64 count;
};

struct cqs_port_counter {
	const char *name; /* as in sysfs */
	u64 value;

	CQS_LIST_OF(struct cqs_move) moves; /* oldest first; older ones may have been joined */
};

struct cqs_port {
	const char *device;
	u64 number;
	bool watched; /* if not, the rest is as it was last seen */
	const char *state;
	struct cqs_optional_number mtu;
	const char *netdev; /* may be absent */
	struct cqs_optional_number netdev_mtu;
	struct cqs_optional_number since_ns; /* the first sample since the watch or the reset */
	struct cqs_optional_number time_ns; /* the last sample */

	CQS_LIST_OF(struct cqs_port_counter) counters;
};

struct cqs_ports {
	struct cqs_port *at;
	size_t nr;
};

/* One counter's moves in some span of time, as one. */
struct cqs_moved_counter {
	const char *device;
	u64 port;
	const char *name;
	struct cqs_move move;
};

struct cqs_moved_counters {
	struct cqs_moved_counter *at;
	size_t nr;
};

/* A port has sent packets, and nothing has arrived on it for @duration_ns. */
struct cqs_silence {
	u64 packets_sent;
	u64 packets_received;
	u64 duration_ns;
};

extern const struct cqs_type cqs_port_type, cqs_port_counter_type, cqs_moved_counter_type,
	cqs_silence_type;

/* The latest port of that name, or NULL. */
struct cqs_port *cqs_port_find(const struct cqs_ports *ports, const char *device, u64 number);

/* Those of its moves that reach into the span between two times, as one. */
struct cqs_move cqs_counter_moves(const struct cqs_port_counter *counter, u64 from_ns, u64 to_ns);

/*
 * The counters of @device (NULL: of all) that moved between two times. A move cannot be split, so
 * each gives the span that its count is of, which may reach beyond them.
 */
struct cqs_moved_counters cqs_ports_moved(struct cqs_pool *pool, const struct cqs_ports *ports,
					  const char *device, u64 from_ns, u64 to_ns);

/* NULL, unless @port has sent packets since @from_ns, and has received none after those. */
struct cqs_silence *cqs_port_silence(struct cqs_pool *pool, const struct cqs_port *port,
				     u64 from_ns);

#endif
