// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <string.h>

#include "kernel/attributes.h"
#include "kernel/family.h"
#include "kernel/module.h"
#include "model/stat.h"

/* Room for a burst of some thousand events. */
#define EVENT_BUFFER (1 << 20)

struct exchange {
	cqs_reply_fn *take;
	void *context;
	int error;
	bool over;
};

/* Where replies go: into one object, or to the end of a list. */
struct target {
	struct cqs_pool *pool;
	const struct cqs_type *type;
	void *into;
	cqs_keep_fn *keep; /* of a list; NULL keeps all */
	void *context;
};

static struct nl_sock *requests, *events;
static int family;
static bool is_first_release;
static char complaint[512];

static struct nl_sock *open_socket(void)
{
	struct nl_sock *socket = cqs_must(nl_socket_alloc());
	int on = 1;

	if (genl_connect(socket))
		cqs_die("no netlink socket could be opened: %m");
	setsockopt(nl_socket_get_fd(socket), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(socket), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	return socket;
}

static void connect_to_module(void)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_status status;

	requests = open_socket();
	family = genl_ctrl_resolve(requests, CQS_GENL_NAME);
	if (family < 0) {
		if (!cqs_module_is_loaded(CQS_GENL_NAME))
			cqs_module_load();
		family = genl_ctrl_resolve(requests, CQS_GENL_NAME);
	}
	if (family < 0)
		cqs_die("the cqscope module is loaded, but cannot be reached from here\n"
			"run this in the initial network namespace, outside any container");

	cqs_kernel_get(CQS_CMD_STATUS, NULL, pool, &cqs_status_type, &status);
	if (strcmp(status.version ?: "unknown", CQS_VERSION) != 0)
		cqs_warn("the loaded module is version %s, and this command is version %s\n"
			 "install both from one release, then reload the module (rmmod cqscope)",
			 status.version ?: "unknown", CQS_VERSION);
	is_first_release = !status.user_qps_seen.at;
	cqs_pool_free(pool);
}

bool cqs_kernel_is_first_release(void)
{
	if (!requests)
		connect_to_module();
	return is_first_release;
}

bool cqs_kernel_is_reachable(void)
{
	struct nl_sock *socket = open_socket();
	bool answers = genl_ctrl_resolve(socket, CQS_GENL_NAME) >= 0;

	nl_socket_free(socket);
	return answers;
}

void cqs_kernel_disconnect(void)
{
	nl_socket_free(requests);
	requests = NULL;
}

static int take_reply(struct nl_msg *message, void *context)
{
	const struct genlmsghdr *header = nlmsg_data(nlmsg_hdr(message));
	const struct exchange *exchange = context;

	if (exchange->take)
		exchange->take(genlmsg_attrdata(header, 0), genlmsg_attrlen(header, 0),
			       exchange->context);
	return NL_OK;
}

/* An acknowledgement and the end of a dump both begin with an error number. */
static int take_end(struct nl_msg *message, void *context)
{
	struct nlmsghdr *header = nlmsg_hdr(message);
	int skipped = header->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	struct exchange *exchange = context;
	struct nlattr *text;

	if (header->nlmsg_type != NLMSG_ERROR && header->nlmsg_type != NLMSG_DONE)
		return NL_OK;
	exchange->over = true;
	exchange->error = -*(const int *)nlmsg_data(header);
	text = nlmsg_find_attr(header, skipped, NLMSGERR_ATTR_MSG);
	snprintf(complaint, sizeof(complaint), "%s",
		 text ? nla_get_string(text) : strerror(exchange->error));
	return NL_OK;
}

int cqs_kernel_converse(enum cqs_command command, int flags, const struct cqs_request *request,
			cqs_reply_fn *take, void *context)
{
	struct nl_msg *message = cqs_must(nlmsg_alloc());
	struct exchange exchange = { take, context };
	int err;

	if (!requests)
		connect_to_module();
	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, flags, command,
		    CQS_GENL_VERSION);
	if (request)
		cqs_attributes_encode(message, request);
	nl_socket_modify_cb(requests, NL_CB_VALID, NL_CB_CUSTOM, take_reply, &exchange);
	nl_socket_modify_cb(requests, NL_CB_MSG_IN, NL_CB_CUSTOM, take_end, &exchange);
	nl_socket_disable_seq_check(requests);
	err = nl_send_auto(requests, message);
	nlmsg_free(message);
	while (err >= 0 && !exchange.over)
		err = nl_recvmsgs_default(requests);

	if (!exchange.over)
		cqs_die("talking to the module failed: %s", nl_geterror(err));
	if (exchange.error == EPERM)
		cqs_die("this needs root (CAP_NET_ADMIN, outside any user namespace)\n"
			"run it with sudo");
	if (exchange.error == ENOENT && !strcmp(complaint, strerror(ENOENT)))
		cqs_die("the cqscope module has been unloaded");
	if (exchange.error == EOPNOTSUPP && !strcmp(complaint, strerror(EOPNOTSUPP)))
		cqs_die("the loaded module is too old for this\nload one of this command's version");
	return exchange.error;
}

