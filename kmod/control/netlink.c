// SPDX-License-Identifier: GPL-2.0
/* The netlink family, and its operations that control and read the recorder. */
#include <linux/module.h>

#include "compat.h"
#include "control/chains.h"
#include "control/commands.h"
#include "control/control.h"
#include "control/cqs.h"
#include "control/events.h"
#include "control/hints.h"
#include "control/history.h"
#include "control/incidents.h"
#include "control/jobs.h"
#include "control/pending.h"
#include "control/ports.h"
#include "control/profiles.h"
#include "control/queues.h"
#include "control/regions.h"
#include "control/status.h"
#include "watch/incident.h"

/* Of the last event. Written under the registry's lock, once the event has been sent. */
static atomic64_t sequence;

static const struct nla_policy device_policy[] = {
	[CQS_A_DEVICE] = { .type = NLA_NUL_STRING, .len = IB_DEVICE_NAME_MAX - 1 },
};

static const struct nla_policy devices_policy[] = {
	[CQS_A_ITEM] = NLA_POLICY_NESTED(device_policy),
};

static const struct nla_policy watch_policy[] = {
	[CQS_A_DEVICES] = NLA_POLICY_NESTED(devices_policy),
	[CQS_A_TEMPORARY] = NLA_POLICY_MAX(NLA_U8, 1),
};

static const struct nla_policy unwatch_policy[] = {
	[CQS_A_TEMPORARY] = NLA_POLICY_MAX(NLA_U8, 1),
};

static const struct nla_policy chain_policy[] = {
	[CQS_A_ID] = NLA_POLICY_MIN(NLA_U64, 1),
};

static const struct nla_policy qps_policy[] = {
	[CQS_A_QUERY] = NLA_POLICY_MAX(NLA_U8, 1),
};

static const struct nla_policy incidents_policy[] = {
	[CQS_A_ID] = { .type = NLA_U64 },
};

static const struct nla_policy pending_policy[] = {
	[CQS_A_AGE] = { .type = NLA_U64 },
};

static const struct nla_policy hints_policy[] = {
	[CQS_A_COUNTING] = NLA_POLICY_MAX(NLA_U8, 1),
};

static int parse_watch_set(const struct nlattr *devices, struct cqs_watch_set *set)
{
	const struct nlattr *item;
	int left;

	cqs_watch_set_init(set);
	set->all = !devices || !nla_len(devices);
	if (set->all)
		return 0;
	nla_for_each_nested(item, devices, left) {
		const struct nlattr *name = nla_find_nested(item, CQS_A_DEVICE);

		if (!name)
			return -ENODEV;
		if (set->nr_names == CQS_MAX_WATCHED_NAMES)
			return -E2BIG;
		nla_strscpy(set->names[set->nr_names++], name, IB_DEVICE_NAME_MAX);
	}
	return 0;
}

/* Adds @more to the set that the request names; or, if it is NULL, withdraws that set. */
static int change_watch_set(struct sk_buff *skb, struct genl_info *info,
			    const struct cqs_watch_set *more)
{
	struct cqs_client *client = cqs_client_lock(skb);
	struct cqs_watch_set *set;
	int err;

	if (!client)
		return -ENOMEM;
	set = cqs_request_flag(info, CQS_A_TEMPORARY) ? &client->watch : &cqs_lasting_watch;
	err = more ? cqs_watch_start(set, more) : cqs_watch_stop(set);
	cqs_client_unlock(client);
	return err;
}

static int watch(struct sk_buff *skb, struct genl_info *info)
{
	struct cqs_watch_set *more = kmalloc(sizeof(*more), GFP_KERNEL);
	int err;

	if (!more)
		return -ENOMEM;
	err = parse_watch_set(info->attrs[CQS_A_DEVICES], more);
	if (!err)
		err = change_watch_set(skb, info, more);
	kfree(more);
	if (err == -ENODEV)
		GENL_SET_ERR_MSG(info, "no RDMA device has this name");
	if (err == -E2BIG)
		GENL_SET_ERR_MSG(info, "too many devices are named: name none, which means all");
	return err;
}

static int unwatch(struct sk_buff *skb, struct genl_info *info)
{
	int err = change_watch_set(skb, info, NULL);

	if (err == -EBUSY)
		GENL_SET_ERR_MSG(
			info,
			"recording has stopped, but the hooks stay until the module that hooked on top of them has gone");
	return err;
}

static int reset(struct sk_buff *skb, struct genl_info *info)
{
	cqs_status_reset();
	return 0;
}

static void encode_status(struct cqs_writer *writer, const void *status)
{
	cqs_table_status.encode(writer, status);
	cqs_encode_number(writer, CQS_A_SEQUENCE, atomic64_read_acquire(&sequence));
}

static int get_status(struct sk_buff *skb, struct genl_info *info)
{
	void *status = kzalloc(cqs_table_status.row_size, GFP_KERNEL);
	int err;

	if (!status)
		return -ENOMEM;
	cqs_table_status.read(&(struct cqs_cursor){ .portid = info->snd_portid }, status);
	err = cqs_reply(info, encode_status, status);
	kfree(status);
	return err;
}

