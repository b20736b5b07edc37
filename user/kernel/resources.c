// SPDX-License-Identifier: GPL-2.0
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>

#include "kernel/machine.h"
#include "kernel/resources.h"

/* Of enum ib_qp_state, which no header for programs has. */
enum {
	STATE_RTS = 3,
	STATE_SQE = 5,
	STATE_ERR = 6,
};

struct reader {
	struct cqs_pool *pool;
	const char *device;
	struct cqs_optional_number index;
	struct cqs_glance *glance;
};

static u32 number(struct nlattr *const *attributes, int type)
{
	struct nlattr *attribute = attributes[type];

	if (!attribute)
		return 0;
	return nla_len(attribute) == sizeof(u8) ? nla_get_u8(attribute) : nla_get_u32(attribute);
}

/* The core names the thread that created the QP. */
static struct cqs_optional_number pid_of(struct nlattr *const *attributes)
{
	u32 thread = number(attributes, RDMA_NLDEV_ATTR_RES_PID);

	return thread ? cqs_known(cqs_machine_process_of(thread)) : (struct cqs_optional_number){};
}

static const char *owner_of(struct cqs_pool *pool, struct nlattr *const *attributes, u64 pid)
{
	struct nlattr *module = attributes[RDMA_NLDEV_ATTR_RES_KERN_NAME];
	char *name = module ? nla_strdup(module) : cqs_machine_program(pid);
	char *safe = cqs_printable(name ?: "a program");
	const char *owner = cqs_pool_text(pool, safe);

	free(safe);
	free(name);
	return owner;
}

static void take_qp(const struct reader *reader, struct nlattr *entry)
{
	struct nlattr *attributes[RDMA_NLDEV_ATTR_MAX] = {};
	struct cqs_optional_number pid;
	u32 type, state;

	nla_parse_nested(attributes, RDMA_NLDEV_ATTR_MAX - 1, entry, NULL);
	type = number(attributes, RDMA_NLDEV_ATTR_RES_TYPE);
	state = number(attributes, RDMA_NLDEV_ATTR_RES_STATE);
	if (type < IB_UVERBS_QPT_RC)
		return;
	pid = pid_of(attributes);
	*cqs_list_add(reader->pool, &reader->glance->qps) = (struct cqs_glanced_qp){
		.id = { reader->device, owner_of(reader->pool, attributes, pid.value),
			.qpn = cqs_known(number(attributes, RDMA_NLDEV_ATTR_RES_LQPN)),
			.pid = pid },
		.port = number(attributes, RDMA_NLDEV_ATTR_PORT_INDEX),
		.is_connected = type == IB_UVERBS_QPT_RC && state == STATE_RTS,
		.is_in_error = state == STATE_ERR || state == STATE_SQE,
	};
}

static int take_message(struct nl_msg *message, void *context)
{
	struct nlattr *attributes[RDMA_NLDEV_ATTR_MAX] = {}, *name, *entry;
	struct reader *reader = context;
	int left;

	nlmsg_parse(nlmsg_hdr(message), 0, attributes, RDMA_NLDEV_ATTR_MAX - 1, NULL);
	name = attributes[RDMA_NLDEV_ATTR_DEV_NAME];
	if (name && !nla_strcmp(name, reader->device))
		reader->index = cqs_known(number(attributes, RDMA_NLDEV_ATTR_DEV_INDEX));
	if (attributes[RDMA_NLDEV_ATTR_RES_QP]) {
		nla_for_each_nested(entry, attributes[RDMA_NLDEV_ATTR_RES_QP], left)
			take_qp(reader, entry);
	}
	return NL_OK;
}

static void dump(struct nl_sock *socket, int command, const struct reader *reader)
{
	struct nl_msg *message =
		cqs_must(nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), NLM_F_DUMP));

	if (reader->index.is_known)
		nla_put_u32(message, RDMA_NLDEV_ATTR_DEV_INDEX, reader->index.value);
	if (nl_send_auto(socket, message) >= 0)
		nl_recvmsgs_default(socket);
	nlmsg_free(message);
}

void cqs_resources_read_qps(struct cqs_pool *pool, const char *device, struct cqs_glance *glance)
{
	struct nl_sock *socket = cqs_must(nl_socket_alloc());
	struct reader reader = { pool, device, .glance = glance };

	nl_socket_disable_auto_ack(socket);
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, take_message, &reader);
	if (!nl_connect(socket, NETLINK_RDMA))
		dump(socket, RDMA_NLDEV_CMD_GET, &reader);
	if (reader.index.is_known)
		dump(socket, RDMA_NLDEV_CMD_RES_QP_GET, &reader);
	nl_socket_free(socket);
}
