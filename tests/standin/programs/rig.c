// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>

#include "rig.h"

static uint64_t new_id(void)
{
	static uint64_t last;

	return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

/*
 * As libibverbs loads a provider. It lies beside the program, as does its part of sysfs.
 * STANDIN_AS names a copy to load instead, which has a real provider's name.
 */
struct standin *load_standin(int number)
{
	char program[PATH_MAX] = "", path[PATH_MAX];
	struct standin *standin;

	must(readlink("/proc/self/exe", program, sizeof(program) - 1) > 0);
	snprintf(path, sizeof(path), "%s/libstandin%d.so", dirname(program), number);
	standin = must(dlsym(dlopen(getenv("STANDIN_AS") ?: path, RTLD_NOW), "standin"));
	snprintf(standin->device->name, sizeof(standin->device->name), "standin%d", number);
	snprintf(standin->device->ibdev_path, sizeof(standin->device->ibdev_path),
		 "%.200s/standin%d", program, number);
	standin->lid = number + 1;
	return standin;
}

void rig_new_cq(struct rig *rig, int size)
{
	rig->cq = must(ibv_create_cq(rig->context, size, NULL, NULL, 0));
}

struct rig *rig_of(struct standin *standin, struct ibv_context *context)
{
	struct rig *rig = calloc(1, sizeof(*rig));

	rig->standin = standin;
	rig->context = must(context);
	rig->pd = must(ibv_alloc_pd(context));
	rig->ah = must(ibv_create_ah(rig->pd,
				     &(struct ibv_ah_attr){ .dlid = standin->lid, .port_num = 1 }));
	rig->mr = must(ibv_reg_mr(rig->pd, calloc(1, BUFFER_SIZE), BUFFER_SIZE, ALL_ACCESS));
	rig_new_cq(rig, 4096);
	return rig;
}

struct rig *rig_open(int number)
{
	struct standin *standin = load_standin(number);

	return rig_of(standin, ibv_open_device(standin->device));
}

void rig_extend_cq(struct rig *rig, uint64_t wc_flags)
{
	struct ibv_cq_init_attr_ex attr = { .cqe = 4096, .wc_flags = wc_flags };

	must(!ibv_destroy_cq(rig->cq));
	rig->cq_ex = must(ibv_create_cq_ex(rig->context, &attr));
	rig->cq = ibv_cq_ex_to_cq(rig->cq_ex);
	must(attr.wc_flags == wc_flags);
}

void rig_close(struct rig *rig)
{
	void *buffer = rig->mr->addr;

	must(!ibv_destroy_cq(rig->cq));
	must(!ibv_dereg_mr(rig->mr));
	must(!ibv_destroy_ah(rig->ah));
	must(!ibv_dealloc_pd(rig->pd));
	must(!ibv_close_device(rig->context));
	free(buffer);
	free(rig);
}

struct ibv_qp *try_qp(const struct rig *rig, struct shape shape)
{
	unsigned int depth = shape.depth ?: 64;
	struct ibv_qp_init_attr_ex init = {
		.send_cq = rig->cq,
		.recv_cq = rig->cq,
		.srq = shape.srq,
		.cap = { depth, depth, STANDIN_MAX_SGE, STANDIN_MAX_SGE },
		.qp_type = shape.type ?: IBV_QPT_RC,
		.sq_sig_all = shape.signals_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = rig->pd,
		.send_ops_flags = IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_RDMA_WRITE,
	};

	if (shape.is_vendors)
		return rig->standin->create_qp(rig->context, &init);
	if (shape.has_builders)
		return ibv_create_qp_ex(rig->context, &init);
	return ibv_create_qp(rig->pd, (struct ibv_qp_init_attr *)&init);
}

int move_qp(struct ibv_qp *qp, enum ibv_qp_state state, uint32_t peer)
{
	struct ibv_qp_attr attr = {
		.qp_state = state,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer,
		.ah_attr.port_num = 1,
		.port_num = 1,
		.min_rnr_timer = 12,
		.timeout = 14,
		.retry_cnt = 7,
	};
	int mask = IBV_QP_STATE;
	struct ibv_port_attr port;

	must(!ibv_query_port(qp->context, 1, &port));
	attr.ah_attr.dlid = port.lid;
	if (state == IBV_QPS_INIT)
		mask |= IBV_QP_PORT;
	if (state == IBV_QPS_RTR && qp->qp_type != IBV_QPT_UD)
		mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN;
	if (state == IBV_QPS_RTR && qp->qp_type == IBV_QPT_RC)
		mask |= IBV_QP_MIN_RNR_TIMER;
	if (state == IBV_QPS_RTS && qp->qp_type == IBV_QPT_RC)
		mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY;
	return ibv_modify_qp(qp, &attr, mask);
}

void connect_qp(struct ibv_qp *qp, uint32_t peer)
{
	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
		must(!move_qp(qp, state, peer));
}

struct pair new_pair(const struct rig *rig, struct shape shape)
{
	struct pair pair;

	pair.near = must(try_qp(rig, shape));
	pair.far = must(try_qp(rig, shape));
	connect_qp(pair.near, pair.far->qp_num);
	connect_qp(pair.far, pair.near->qp_num);
	return pair;
}

void destroy_pair(struct pair pair)
{
	must(!ibv_destroy_qp(pair.near));
	must(!ibv_destroy_qp(pair.far));
}

struct ibv_sge part_of(const struct ibv_mr *mr, uint32_t offset, uint32_t length)
{
	return (struct ibv_sge){ (uintptr_t)mr->addr + offset, length, mr->lkey };
}

struct ibv_send_wr request(const struct rig *rig, struct pair pair, enum ibv_wr_opcode opcode,
			   struct ibv_sge *sge)
{
	struct ibv_send_wr wr = {
		.wr_id = new_id(),
		.sg_list = sge,
		.num_sge = 1,
		.opcode = opcode,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma.remote_addr = (uintptr_t)rig->mr->addr + BUFFER_SIZE / 2,
	};

	if (pair.near->qp_type == IBV_QPT_UD) {
		wr.wr.ud.ah = rig->ah;
		wr.wr.ud.remote_qpn = pair.far->qp_num;
	} else if (opcode == IBV_WR_ATOMIC_CMP_AND_SWP || opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr.wr.atomic.rkey = rig->mr->rkey;
	} else {
		wr.wr.rdma.rkey = rig->mr->rkey;
	}
	return wr;
}

void post(struct ibv_qp *qp, struct ibv_send_wr wr)
{
	struct ibv_send_wr *bad;

	must(!ibv_post_send(qp, &wr, &bad));
}

void post_receive(struct ibv_qp *qp, struct ibv_sge sge)
{
	struct ibv_recv_wr wr = { .wr_id = new_id(), .sg_list = &sge, .num_sge = 1 }, *bad;

	must(!(qp->srq ? ibv_post_srq_recv(qp->srq, &wr, &bad) : ibv_post_recv(qp, &wr, &bad)));
}

static int drain_extended(struct ibv_cq_ex *cq)
{
	int count = 1;

	if (ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}))
		return 0;
	while (!ibv_next_poll(cq))
		count++;
	ibv_end_poll(cq);
	return count;
}

int drain(const struct rig *rig)
{
	struct ibv_wc wcs[8];
	int count = 0, more;

	if (rig->cq_ex)
		return drain_extended(rig->cq_ex);
	while ((more = ibv_poll_cq(rig->cq, 8, wcs)) > 0)
		count += more;
	return count;
}

void exchange(const struct rig *rig, struct pair pair, int times)
{
	struct ibv_sge sge = part_of(rig->mr, 0, 100);

	for (int i = 0; i < times; i++) {
		post_receive(pair.far, part_of(rig->mr, 1024, 1024));
		post(pair.near, request(rig, pair, IBV_WR_SEND, &sge));
		must(drain(rig) == 2);
	}
}

void hang(const struct rig *rig)
{
	printf("ready %d\n", getpid());
	fflush(stdout);
	for (;; usleep(1000))
		drain(rig);
}
