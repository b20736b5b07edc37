// SPDX-License-Identifier: GPL-2.0
/*
 * A program that uses the connection manager, and sends nothing.
 *
 *   cmpeer accept ADDRESS PORT          accepts each request, and waits for the peer's disconnect
 *   cmpeer reject ADDRESS PORT HEX      rejects each request, with this private data
 *   cmpeer connect ADDRESS PORT ROUNDS  connects and disconnects; prints how often that worked
 *   cmpeer hold ADDRESS PORT            connects, prints its QP's number, and stays
 */
#include <err.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct rdma_cm_id *create_endpoint(char **place, int flags)
{
	struct rdma_addrinfo hints = { .ai_flags = flags, .ai_port_space = RDMA_PS_TCP }, *info;
	struct ibv_qp_init_attr attr = { .cap = { 1, 1, 1, 1 }, .qp_type = IBV_QPT_RC };
	struct rdma_cm_id *id;

	if (rdma_getaddrinfo(place[0], place[1], &hints, &info) ||
	    rdma_create_ep(&id, info, NULL, &attr))
		err(1, "%s port %s", place[0], place[1]);
	rdma_freeaddrinfo(info);
	return id;
}

static uint8_t parse_hex(const char *hex, uint8_t *bytes, uint8_t size)
{
	uint8_t len = 0;

	for (; len < size && hex[0] && hex[1]; hex += 2)
		bytes[len++] = strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	return len;
}

static void serve(char **place, const char *reject_hex)
{
	struct rdma_cm_id *listener = create_endpoint(place, RAI_PASSIVE), *id;
	struct rdma_cm_event *event;
	uint8_t data[148];

	if (rdma_listen(listener, 8))
		err(1, "listen");
	puts("listening");
	while (!rdma_get_request(listener, &id)) {
		if (reject_hex)
			rdma_reject(id, data, parse_hex(reject_hex, data, sizeof(data)));
		else if (!rdma_accept(id, NULL) && !rdma_get_cm_event(id->channel, &event))
			rdma_ack_cm_event(event);
		rdma_destroy_ep(id);
	}
	err(1, "request");
}

static void connect_often(char **place, unsigned long rounds)
{
	unsigned long connected = 0;

	while (rounds--) {
		struct rdma_cm_id *id = create_endpoint(place, 0);

		if (!rdma_connect(id, NULL)) {
			connected++;
			rdma_disconnect(id);
		}
		rdma_destroy_ep(id);
	}
	printf("%lu\n", connected);
}

static void hold(char **place)
{
	struct rdma_cm_id *id = create_endpoint(place, 0);

	if (rdma_connect(id, NULL))
		err(1, "connect");
	printf("%u\n", id->qp->qp_num);
	pause();
}

int main(int argc, char **argv)
{
	setlinebuf(stdout);
	if (argc == 4 && !strcmp(argv[1], "accept"))
		serve(argv + 2, NULL);
	else if (argc == 5 && !strcmp(argv[1], "reject"))
		serve(argv + 2, argv[4]);
	else if (argc == 5 && !strcmp(argv[1], "connect"))
		connect_often(argv + 2, strtoul(argv[4], NULL, 10));
	else if (argc == 4 && !strcmp(argv[1], "hold"))
		hold(argv + 2);
	else
		errx(2, "see the top of cmpeer.c");
	return 0;
}
