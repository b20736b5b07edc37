// SPDX-License-Identifier: GPL-2.0
/* Scenes in which all goes well, and whose counts are known. */
#include <dlfcn.h>

#include "rig.h"

static enum ibv_qp_type type_named(const char *name)
{
	return !strcmp(name, "ud") ? IBV_QPT_UD : !strcmp(name, "uc") ? IBV_QPT_UC : IBV_QPT_RC;
}

static void ten_sends(struct rig *rig, struct shape shape)
{
	struct pair pair = new_pair(rig, shape);

	exchange(rig, pair, 10);
	destroy_pair(pair);
	rig_close(rig);
}

/* sends [rc|uc|ud] */
SCENE(sends)
{
	ten_sends(rig_open(0), (struct shape){ type_named(args[0] ?: "rc") });
}

SCENE(bare_qps)
{
	load_standin(0)->has_bare_qps = true;
	ten_sends(rig_open(0), (struct shape){});
}

/* Two receivers are made before either has its number. Each gets 5 sends. */
SCENE(late_numbers)
{
	struct rig *rig = rig_open(0);
	struct pair pairs[2];

	for (int i = 0; i < 2; i++) {
		rig->standin->numbers_late = false;
		pairs[i].near = must(try_qp(rig, (struct shape){}));
		rig->standin->numbers_late = true;
		pairs[i].far = must(try_qp(rig, (struct shape){ .is_vendors = i }));
	}
	for (int i = 0; i < 2; i++) {
		connect_qp(pairs[i].far, pairs[i].near->qp_num);
		connect_qp(pairs[i].near, pairs[i].far->qp_num);
		exchange(rig, pairs[i], 5);
	}
}

/* vendor_cq [hang]: it is extended, and libibverbs has not seen it made. */
SCENE(vendor_cq)
{
	struct rig *rig = rig_open(0);

	rig->cq_ex = must(
		rig->standin->create_cq(rig->context, &(struct ibv_cq_init_attr_ex){ .cqe = 64 }));
	rig->cq = ibv_cq_ex_to_cq(rig->cq_ex);
	exchange(rig, new_pair(rig, (struct shape){}), 10);
	if (args[0])
		hang(rig);
}

/* As NCCL opens a device. */
SCENE(dlvsym)
{
	void *verbs = must(dlopen("libibverbs.so.1", RTLD_NOW));
	typeof(ibv_open_device) *open_device = dlvsym(verbs, "ibv_open_device", "IBVERBS_1.1");
	struct standin *standin = load_standin(0);

	ten_sends(rig_of(standin, must(open_device)(standin->device)), (struct shape){});
	dlclose(verbs);
}

/* Opcode N, N + 1 times, with 8 bytes. It leaves its QPs to exit(). */
SCENE(opcodes)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});
	struct ibv_sge sge = part_of(rig->mr, 0, 8);

	for (int i = 0; i < 2 + 3 + 4; i++)
		post_receive(pair.far, part_of(rig->mr, 1024, 1024));
	for (int opcode = 0; opcode <= IBV_WR_ATOMIC_FETCH_AND_ADD; opcode++) {
		for (int i = 0; i <= opcode; i++)
			post(pair.near, request(rig, pair, opcode, &sge));
	}
	must(drain(rig) == 28 + 9);
}

/* 40 writes with one wr_id, of which each fourth is signalled; then 5 on a QP that signals all. */
SCENE(unsignalled)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});
	struct ibv_sge sge = part_of(rig->mr, 0, 8);
	struct ibv_send_wr wr = request(rig, pair, IBV_WR_RDMA_WRITE, &sge);

	for (int i = 1; i <= 40; i++) {
		wr.send_flags = i % 4 ? 0 : IBV_SEND_SIGNALED;
		post(pair.near, wr);
	}
	pair = new_pair(rig, (struct shape){ .signals_all = true });
	wr.send_flags = 0;
	for (int i = 0; i < 5; i++)
		post(pair.near, wr);
	must(drain(rig) == 15);
}

