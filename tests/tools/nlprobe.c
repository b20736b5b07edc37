// SPDX-License-Identifier: GPL-2.0
/*
 * Uses the netlink family in ways that the command never does.
 *
 *	each			tries every operation, and prints the errors as JSON Lines
 *	join			joins the multicast group
 *	ids chains|qps		dumps through a buffer of 4 KiB, and prints each row's id
 *	addresses		fails if a reply holds what looks like a kernel address
 *	profile PORTID		starts a profile from that port id, and reads it at each line of stdin
 *	malformed SEED COUNT	sends requests that break their policy
 */
#include <err.h>
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdlib.h>
#include <string.h>

#include "cqscope.h"
#include "util/base.h"

#define BUFFER_SIZE 4096

typedef void row_fn(struct nlmsghdr *row);

struct operation {
	enum cqs_command command;
	int flags;
};

/* As the kernel lists them, so that none is overlooked. */
static struct operation operations[2 * UINT8_MAX];
static size_t nr_operations;
static struct nl_sock *sock;
static int family;
static bool explained;

static struct nl_msg *request(enum cqs_command command, int flags)
{
	struct nl_msg *message = nlmsg_alloc();

	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, flags, command,
		    CQS_GENL_VERSION);
	return message;
}

/* Returns an errno. */
static int exchange(struct nl_msg *message, row_fn *take)
{
	static char buffer[BUFFER_SIZE] __attribute__((aligned(NLMSG_ALIGNTO)));

	if (nl_send_auto(sock, message) < 0)
		errx(1, "could not send");
	nlmsg_free(message);
	for (;;) {
		int left = (int)recv(nl_socket_get_fd(sock), buffer, sizeof(buffer), MSG_TRUNC);
		struct nlmsghdr *row = (struct nlmsghdr *)buffer;

		if (left < 0 || left > BUFFER_SIZE)
			errx(1, "a reply of %d bytes does not fit", left);
		for (; nlmsg_ok(row, left); row = nlmsg_next(row, &left)) {
			if (row->nlmsg_type == NLMSG_ERROR || row->nlmsg_type == NLMSG_DONE) {
				explained = nlmsg_find_attr(row, sizeof(struct nlmsgerr),
							    NLMSGERR_ATTR_MSG);
				return -*(int *)nlmsg_data(row);
			}
			if (take)
				take(row);
		}
	}
}

static void take_operations(struct nlmsghdr *row)
{
	struct nlattr *item;
	int left;

	nla_for_each_nested(item, nlmsg_find_attr(row, GENL_HDRLEN, CTRL_ATTR_OPS), left) {
		u32 command = nla_get_u32(nla_find(nla_data(item), nla_len(item), CTRL_ATTR_OP_ID));
		u32 can = nla_get_u32(nla_find(nla_data(item), nla_len(item), CTRL_ATTR_OP_FLAGS));

		if (can & GENL_CMD_CAP_DO)
			operations[nr_operations++] = (struct operation){ command, 0 };
		if (can & GENL_CMD_CAP_DUMP)
			operations[nr_operations++] = (struct operation){ command, NLM_F_DUMP };
	}
}

static void list_operations(void)
{
	struct nl_msg *message = nlmsg_alloc();

	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, GENL_ID_CTRL, 0, 0, CTRL_CMD_GETFAMILY, 1);
	nla_put_u16(message, CTRL_ATTR_FAMILY_ID, family);
	if (exchange(message, take_operations) || !nr_operations)
		errx(1, "the family lists no operations");
}

static int try_each(void)
{
	for (struct operation *op = operations; op < operations + nr_operations; op++) {
		int error = exchange(request(op->command, op->flags), NULL);

		printf("{\"command\": %d, \"error\": \"%s\"}\n", op->command,
		       strerrorname_np(error));
	}
	return 0;
}

static int join(void)
{
	int group = genl_ctrl_resolve_grp(sock, CQS_GENL_NAME, CQS_GENL_INCIDENTS);

	if (setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &group,
		       sizeof(group)))
		err(1, "no membership of the group");
	return 0;
}

static void print_id(struct nlmsghdr *row)
{
	struct nlattr *id = nlmsg_find_attr(row, GENL_HDRLEN, CQS_A_ID);

	printf("%ju\n",
	       (uintmax_t)nla_get_u64(id ?: nlmsg_find_attr(row, GENL_HDRLEN, CQS_A_SERIAL)));
}

static void refuse_addresses(struct nlmsghdr *row)
{
	for (size_t at = NLMSG_HDRLEN; at + sizeof(u64) <= row->nlmsg_len; at += NLA_ALIGNTO) {
		u64 word;

		memcpy(&word, (char *)row + at, sizeof(word));
		if (word >> 48 == 0xffff)
			errx(1, "a reply holds %#llx", word);
	}
}

