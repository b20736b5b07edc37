// SPDX-License-Identifier: GPL-2.0
/*
 * rogue ADDRESS IQN OFFENCE: an iSER initiator that breaks one rule, for testing 'cqscope serve'.
 * It succeeds when the target has answered the offence, or has ended the connection.
 */
#include <endian.h>
#include <err.h>
#include <rdma/rdma_verbs.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/base.h"

#define PATIENCE_S 30
#define ROOM 8192

enum {
	SCSI_COMMAND = 0x01,
	DATA_OUT = 0x05,
	IMMEDIATE_LOGIN = 0x43
};
enum {
	FINAL = 0x80,
	READS = 0x40,
	WRITES = 0x20
};
enum {
	OPERATIONAL_STAGE = 1 << 2,
	TO_FULL_FEATURE = 0x83
};
enum {
	READ_10 = 0x28,
	WRITE_10 = 0x2a
};

/* Written from the RFCs, so as to share no mistake with the module. */
struct pdu {
	u8 iser[28];
	u8 opcode;
	u8 flags;
	u8 unused[2];
	__be32 data_len;
	u8 lun[8];
	__be32 tag;
	__be32 expected_len;
	__be32 cmd_sn;
	__be32 exp_stat_sn;
	union {
		u8 cdb[16];
		struct {
			u8 before[8];
			__be32 offset;
		} data_out;
	};
	char data[ROOM];
};

static struct {
	struct pdu out;
	struct pdu in;
} memory;
static struct rdma_cm_id *id;
static struct ibv_mr *mr;
static const char *target;

static struct pdu *begin(u8 opcode, u8 flags, u32 data_len)
{
	memory.out = (struct pdu){
		.iser = { 0x10 }, .opcode = opcode, .flags = flags, .data_len = htobe32(data_len)
	};
	return &memory.out;
}

static void send_only(u32 data_len)
{
	struct ibv_wc wc;

	if (rdma_post_send(id, NULL, &memory.out, offsetof(struct pdu, data) + data_len, mr,
			   IBV_SEND_SIGNALED) ||
	    rdma_get_send_comp(id, &wc) != 1)
		err(1, "could not send");
}

static void expect_answer(void)
{
	if (rdma_post_recv(id, NULL, &memory.in, sizeof(memory.in), mr))
		err(1, "could not post a receive");
}

static void converse(u32 data_len)
{
	struct ibv_wc wc;

	expect_answer();
	send_only(data_len);
	if (rdma_get_recv_comp(id, &wc) != 1 || wc.status)
		errx(1, "no answer came");
}

/* Returns false if the target has refused. */
static bool ask_to_log_in(u8 flags)
{
	struct pdu *request = begin(IMMEDIATE_LOGIN, OPERATIONAL_STAGE | flags, 0);
	u32 len = 1 + snprintf(request->data, ROOM, "InitiatorName=rogue%cTargetName=%s%c%s%c%s", 0,
			       target, 0, "RDMAExtensions=Yes", 0, "InitialR2T=No");

	request->data_len = htobe32(len);
	converse(len);
	return !memory.in.cdb[4];
}

static struct pdu *command(u8 operation, u8 flags, u32 data_len)
{
	struct pdu *pdu = begin(SCSI_COMMAND, flags, data_len);

	pdu->expected_len = htobe32(512);
	pdu->cdb[0] = operation;
	pdu->cdb[8] = 1;
	return pdu;
}

/* Returns true if the target should now disconnect. */
static bool offend_in_session(const char *offence)
{
	u32 len = 0;

	if (!strcmp(offence, "far-lba")) {
		memset(command(READ_10, FINAL | READS, 0)->cdb + 2, 0xff, 4);
		converse(0);
		return false;
	}
	if (!strcmp(offence, "long-segment")) {
		command(WRITE_10, FINAL | WRITES, 0xffffff);
	} else if (!strcmp(offence, "excess-data")) {
		len = 4096;
		command(WRITE_10, FINAL | WRITES, len);
	} else if (!strcmp(offence, "wrong-offset")) {
		command(WRITE_10, WRITES, 0);
		send_only(0);
		begin(DATA_OUT, FINAL, 0)->data_out.offset = htobe32(1U << 31);
	} else if (!strcmp(offence, "wrong-tag")) {
		begin(DATA_OUT, FINAL, 0)->tag = htobe32(12345);
	} else if (!strcmp(offence, "no-stag")) {
		command(READ_10, FINAL | READS, 0);
	} else if (!strcmp(offence, "wrong-cmdsn")) {
		command(READ_10, FINAL | READS, 0)->cmd_sn = htobe32(100000);
	} else {
		errx(2, "there is no offence '%s'", offence);
	}
	send_only(len);
	return true;
}

static bool offend(const char *offence)
{
	if (!strcmp(offence, "endless-login")) {
		while (ask_to_log_in(0))
			;
	} else if (!strcmp(offence, "early-command")) {
		command(READ_10, FINAL | READS, 0);
		send_only(0);
	} else if (strcmp(offence, "silence") != 0) {
		if (!ask_to_log_in(TO_FULL_FEATURE))
			errx(1, "the login was refused");
		return offend_in_session(offence);
	}
	return true;
}

int main(int argc, char **argv)
{
	struct rdma_addrinfo hints = { .ai_port_space = RDMA_PS_TCP }, *address;
	struct ibv_qp_init_attr attr = { .cap = { 2, 2, 1, 1 } };
	struct rdma_cm_event *event;

	if (argc != 4)
		errx(2, "usage: rogue ADDRESS IQN OFFENCE");
	target = argv[2];
	alarm(PATIENCE_S);
	if (rdma_getaddrinfo(argv[1], "3260", &hints, &address) ||
	    rdma_create_ep(&id, address, NULL, &attr))
		err(1, "could not reach %s", argv[1]);
	mr = rdma_reg_msgs(id, &memory, sizeof(memory));
	if (!mr || rdma_connect(id, NULL))
		err(1, "could not connect");
	if (!offend(argv[3]))
		return 0;
	if (rdma_get_cm_event(id->channel, &event))
		err(1, "could not wait for the target");
	/* An offence can overtake the end of the handshake, and the CM then ends it with a reject. */
	if (event->event != RDMA_CM_EVENT_DISCONNECTED && event->event != RDMA_CM_EVENT_REJECTED)
		errx(1, "the target did not disconnect: %s", rdma_event_str(event->event));
	return 0;
}