static const struct cqs_table *const tables[] = {
	[CQS_CMD_USER_QPS] = &cqs_table_user_qps,
	[CQS_CMD_CQS] = &cqs_table_cqs,
	[CQS_CMD_ACCOUNTS] = &cqs_table_accounts,
	[CQS_CMD_QPS] = &cqs_table_qps,
	[CQS_CMD_CHAINS] = &cqs_table_chains,
	[CQS_CMD_INCIDENTS] = &cqs_table_incidents,
	[CQS_CMD_PENDING] = &cqs_table_pending,
	[CQS_CMD_HINTS] = &cqs_table_hints,
	[CQS_CMD_PROFILE_CHAINS] = &cqs_table_profile,
	[CQS_CMD_EVENTS] = &cqs_table_events,
	[CQS_CMD_PORTS] = &cqs_table_ports,
	[CQS_CMD_PORT_COUNTERS] = &cqs_table_port_counters,
	[CQS_CMD_COMMANDS] = &cqs_table_commands,
	[CQS_CMD_REGIONS] = &cqs_table_regions,
	[CQS_CMD_REGION_OWNERS] = &cqs_table_region_owners,
	[CQS_CMD_HISTORY] = &cqs_table_history,
};

static int dump(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);

	return cqs_reply_dump(skb, cb, tables[request->cmd]);
}

static void encode_event(struct cqs_writer *writer, const void *incident)
{
	cqs_table_incidents.encode(writer, incident);
	cqs_encode_number(writer, CQS_A_SEQUENCE, atomic64_read(&sequence) + 1);
}

static void announce(const struct cqs_incident *incident)
{
	cqs_reply_event(CQS_CMD_INCIDENTS, encode_event, incident);
	atomic64_inc_return_release(&sequence); /* pairs with encode_status() */
}

#define OP(name, ...)                                                        \
	{                                                                    \
		.cmd = CQS_CMD_##name, .flags = GENL_ADMIN_PERM, __VA_ARGS__ \
	}
#define TAKES(attributes) .policy = (attributes), .maxattr = ARRAY_SIZE(attributes) - 1

static const struct genl_ops ops[] = {
	OP(WATCH, .doit = watch, TAKES(watch_policy)),
	OP(UNWATCH, .doit = unwatch, TAKES(unwatch_policy)),
	OP(RESET, .doit = reset),
	OP(STATUS, .doit = get_status),
	OP(ACCOUNTS, .dumpit = dump),
	OP(QPS, .dumpit = dump, TAKES(qps_policy)),
	OP(USER_QPS, .dumpit = dump, TAKES(qps_policy)),
	OP(CQS, .dumpit = dump),
	OP(CHAINS, .doit = cqs_chains_get, .dumpit = dump, TAKES(chain_policy)),
	OP(LOAD_START, .doit = cqs_job_start_load, TAKES(cqs_load_policy)),
	OP(LOAD_STOP, .doit = cqs_job_stop_load),
	OP(LOAD_STATUS, .doit = cqs_job_read_load),
	OP(FIND_DEVICE, .doit = cqs_job_find_device, TAKES(cqs_address_policy)),
	OP(INCIDENTS, .dumpit = dump, TAKES(incidents_policy)),
	OP(PENDING, .dumpit = dump, TAKES(pending_policy)),
	OP(SERVE_START, .doit = cqs_job_start_server, TAKES(cqs_serve_policy)),
	OP(SERVE_STOP, .doit = cqs_job_stop_server),
	OP(SERVE_STATUS, .doit = cqs_job_read_server),
	OP(HINTS, .doit = cqs_hints_switch, .dumpit = dump, .done = cqs_reply_dump_done,
	   TAKES(hints_policy)),
	OP(EVENTS, .dumpit = dump, .done = cqs_reply_dump_done, TAKES(cqs_events_policy)),
	OP(EVENT_STATUS, .doit = cqs_events_get_status),
	OP(PORTS, .dumpit = dump),
	OP(PORT_COUNTERS, .dumpit = dump),
	OP(COMMANDS, .dumpit = dump, .done = cqs_reply_dump_done),
	OP(REGIONS, .dumpit = dump),
	OP(REGION_OWNERS, .dumpit = dump, .done = cqs_reply_dump_done),
	OP(REGION_STATUS, .doit = cqs_regions_get_status),
	OP(HISTORY, .dumpit = dump, .done = cqs_reply_dump_done),
	OP(PROFILE_START, .doit = cqs_job_start_profile, TAKES(cqs_profile_policy)),
	OP(PROFILE_STOP, .doit = cqs_job_stop_profile),
	OP(PROFILE_STATUS, .doit = cqs_job_read_profile),
	OP(PROFILE_CHAINS, .dumpit = dump),
};

static const struct genl_multicast_group groups[] = {
	{ .name = CQS_GENL_INCIDENTS, .flags = GENL_MCAST_CAP_NET_ADMIN },
};

/* For each operation without a policy of its own. It refuses every attribute. */
static const struct nla_policy empty_policy[2];

struct genl_family cqs_family __ro_after_init = {
	.name = CQS_GENL_NAME,
	.version = CQS_GENL_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true, /* watching can take seconds, so it must not hold genl_mutex */
	TAKES(empty_policy),
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

int __init cqs_netlink_init(void)
{
	int err = genl_register_family(&cqs_family);

	if (!err)
		cqs_incident_listen(announce);
	return err;
}

void cqs_netlink_exit(void)
{
	cqs_incident_listen(NULL);
	genl_unregister_family(&cqs_family);
}