/* srq [extended]: three pairs share it, and two receives are left. */
SCENE(srq)
{
	struct rig *rig = rig_open(0);
	struct ibv_srq_init_attr_ex init = {
		.attr = { .max_wr = 16, .max_sge = 1 },
		.comp_mask = IBV_SRQ_INIT_ATTR_PD | IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_CQ,
		.pd = rig->pd,
		.cq = rig->cq,
	};
	struct ibv_srq *srq = must(args[0] ? ibv_create_srq_ex(rig->context, &init) :
					     ibv_create_srq(rig->pd, (void *)&init));
	struct pair pair;

	for (int i = 0; i < 3; i++) {
		pair = new_pair(rig, (struct shape){ .srq = srq });
		exchange(rig, pair, 10);
	}
	post_receive(pair.far, part_of(rig->mr, 0, 8));
	post_receive(pair.far, part_of(rig->mr, 0, 8));
}

/* The program asks for neither the QP's number nor the length. */
SCENE(extended_cq)
{
	struct rig *rig = rig_open(0);

	rig_extend_cq(rig, 0);
	ten_sends(rig, (struct shape){});
}

/* Of five completions with the wr_id of three receives, two take a receive and none is an error. */
SCENE(tags)
{
	static const struct ibv_wc wcs[] = {
		{ .opcode = IBV_WC_TM_ADD },
		{ .opcode = IBV_WC_TM_NO_TAG },
		{ .opcode = IBV_WC_TM_RECV },
		{ .opcode = IBV_WC_TM_RECV, .wc_flags = IBV_WC_TM_MATCH },
		{ .status = IBV_WC_TM_RNDV_INCOMPLETE },
	};
	struct rig *rig = rig_open(0);
	struct ibv_recv_wr wr = {}, *bad;
	struct pair pair;

	rig_extend_cq(rig, 0);
	pair = new_pair(rig, (struct shape){});
	for (int i = 0; i < 3; i++)
		must(!ibv_post_recv(pair.far, &wr, &bad));
	for (int i = 0; i < 5; i++) {
		struct ibv_wc wc = wcs[i];

		wc.qp_num = pair.far->qp_num;
		rig->standin->complete(rig->cq, &wc);
	}
	must(drain(rig) == 5);
}

static void build_write(const struct rig *rig, struct ibv_qp_ex *qp, uint32_t length)
{
	qp->wr_id++;
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_rdma_write(qp, rig->mr->rkey, (uintptr_t)rig->mr->addr);
	ibv_wr_set_sge(qp, rig->mr->lkey, (uintptr_t)rig->mr->addr, length);
}

static noinline void build_batch(const struct rig *rig, struct ibv_qp_ex *qp)
{
	struct ibv_sge halves[] = { part_of(rig->mr, 0, 10), part_of(rig->mr, 10, 20) };

	ibv_wr_start(qp);
	build_write(rig, qp, 100);
	qp->wr_id++;
	qp->wr_flags = 0;
	ibv_wr_send(qp);
	ibv_wr_set_inline_data(qp, "inline", 7);
	qp->wr_id++;
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_rdma_read(qp, rig->mr->rkey, (uintptr_t)rig->mr->addr);
	ibv_wr_set_sge_list(qp, 2, halves);
	must(!ibv_wr_complete(qp));
}

/* builders [mlx5|devx]: four batches of three, the QP being modified between them, and an abort. */
SCENE(builders)
{
	struct rig *rig = rig_open(0);
	struct ibv_qp_ex *qp;
	struct pair pair;

	rig->standin->replaces_completer = args[0];
	pair = new_pair(rig, (struct shape){ .has_builders = true, .is_vendors = args[0] });
	qp = must(ibv_qp_to_qp_ex(pair.near));
	must(!qp->wr_bind_mw && !qp->wr_set_ud_addr);
	for (int i = 0; i < 4; i++) {
		post_receive(pair.far, part_of(rig->mr, 1024, 1024));
		build_batch(rig, qp);
		must(drain(rig) == 3);
		if (args[0] && !strcmp(args[0], "devx"))
			rig->standin->replace_completer(pair.near);
		else
			must(!move_qp(pair.near, IBV_QPS_RTS, 0));
		ibv_wr_start(qp);
		build_write(rig, qp, 1);
		ibv_wr_abort(qp);
	}
	destroy_pair(pair);
}

/* A batch of three that does not fit, and then one of two. */
SCENE(failed_batch)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){ .has_builders = true, .depth = 2 });
	struct ibv_qp_ex *qp = must(ibv_qp_to_qp_ex(pair.near));

	for (int count = 3; count >= 2; count--) {
		ibv_wr_start(qp);
		for (int i = 0; i < count; i++)
			build_write(rig, qp, 8);
		must(ibv_wr_complete(qp) == (count == 3 ? ENOMEM : 0));
	}
	must(drain(rig) == 2);
}

