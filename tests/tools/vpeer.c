// SPDX-License-Identifier: GPL-2.0
/*
 * One end of an RC connection, made with plain verbs. The two ends meet through files in FOLDER.
 *
 *   vpeer server DEVICE FOLDER MISTAKE  polls until the file "done" is there
 *   vpeer client DEVICE FOLDER MISTAKE  works, and makes that file; exits 1 if its work failed
 *
 * Each mistake is one end's; see work() and be_an_end().
 */
#include <err.h>
#include <errno.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GID_INDEX 1
#define DEPTH 15
#define SIZE 4096
#define MESSAGE 512
#define ROUNDS 10
#define PAUSE_US 2000

/* So that a chain shows them. */
#define noinline __attribute__((noinline))

struct address {
	union ibv_gid gid;
	uint64_t buffer;
	uint32_t qpn, rkey;
};

static const char *mistake;
static char buffer[2 * SIZE];
static struct ibv_mr *mr;
static struct ibv_cq *cq;
static struct ibv_qp *qp;
static struct address own, peer;

static bool makes(const char *name)
{
	return !strcmp(mistake, name);
}

static void *must(void *made, const char *what)
{
	if (!made)
		err(1, "%s", what);
	return made;
}

static void check(int error, const char *what)
{
	if (error)
		errx(1, "%s: %s", what, strerror(error));
}

static void publish(const char *name, const void *bytes, size_t size)
{
	char draft[32];
	FILE *file;

	snprintf(draft, sizeof(draft), ".%s", name);
	file = must(fopen(draft, "w"), draft);
	fwrite(bytes, 1, size, file);
	if (fclose(file) || rename(draft, name))
		err(1, "%s", name);
}

static void await(const char *name)
{
	while (access(name, F_OK))
		usleep(10 * PAUSE_US);
}

static noinline void register_buffer(struct ibv_pd *pd, bool is_writable)
{
	int access = IBV_ACCESS_LOCAL_WRITE |
		     (is_writable ? IBV_ACCESS_REMOTE_WRITE : IBV_ACCESS_REMOTE_READ);

	mr = must(ibv_reg_mr(pd, buffer, SIZE, access), "ibv_reg_mr");
}

static void create(const char *name, bool is_server)
{
	struct ibv_device **device = must(ibv_get_device_list(NULL), "ibv_get_device_list");
	struct ibv_qp_init_attr init = { .cap = { DEPTH, DEPTH, 1, 1 }, .qp_type = IBV_QPT_RC };
	struct ibv_context *context;
	struct ibv_pd *pd;

	while (*device && strcmp(ibv_get_device_name(*device), name) != 0)
		device++;
	context = must(ibv_open_device(must(*device, name)), "ibv_open_device");
	pd = must(ibv_alloc_pd(context), "ibv_alloc_pd");
	register_buffer(pd, !is_server || !makes("no_access"));
	cq = must(ibv_create_cq(context, 256, NULL, NULL, 0), "ibv_create_cq");
	init.send_cq = cq;
	init.recv_cq = cq;
	qp = must(ibv_create_qp(pd, &init), "ibv_create_qp");
	own = (struct address){ .buffer = (uintptr_t)buffer, .qpn = qp->qp_num, .rkey = mr->rkey };
	if (ibv_query_gid(context, 1, GID_INDEX, &own.gid))
		err(1, "ibv_query_gid");
}

static noinline void connect_qp(void)
{
	struct ibv_qp_attr attr = {
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
		.port_num = 1,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer.qpn,
		.min_rnr_timer = 26,
		.ah_attr = { .grh = { peer.gid, .sgid_index = GID_INDEX, .hop_limit = 1 },
			     .is_global = 1,
			     .port_num = 1 },
		/* Soft-RoCE on Linux 6.1 counts down its retries while the peer is not ready. */
		.timeout = makes("no_receives") ? 0 : 17,
		.retry_cnt = 4,
		.rnr_retry = 7,
	};

	attr.qp_state = IBV_QPS_INIT;
	check(ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS),
	      "to INIT");
	attr.qp_state = IBV_QPS_RTR;
	check(ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
				    IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
				    IBV_QP_MIN_RNR_TIMER),
	      "to RTR");
	attr.qp_state = IBV_QPS_RTS;
	check(ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				    IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC),
	      "to RTS");
}