static int seek_addresses(void)
{
	int error = exchange(request(CQS_CMD_STATUS, 0), refuse_addresses) ?:
			    exchange(request(CQS_CMD_EVENT_STATUS, 0), refuse_addresses);

	/* This socket has no profile. */
	for (struct operation *op = operations; op < operations + nr_operations && !error; op++) {
		if (op->flags && op->command != CQS_CMD_PROFILE_CHAINS)
			error = exchange(request(op->command, op->flags), refuse_addresses);
	}
	return error;
}

static void add_flaw(struct nl_msg *message)
{
	static const enum cqs_attribute bounded[] = {
		CQS_A_PORT,	   CQS_A_SCOPE,	       CQS_A_SIZE,     CQS_A_CONNECTIONS,
		CQS_A_TIMEOUT,	   CQS_A_FAULT,	       CQS_A_FAULT_AT, CQS_A_DELAY,
		CQS_A_LUN,	   CQS_A_READ_PERCENT, CQS_A_DEPTH,    CQS_A_IOS,
		CQS_A_BLOCK_SIZE,  CQS_A_DURATION,     CQS_A_WARMUP,   CQS_A_RATE,
		CQS_A_FAULT_EVERY,
	};
	static const enum cqs_attribute flags[] = { CQS_A_TEMPORARY, CQS_A_VERIFY, CQS_A_COUNTING,
						    CQS_A_QUERY };
	char bytes[CQS_MAX_IQN_LEN + 32];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (char)(random() | 1);
	switch (random() % 6) {
	case 0:
		nla_put_u64(message, bounded[random() % ARRAY_SIZE(bounded)],
			    1ULL << 63 | random());
		break;
	case 1:
		nla_put(message, bounded[random() % ARRAY_SIZE(bounded)], (int)(random() % 8),
			bytes);
		break;
	case 2:
		nla_put_u8(message, flags[random() % ARRAY_SIZE(flags)], 2 + random() % 254);
		break;
	case 3: /* with no end */
		nla_put(message, CQS_A_TARGET_NAME, (int)(random() % sizeof(bytes)), bytes);
		break;
	case 4:
		nla_put(message, CQS_A_DEVICES | NLA_F_NESTED, (int)(4 + random() % 100), bytes);
		break;
	default:
		nla_put(message, (int)(CQS_NR_ATTRIBUTES + random() % 1000), 8, bytes);
	}
}

static int send_malformed(unsigned long seed, unsigned long count)
{
	unsigned long accepted = 0, unexplained = 0;

	srandom(seed);
	for (unsigned long i = 0; i < count; i++) {
		const struct operation *op = &operations[random() % nr_operations];
		struct nl_msg *message = request(op->command, op->flags);

		add_flaw(message);
		if (exchange(message, NULL))
			unexplained += !explained;
		else
			accepted++;
	}
	printf("{\"sent\": %lu, \"accepted\": %lu, \"unexplained\": %lu}\n", count, accepted,
	       unexplained);
	return 0;
}

static int profile_from(u32 portid)
{
	struct nl_msg *start = request(CQS_CMD_PROFILE_START, 0);
	char line[16];

	nl_socket_free(sock);
	sock = nl_socket_alloc();
	nl_socket_set_local_port(sock, portid);
	if (genl_connect(sock))
		errx(3, "port id %u is taken", portid);
	nla_put_string(start, CQS_A_SOURCE, "cpu");
	nla_put_u64(start, CQS_A_CAPACITY, 1);
	setlinebuf(stdout);
	printf("start: %s\n", strerror(exchange(start, NULL)));
	while (fgets(line, sizeof(line), stdin))
		printf("read: %s\n", strerror(exchange(request(CQS_CMD_PROFILE_STATUS, 0), NULL)));
	nl_socket_free(sock);
	return 0;
}

int main(int argc, char **argv)
{
	int on = 1;

	sock = nl_socket_alloc();
	if (argc < 2 || genl_connect(sock))
		errx(2, "see the source for how to use this");
	family = genl_ctrl_resolve(sock, CQS_GENL_NAME);
	/* Closing the socket would not make the kernel forget how large libnl's buffer was. */
	nl_socket_free(sock);
	sock = nl_socket_alloc();
	if (family < 0 || genl_connect(sock))
		errx(2, "the module is not loaded");
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	nl_socket_set_buffer_size(sock, BUFFER_SIZE, 0);

	if (!strcmp(argv[1], "join"))
		return join();
	list_operations();
	if (!strcmp(argv[1], "each"))
		return try_each();
	if (!strcmp(argv[1], "addresses"))
		return seek_addresses();
	if (!strcmp(argv[1], "ids") && argc == 3)
		return exchange(request(!strcmp(argv[2], "qps") ? CQS_CMD_QPS : CQS_CMD_CHAINS,
					NLM_F_DUMP),
				print_id);
	if (!strcmp(argv[1], "profile") && argc == 3)
		return profile_from(strtoul(argv[2], NULL, 0));
	if (!strcmp(argv[1], "malformed") && argc == 4)
		return send_malformed(strtoul(argv[2], NULL, 0), strtoul(argv[3], NULL, 0));
	errx(2, "see the source for how to use this");
}
