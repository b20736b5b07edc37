// SPDX-License-Identifier: GPL-2.0
/*
 * relay9p ADDRESS PORT COMMAND...: serves one 9p client over RDMA, where each message is one Send.
 * COMMAND answers the messages, on its stdin and stdout. Debian has no server that speaks RDMA.
 */
#include <endian.h>
#include <err.h>
#include <rdma/rdma_verbs.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/base.h"

/* The kernel's client has at most 32 requests outstanding. */
#define DEPTH 64

struct message {
	__le32 size;
	char rest[64 * 1024];
};

static struct {
	struct message requests[DEPTH];
	struct message reply;
} buffers;

static int start_server(char **command)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		err(1, "socketpair");
	if (!fork()) {
		dup2(ends[1], STDIN_FILENO);
		dup2(ends[1], STDOUT_FILENO);
		execvp(command[0], command);
		err(1, "%s", command[0]);
	}
	close(ends[1]);
	return ends[0];
}

static struct rdma_cm_id *await_client(const char *address, const char *port)
{
	struct rdma_addrinfo hints = { .ai_flags = RAI_PASSIVE, .ai_port_space = RDMA_PS_TCP };
	struct ibv_qp_init_attr queues = {
		.cap = { .max_send_wr = 1,
			 .max_recv_wr = DEPTH,
			 .max_send_sge = 1,
			 .max_recv_sge = 1 },
		.sq_sig_all = 1,
	};
	struct rdma_cm_id *listener, *client;
	struct rdma_addrinfo *where;

	if (rdma_getaddrinfo(address, port, &hints, &where) ||
	    rdma_create_ep(&listener, where, NULL, &queues) || rdma_listen(listener, 1))
		err(1, "listening on %s:%s", address, port);
	puts("listening");
	fflush(stdout);
	if (rdma_get_request(listener, &client))
		err(1, "waiting for a client");
	return client;
}

static void expect(struct rdma_cm_id *client, struct ibv_mr *mr, struct message *request)
{
	if (rdma_post_recv(client, request, request, sizeof(*request), mr))
		err(1, "posting a receive");
}

static size_t read_reply(int server, struct message *reply)
{
	ssize_t rest;

	if (recv(server, &reply->size, sizeof(reply->size), MSG_WAITALL) != sizeof(reply->size))
		errx(1, "the server has gone");
	rest = le32toh(reply->size) - sizeof(reply->size);
	if ((size_t)rest > sizeof(reply->rest) ||
	    recv(server, reply->rest, rest, MSG_WAITALL) != rest)
		errx(1, "the server's reply is too long, or cut short");
	return le32toh(reply->size);
}

int main(int argc, char **argv)
{
	struct message *reply = &buffers.reply;
	struct rdma_cm_id *client;
	struct ibv_mr *mr;
	struct ibv_wc wc;
	int server;

	if (argc < 4)
		errx(2, "usage: relay9p ADDRESS PORT COMMAND...");
	server = start_server(argv + 3);
	client = await_client(argv[1], argv[2]);
	mr = rdma_reg_msgs(client, &buffers, sizeof(buffers));
	if (!mr)
		err(1, "registering memory");
	for (size_t i = 0; i < DEPTH; i++)
		expect(client, mr, &buffers.requests[i]);
	if (rdma_accept(client, NULL))
		err(1, "accepting");

	/* Receives complete in the order in which they were posted. */
	for (size_t i = 0; rdma_get_recv_comp(client, &wc) == 1 && !wc.status; i++) {
		struct message *request = &buffers.requests[i % DEPTH];

		if (write(server, request, wc.byte_len) != wc.byte_len)
			err(1, "writing to the server");
		expect(client, mr, request);
		if (rdma_post_send(client, NULL, reply, read_reply(server, reply), mr, 0) ||
		    rdma_get_send_comp(client, &wc) != 1 || wc.status)
			errx(1, "a reply could not be sent");
	}
	return 0;
}