const char *cqs_kernel_complaint(void)
{
	return complaint;
}

static void fill(struct nlattr *first, int len, void *context)
{
	const struct target *target = context;

	cqs_attributes_decode(target->pool, target->type, target->into, first, len);
}

static bool is_wanted(const struct target *target, struct nlattr *first, int len)
{
	struct cqs_pool *scratch = cqs_pool_new();
	void *item = cqs_pool_alloc(scratch, target->type->size);
	bool keeps;

	cqs_attributes_decode(scratch, target->type, item, first, len);
	keeps = target->keep(item, target->context);
	cqs_pool_free(scratch);
	return keeps;
}

static void append(struct nlattr *first, int len, void *context)
{
	const struct target *target = context;
	void *item;

	if (target->keep && !is_wanted(target, first, len))
		return;
	item = cqs_list_extend(target->pool, target->into, target->type->size);
	cqs_attributes_decode(target->pool, target->type, item, first, len);
}

static void insist(int err)
{
	if (err)
		cqs_die("%s", complaint);
}

int cqs_kernel_try(enum cqs_command command, const struct cqs_request *request)
{
	return cqs_kernel_converse(command, 0, request, NULL, NULL);
}

int cqs_kernel_try_get(enum cqs_command command, const struct cqs_request *request,
		       struct cqs_pool *pool, const struct cqs_type *type, void *object)
{
	memset(object, 0, type->size);
	return cqs_kernel_converse(command, 0, request, fill,
				   &(struct target){ pool, type, object });
}

void cqs_kernel_do(enum cqs_command command, const struct cqs_request *request)
{
	insist(cqs_kernel_try(command, request));
}

void cqs_kernel_get(enum cqs_command command, const struct cqs_request *request,
		    struct cqs_pool *pool, const struct cqs_type *type, void *object)
{
	insist(cqs_kernel_try_get(command, request, pool, type, object));
}

void cqs_kernel_dump_some(enum cqs_command command, const struct cqs_request *request,
			  struct cqs_pool *pool, const struct cqs_type *type, void *list,
			  cqs_keep_fn *keep, void *context)
{
	insist(cqs_kernel_converse(command, NLM_F_DUMP, request, append,
				   &(struct target){ pool, type, list, keep, context }));
}

void cqs_kernel_dump(enum cqs_command command, const struct cqs_request *request,
		     struct cqs_pool *pool, const struct cqs_type *type, void *list)
{
	cqs_kernel_dump_some(command, request, pool, type, list, NULL, NULL);
}

int cqs_kernel_subscribe(const char *name)
{
	int group, err;

	if (!requests)
		connect_to_module();
	events = open_socket();
	group = genl_ctrl_resolve_grp(events, CQS_GENL_NAME, name);
	err = group < 0 ? group : nl_socket_add_membership(events, group);
	if (err)
		cqs_die("the module's events could not be joined: %s", nl_geterror(err));
	nl_socket_disable_seq_check(events);
	nl_socket_set_buffer_size(events, EVENT_BUFFER, 0);
	nl_socket_set_nonblocking(events);
	return nl_socket_get_fd(events);
}

void cqs_kernel_take_events(struct cqs_pool *pool, const struct cqs_type *type, void *list)
{
	struct exchange exchange = { append, &(struct target){ pool, type, list } };
	int err;

	nl_socket_modify_cb(events, NL_CB_VALID, NL_CB_CUSTOM, take_reply, &exchange);
	/* libnl reports an overflow as a lack of memory. */
	do {
		err = nl_recvmsgs_default(events);
	} while (!err || err == -NLE_NOMEM);
	if (err != -NLE_AGAIN)
		cqs_die("reading the module's events failed: %s", nl_geterror(err));
}

void cqs_kernel_dump_if_new(enum cqs_command command, const struct cqs_request *request,
			    struct cqs_pool *pool, const struct cqs_type *type, void *list)
{
	if (cqs_kernel_is_first_release())
		return;
	*(struct cqs_list *)list = (struct cqs_list){ cqs_pool_alloc(pool, 0) };
	cqs_kernel_dump(command, request, pool, type, list);
}
