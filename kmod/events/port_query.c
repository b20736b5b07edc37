// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_pma.h>

#include "compat.h"
#include "events/port_query.h"

#define PMA_FIELD(layout, field, name)                                                   \
	{                                                                                \
		name, offsetof(struct layout, field), sizeof_field(struct layout, field) \
	}

/* The counters of InfiniBand's performance management, under their names in sysfs. */
static const struct pma_field {
	const char *name;
	u8 offset;
	u8 size;
} pma_errors[] = {
	PMA_FIELD(ib_pma_portcounters, symbol_error_counter, "symbol_error"),
	PMA_FIELD(ib_pma_portcounters, link_error_recovery_counter, "link_error_recovery"),
	PMA_FIELD(ib_pma_portcounters, link_downed_counter, "link_downed"),
	PMA_FIELD(ib_pma_portcounters, port_rcv_errors, "port_rcv_errors"),
	PMA_FIELD(ib_pma_portcounters, port_rcv_remphys_errors, "port_rcv_remote_physical_errors"),
	PMA_FIELD(ib_pma_portcounters, port_rcv_switch_relay_errors, "port_rcv_switch_relay_errors"),
	PMA_FIELD(ib_pma_portcounters, port_xmit_discards, "port_xmit_discards"),
	PMA_FIELD(ib_pma_portcounters, port_xmit_constraint_errors, "port_xmit_constraint_errors"),
	PMA_FIELD(ib_pma_portcounters, port_rcv_constraint_errors, "port_rcv_constraint_errors"),
	PMA_FIELD(ib_pma_portcounters, vl15_dropped, "VL15_dropped"),
	PMA_FIELD(ib_pma_portcounters, port_xmit_wait, "port_xmit_wait"),
}, pma_packets[] = {
	/* Not the 32-bit ones, which soon stick at their maximum and so look like a dead path. */
	PMA_FIELD(ib_pma_portcounters_ext, port_xmit_packets, "port_xmit_packets"),
	PMA_FIELD(ib_pma_portcounters_ext, port_rcv_packets, "port_rcv_packets"),
};

#define NR_PMA_FIELDS (ARRAY_SIZE(pma_errors) + ARRAY_SIZE(pma_packets))

struct cqs_port_query {
	struct ib_device *ib;
	u32 port;
	struct rdma_hw_stats *stats;
	u32 stats_port; /* 0 if the driver counts only for the whole device */
	unsigned int nr_stats;
	bool has_pma_errors;
	bool has_pma_packets;

	/* The last answer of the port, and what was known without asking it */
	struct ib_port_attr attr;
	enum ib_port_state cached_state;
	u32 netdev_mtu;
	bool netdev_up;

	struct ib_pma_mad request;
	struct ib_pma_mad reply;
	struct cqs_port_reading readings[];
};

static bool ask_pma(struct cqs_port_query *query, __be16 attribute)
{
	const int answered = IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
	size_t size = sizeof(query->reply);
	u16 pkey_index = 0;
	int result;

	/* On Omni-Path, a message is longer and the counters are others. */
	if (!query->ib->ops.process_mad || rdma_cap_opa_mad(query->ib, query->port))
		return false;
	memset(&query->reply, 0, sizeof(query->reply));
	query->request = (struct ib_pma_mad){ .mad_hdr = {
						      .base_version = IB_MGMT_BASE_VERSION,
						      .mgmt_class = IB_MGMT_CLASS_PERF_MGMT,
						      .class_version = 1,
						      .method = IB_MGMT_METHOD_GET,
						      .attr_id = attribute,
					      } };
	if (attribute != IB_PMA_CLASS_PORT_INFO)
		((struct ib_pma_portcounters *)query->request.data)->port_select = query->port;
	result = query->ib->ops.process_mad(query->ib, IB_MAD_IGNORE_MKEY, query->port, NULL, NULL,
					    (struct ib_mad *)&query->request,
					    (struct ib_mad *)&query->reply, &size, &pkey_index);
	return (result & answered) == answered && !query->reply.mad_hdr.status;
}

/* Soft-RoCE gives link_downed in both ways, and a name must stand for one counter. */
static bool is_among_stats(const struct cqs_port_query *query, const char *name)
{
	for (unsigned int i = 0; i < query->nr_stats; i++) {
		if (query->readings[i].name && !strcmp(query->readings[i].name, name))
			return true;
	}
	return false;
}

static void read_pma(struct cqs_port_query *query, __be16 attribute, const struct pma_field *fields,
		     unsigned int nr, struct cqs_port_reading *readings)
{
	bool answered = ask_pma(query, attribute);

	for (unsigned int i = 0; i < nr; i++) {
		bool is_wanted = answered && !is_among_stats(query, fields[i].name);

		readings[i] = (struct cqs_port_reading){ is_wanted ? fields[i].name : NULL };
		for (unsigned int at = 0; at < fields[i].size; at++)
			readings[i].value = readings[i].value << 8 |
					    query->reply.data[fields[i].offset + at];
	}
}