static noinline void post_receives(uint32_t length)
{
	struct ibv_sge sge = { (uintptr_t)buffer, length, mr->lkey };
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	for (; wr.wr_id < DEPTH; wr.wr_id++)
		check(ibv_post_recv(qp, &wr, &bad), "ibv_post_recv");
}

static noinline void post_request(enum ibv_wr_opcode opcode, unsigned int flags)
{
	static uint64_t last_id = DEPTH;
	struct ibv_sge sge = { (uintptr_t)buffer, MESSAGE, mr->lkey };
	struct ibv_send_wr wr = {
		++last_id, NULL, &sge, 1, opcode, flags, .wr.rdma = { peer.buffer, peer.rkey }
	};
	struct ibv_send_wr *bad;

	check(ibv_post_send(qp, &wr, &bad), "ibv_post_send");
}

static void complete_one(void)
{
	struct ibv_wc wc;

	while (!ibv_poll_cq(cq, 1, &wc))
		usleep(PAUSE_US);
	if (wc.status)
		errx(1, "%s", ibv_wc_status_str(wc.status));
}

static void transfer(enum ibv_wr_opcode opcode)
{
	post_request(opcode, IBV_SEND_SIGNALED);
	if (makes("late_poll"))
		await("go");
	complete_one();
}

static noinline void work(void)
{
	if (makes("wrong_key"))
		peer.rkey += 0x7700;
	if (makes("out_of_range"))
		peer.buffer += SIZE - MESSAGE / 2;
	/* The server has no receives, so the queue cannot drain meanwhile. */
	while (makes("overrun"))
		post_request(IBV_WR_SEND, IBV_SEND_SIGNALED);
	for (int i = 0; i < ROUNDS; i++) {
		transfer(IBV_WR_RDMA_WRITE);
		transfer(IBV_WR_SEND);
	}
	publish("working", "", 0);
	if (makes("crash")) {
		post_request(IBV_WR_RDMA_WRITE, IBV_SEND_SIGNALED);
		raise(SIGSEGV);
	}
	while (makes("endless"))
		transfer(IBV_WR_RDMA_WRITE);
}

static void say_done(void)
{
	publish("done", "", 0);
}

static void serve(void)
{
	struct ibv_wc wc;
	bool is_done;

	do {
		is_done = !access("done", F_OK);
		while (ibv_poll_cq(cq, 1, &wc) > 0)
			continue;
		usleep(10 * PAUSE_US);
	} while (!is_done);
}

static void *be_an_end(void *arguments)
{
	char **argv = arguments;
	bool is_server = !strcmp(argv[1], "server");
	const char *other = is_server ? "client" : "server";
	FILE *file;

	if (!is_server)
		atexit(say_done);
	create(argv[2], is_server);
	publish(argv[1], &own, sizeof(own));
	await(other);
	file = must(fopen(other, "r"), other);
	if (!fread(&peer, sizeof(peer), 1, file))
		errx(1, "%s is empty", other);
	fclose(file);
	if (!is_server && makes("wrong_gid"))
		peer.gid.raw[15] = 9;
	connect_qp();
	if (is_server) {
		if (!makes("no_receives") && !makes("overrun"))
			post_receives(makes("short_receive") ? MESSAGE / 4 : MESSAGE);
		publish("ready", "", 0);
		serve();
	} else {
		await("ready");
		work();
	}
	check(ibv_destroy_qp(qp), "ibv_destroy_qp");
	return NULL;
}

/* The kernel lists a QP under the thread that created it, which here is not the first. */
int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 5 || chdir(argv[3]))
		errx(2, "usage: vpeer server|client DEVICE FOLDER MISTAKE");
	mistake = argv[4];
	check(pthread_create(&thread, NULL, be_an_end, argv), "pthread_create");
	return pthread_join(thread, NULL);
}
