// SPDX-License-Identifier: GPL-2.0
/*
 * chatter rds|smc FROM TO COUNT: sends COUNT messages of many sizes between two of this machine's
 * addresses, and has each sent back. The kernel keeps its RDMA connection afterwards.
 */
#include <arpa/inet.h>
#include <err.h>
#include <linux/rds.h>
#include <linux/smc.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PORT 7000
#define LONGEST 20000

static struct sockaddr *at(const char *address)
{
	static struct sockaddr_in result;

	result = (struct sockaddr_in){ AF_INET, htons(PORT), { inet_addr(address) } };
	return (struct sockaddr *)&result;
}

static int bound(int family, int type, const char *address)
{
	int fd = socket(family, type, 0), yes = 1;

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)) ||
	    bind(fd, at(address), sizeof(struct sockaddr_in)))
		err(1, "binding to %s", address);
	return fd;
}

static void join(int fd, const char *address)
{
	if (connect(fd, at(address), sizeof(struct sockaddr_in)))
		err(1, "connecting to %s", address);
}

static void connect_rds(int ends[2], const char *from, const char *to)
{
	ends[0] = bound(AF_RDS, SOCK_SEQPACKET, from);
	ends[1] = bound(AF_RDS, SOCK_SEQPACKET, to);
	join(ends[0], to);
	join(ends[1], from);
}

/* Soft-RoCE has only RoCE v2, which takes SMC-Rv2, and that an enterprise id at both ends. */
static void add_enterprise_id(void)
{
	struct nl_sock *netlink = nl_socket_alloc();
	struct nl_msg *request = nlmsg_alloc();
	char id[SMC_MAX_EID_LEN + 1];
	int error;

	snprintf(id, sizeof(id), "%-*s", SMC_MAX_EID_LEN, "CHATTER");
	genl_connect(netlink);
	genlmsg_put(request, NL_AUTO_PORT, NL_AUTO_SEQ,
		    genl_ctrl_resolve(netlink, SMC_GENL_FAMILY_NAME), 0, 0, SMC_NETLINK_ADD_UEID,
		    SMC_GENL_FAMILY_VERSION);
	nla_put_string(request, SMC_NLA_EID_TABLE_ENTRY, id);
	error = nl_send_sync(netlink, request);
	if (error && error != -NLE_EXIST)
		errx(1, "adding an enterprise id: %s", nl_geterror(error));
	nl_socket_free(netlink);
}

static void connect_smc(int ends[2], const char *to)
{
	int listener = bound(AF_SMC, SOCK_STREAM, to);

	add_enterprise_id();
	if (listen(listener, 1))
		err(1, "listening");
	ends[0] = socket(AF_SMC, SOCK_STREAM, 0);
	join(ends[0], to);
	ends[1] = accept(listener, NULL, NULL);
}

static void pass(int from, int to, int number)
{
	static char sent[LONGEST], received[LONGEST];
	ssize_t length = 1 + number * 7919L % LONGEST;

	memset(sent, number, length);
	if (send(from, sent, length, 0) != length ||
	    recv(to, received, length, MSG_WAITALL) != length)
		err(1, "message %d", number);
	if (memcmp(sent, received, length) != 0)
		errx(1, "message %d arrived changed", number);
}

int main(int argc, char **argv)
{
	int ends[2];

	if (argc != 5)
		errx(2, "usage: chatter rds|smc FROM TO COUNT");
	if (!strcmp(argv[1], "rds"))
		connect_rds(ends, argv[2], argv[3]);
	else
		connect_smc(ends, argv[3]);
	for (int i = atoi(argv[4]); i > 0; i--) {
		pass(ends[0], ends[1], i);
		pass(ends[1], ends[0], i);
	}
	return 0;
}