static void read_stats(struct cqs_port_query *query)
{
	struct rdma_hw_stats *stats = query->stats;
	/* As the core does when it first fills them in: this index asks for all. */
	int nr_read = query->ib->ops.get_hw_stats(query->ib, stats, query->stats_port,
						  stats->num_counters);

	for (int i = 0; i < query->nr_stats; i++) {
		bool valid = i < nr_read && !cqs_hw_stat_is_optional(stats, i);

		query->readings[i].name = valid ? cqs_hw_stat_name(stats, i) : NULL;
		query->readings[i].value = stats->value[i];
	}
}

const struct cqs_port_reading *cqs_port_query_counters(struct cqs_port_query *query,
						       unsigned int *nr)
{
	struct cqs_port_reading *pma = query->readings + query->nr_stats;

	if (query->nr_stats)
		read_stats(query);
	if (query->has_pma_errors)
		read_pma(query, IB_PMA_PORT_COUNTERS, pma_errors, ARRAY_SIZE(pma_errors), pma);
	if (query->has_pma_packets)
		read_pma(query, IB_PMA_PORT_COUNTERS_EXT, pma_packets, ARRAY_SIZE(pma_packets),
			 pma + ARRAY_SIZE(pma_errors));
	*nr = query->nr_stats + (query->has_pma_errors ? NR_PMA_FIELDS : 0);
	return query->readings;
}

/* Returns whether it is up. Some ports lose their GIDs while down, and then keep the old name. */
static bool read_netdev(struct cqs_port_query *query, struct cqs_port_info *info)
{
	const struct ib_gid_attr *gid;
	struct net_device *netdev;
	bool up = false;

	if (rdma_protocol_ib(query->ib, query->port))
		return false;
	gid = rdma_get_gid_attr(query->ib, query->port, 0);
	if (IS_ERR(gid))
		return false;
	rcu_read_lock();
	netdev = rcu_dereference(gid->ndev);
	if (netdev) {
		strscpy(info->netdev, netdev->name, sizeof(info->netdev));
		info->netdev_mtu = READ_ONCE(netdev->mtu);
		up = netif_running(netdev) && netif_carrier_ok(netdev);
	}
	rcu_read_unlock();
	rdma_put_gid_attr(gid);
	return up;
}

/*
 * Updates the state and the MTUs in @info. Asking an Ethernet port takes RTNL, and on some it
 * writes a warning to the kernel's log, so the port is asked only after a sign of change.
 */
void cqs_port_query_link(struct cqs_port_query *query, struct cqs_port_info *info)
{
	enum ib_port_state cached_state = IB_PORT_NOP;
	bool netdev_up = read_netdev(query, info);

	ib_get_cached_port_state(query->ib, query->port, &cached_state);
	if (!rdma_protocol_ib(query->ib, query->port) && info->state != IB_PORT_NOP &&
	    cached_state == query->cached_state && netdev_up == query->netdev_up &&
	    info->netdev_mtu == query->netdev_mtu)
		return;
	if (ib_query_port(query->ib, query->port, &query->attr))
		return;
	query->cached_state = cached_state;
	query->netdev_up = netdev_up;
	query->netdev_mtu = info->netdev_mtu;
	info->state = query->attr.state;
	info->mtu = max(ib_mtu_enum_to_int(query->attr.active_mtu), 0);
}

struct cqs_port_query *cqs_port_query_create(struct ib_device *ib, u32 port)
{
	const struct ib_class_port_info *class_info;
	u32 stats_port = port;
	struct rdma_hw_stats *stats = cqs_alloc_hw_stats(ib, &stats_port);
	struct cqs_port_query *query;
	unsigned int nr_stats = 0;

	if (stats && cqs_hw_stats_have_names(stats) && ib->ops.get_hw_stats)
		nr_stats =
			clamp_t(int, stats->num_counters, 0, CQS_MAX_PORT_COUNTERS - NR_PMA_FIELDS);
	query = kzalloc(struct_size(query, readings, nr_stats + NR_PMA_FIELDS), GFP_KERNEL);
	if (!query) {
		rdma_free_hw_stats_struct(stats);
		return NULL;
	}
	query->ib = ib;
	query->port = port;
	query->stats = stats;
	query->stats_port = stats_port;
	query->nr_stats = nr_stats;

	query->has_pma_errors = ask_pma(query, IB_PMA_PORT_COUNTERS);
	class_info = (const void *)query->reply.data;
	query->has_pma_packets = query->has_pma_errors && ask_pma(query, IB_PMA_CLASS_PORT_INFO) &&
				 (class_info->capability_mask &
				  (IB_PMA_CLASS_CAP_EXT_WIDTH | IB_PMA_CLASS_CAP_EXT_WIDTH_NOIETF));
	return query;
}

/* The device may be gone. */
void cqs_port_query_destroy(struct cqs_port_query *query)
{
	if (query)
		rdma_free_hw_stats_struct(query->stats);
	kfree(query);
}