/* The QPs of both devices have the same numbers. standin0 gets 10 sends, and standin1 20. */
SCENE(two_devices)
{
	struct rig *rigs[] = { rig_open(0), rig_open(1) };
	struct pair pairs[2];

	for (int i = 0; i < 2; i++) {
		rig_extend_cq(rigs[i], 0);
		pairs[i] = new_pair(rigs[i], (struct shape){});
	}
	for (int i = 0; i < 30; i++)
		exchange(rigs[i % 3 > 0], pairs[i % 3 > 0], 1);
}

/* reopen TIMES: opens the device, sends ten times, and closes it. */
SCENE(reopen)
{
	for (int i = atoi(args[0]); i > 0; i--)
		ten_sends(rig_open(0), (struct shape){});
}

/* contexts COUNT: so many are open at once, each with one send. */
SCENE(contexts)
{
	for (int i = atoi(args[0]); i > 0; i--) {
		struct rig *rig = rig_open(0);

		exchange(rig, new_pair(rig, (struct shape){}), 1);
	}
}

/* many PAIRS [DEPTH [churn]]: each pair has one send. With "churn", it is then destroyed. */
SCENE(many)
{
	struct rig *rig = rig_open(0);

	for (int i = atoi(args[0]); i > 0; i--) {
		struct pair pair = new_pair(rig, (struct shape){ .depth = atoi(args[1] ?: "0") });

		exchange(rig, pair, 1);
		if (args[1] && args[2])
			destroy_pair(pair);
	}
}

/* Connects QPs and posts nothing, as if it wrote straight into the adapter's queues. */
SCENE(silent)
{
	new_pair(rig_open(0), (struct shape){});
}

struct worker {
	pthread_t thread;
	struct rig rig;
	struct pair pair;
	int times;
	bool has_own_cq;
};

static void *write_and_poll(void *data)
{
	struct worker *worker = data;
	struct ibv_qp_ex *ex = ibv_qp_to_qp_ex(worker->pair.near);
	struct ibv_sge sge = part_of(worker->rig.mr, 0, 8);
	struct ibv_send_wr wr, *bad;

	for (int i = 0; i < worker->times; i++) {
		if (ex) {
			ibv_wr_start(ex);
			build_write(&worker->rig, ex, 8);
			must(!ibv_wr_complete(ex));
		} else {
			wr = request(&worker->rig, worker->pair, IBV_WR_RDMA_WRITE, &sge);
			must(!ibv_post_send(worker->pair.near, &wr, &bad));
		}
		drain(&worker->rig);
	}
	return NULL;
}

static void *come_and_go(void *data)
{
	struct worker *worker = data;
	int times = worker->times;

	worker->times = 10;
	for (int i = 0; i < times; i += 10) {
		if (worker->has_own_cq)
			rig_new_cq(&worker->rig, 64);
		worker->pair = new_pair(&worker->rig, (struct shape){});
		write_and_poll(worker);
		destroy_pair(worker->pair);
		if (worker->has_own_cq)
			must(!ibv_destroy_cq(worker->rig.cq));
	}
	return NULL;
}

/*
 * threads qp|builders|cq|churn|churn_on_cq COUNT TIMES: what they share, or that they make and
 * destroy their QPs. Each writes so many times.
 */
SCENE(threads)
{
	struct shape shape = { .depth = 256, .has_builders = !strcmp(args[0], "builders") };
	struct worker *workers = calloc(atoi(args[1]), sizeof(*workers));
	struct rig *rig = rig_open(0);
	struct pair pair;

	if (shape.has_builders)
		rig_extend_cq(rig, 0);
	pair = new_pair(rig, shape);
	for (int i = 0; i < atoi(args[1]); i++) {
		if (i && !strcmp(args[0], "cq"))
			pair = new_pair(rig, shape);
		workers[i] = (struct worker){ .rig = *rig, .pair = pair, .times = atoi(args[2]) };
		workers[i].has_own_cq = !strcmp(args[0], "churn");
		must(!pthread_create(&workers[i].thread, NULL,
				     strncmp(args[0], "churn", 5) ? write_and_poll : come_and_go,
				     &workers[i]));
	}
	for (int i = 0; i < atoi(args[1]); i++)
		pthread_join(workers[i].thread, NULL);
	free(workers);
}
