// SPDX-License-Identifier: GPL-2.0
/* Scenes in which something goes wrong. Each program goes on, and exits with 0. */
#include "rig.h"

static noinline void write_with_key(const struct rig *rig, struct pair pair, uint32_t rkey,
				    uint64_t address)
{
	struct ibv_sge sge = part_of(rig->mr, 0, 64);
	struct ibv_send_wr wr = request(rig, pair, IBV_WR_RDMA_WRITE, &sge), *bad;

	wr.wr.rdma.rkey = rkey;
	wr.wr.rdma.remote_addr = address;
	must(!ibv_post_send(pair.near, &wr, &bad)); /* the bad write */
}

static noinline void drop_region(struct ibv_mr *mr)
{
	must(!ibv_dereg_mr(mr));
}

/* key unknown|deregistered|access|range|reregistered: then three more writes are flushed. */
SCENE(key)
{
	static char area[4096];
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});
	int access = strcmp(args[0], "access") ? ALL_ACCESS : IBV_ACCESS_REMOTE_READ;
	struct ibv_mr *mr =
		must(ibv_reg_mr_iova2(rig->pd, area, sizeof(area), (uintptr_t)area, access));
	uint32_t rkey = strcmp(args[0], "unknown") ? mr->rkey : 0x123456;

	exchange(rig, pair, 1);
	if (!strcmp(args[0], "deregistered"))
		drop_region(mr);
	if (!strcmp(args[0], "reregistered"))
		must(!ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0,
				   IBV_ACCESS_REMOTE_READ));
	write_with_key(rig, pair, rkey, (uintptr_t)area + (strcmp(args[0], "range") ? 0 : 4090));
	for (int i = 0; i < 3; i++)
		write_with_key(rig, pair, rig->mr->rkey, (uintptr_t)rig->mr->addr);
	must(drain(rig) == 4);
	destroy_pair(pair);
}

/* loop key|range FAULTY: eight unsignalled writes with one wr_id, of which that one is bad. */
SCENE(loop)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});
	struct ibv_sge sge = part_of(rig->mr, 0, 64);

	for (int i = 0; i < 8; i++) {
		struct ibv_send_wr wr = request(rig, pair, IBV_WR_RDMA_WRITE, &sge);

		wr.wr_id = 0;
		wr.send_flags = 0;
		wr.wr.rdma.remote_addr += i * 64UL;
		if (i == atoi(args[1]) && !strcmp(args[0], "key"))
			wr.wr.rdma.rkey = 0x123456;
		else if (i == atoi(args[1]))
			wr.wr.rdma.remote_addr += BUFFER_SIZE;
		post(pair.near, wr);
	}
	must(drain(rig));
}

/* A write succeeds and its region is deregistered. A read with its wr_id then has a bad key. */
SCENE(served)
{
	static char area[64];
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});
	struct ibv_mr *mr = must(ibv_reg_mr(rig->pd, area, sizeof(area), ALL_ACCESS));
	struct ibv_sge sge = part_of(rig->mr, 0, 64);
	struct ibv_send_wr wr = request(rig, pair, IBV_WR_RDMA_WRITE, &sge);

	wr.send_flags = 0;
	wr.wr.rdma.rkey = mr->rkey;
	wr.wr.rdma.remote_addr = (uintptr_t)area;
	post(pair.near, wr);
	drop_region(mr);
	wr.opcode = IBV_WR_RDMA_READ;
	wr.wr.rdma.rkey = 0x123456;
	post(pair.near, wr);
	must(drain(rig) == 1);
}

/* An unsignalled send succeeds, and gets the error of the write behind it. Then comes a read. */
SCENE(innocent)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});
	struct ibv_sge sge = part_of(rig->mr, 0, 64);
	struct ibv_send_wr wr = request(rig, pair, IBV_WR_SEND, &sge);

	rig->standin->blames_oldest = true;
	post_receive(pair.far, part_of(rig->mr, 1024, 1024));
	wr.send_flags = 0;
	post(pair.near, wr);
	write_with_key(rig, pair, 0x123456, 0);
	post(pair.near, request(rig, pair, IBV_WR_RDMA_READ, &sge));
	must(drain(rig) == 4);
}

/* A good receive fails with loc_prot_err. */
SCENE(protection)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});
	struct ibv_sge sge = part_of(rig->mr, 0, 64);
	struct ibv_recv_wr wr = { .wr_id = 1, .sg_list = &sge, .num_sge = 1 }, *bad;

	must(!ibv_post_recv(pair.far, &wr, &bad));
	rig->standin->complete(rig->cq, &(struct ibv_wc){ 1, IBV_WC_LOC_PROT_ERR,
							  .qp_num = pair.far->qp_num });
	must(drain(rig) == 1);
}

/* receive small|none [extended] */
SCENE(receive)
{
	struct rig *rig = rig_open(0);
	struct ibv_sge sge = part_of(rig->mr, 0, 100);
	struct pair pair;

	if (args[1])
		rig_extend_cq(rig, 0);
	pair = new_pair(rig, (struct shape){});
	exchange(rig, pair, 1);
	if (!strcmp(args[0], "small"))
		post_receive(pair.far, part_of(rig->mr, 1024, 60));
	post(pair.near, request(rig, pair, IBV_WR_SEND, &sge));
	drain(rig);
	destroy_pair(pair);
}

/* Chains of six on queues of four. */
SCENE(overrun)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){ .depth = 4 });
	struct ibv_sge sge = part_of(rig->mr, 0, 100);
	struct ibv_recv_wr receives[6], *bad_receive;
	struct ibv_send_wr sends[6], *bad_send;

	for (int i = 0; i < 6; i++) {
		receives[i] = (struct ibv_recv_wr){ i, i < 5 ? &receives[i + 1] : NULL, &sge, 1 };
		sends[i] = request(rig, pair, IBV_WR_SEND, &sge);
		sends[i].next = i < 5 ? &sends[i + 1] : NULL;
	}
	must(ibv_post_recv(pair.far, receives, &bad_receive) == ENOMEM);
	must(ibv_post_send(pair.near, sends, &bad_send) == ENOMEM);
	must(bad_receive == &receives[4] && bad_send == &sends[4] && drain(rig) == 8);
}

/* The provider refuses these before it follows their pointers. */
SCENE(nonsense)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});
	struct ibv_send_wr wr = request(rig, pair, IBV_WR_SEND, &(struct ibv_sge){}), *bad;
	struct ibv_recv_wr receive = { .sg_list = wr.sg_list }, *bad_receive;

	for (int i = 0; i < 2; i++) {
		wr.num_sge = i ? -1 : 1 << 28;
		receive.num_sge = wr.num_sge;
		must(ibv_post_send(pair.near, &wr, &bad) == EINVAL);
		must(ibv_post_recv(pair.near, &receive, &bad_receive) == EINVAL);
	}
	wr.num_sge = 1;
	wr.opcode = 0x7fffffff;
	must(ibv_post_send(pair.near, &wr, &bad) == EINVAL);
	receive.num_sge = 1;
	must(ibv_post_recv(must(try_qp(rig, (struct shape){})), &receive, &bad_receive) == EINVAL);
	/* These are in order. */
	wr = request(rig, pair, IBV_WR_RDMA_WRITE, NULL);
	wr.num_sge = 0;
	must(!ibv_post_send(pair.near, &wr, NULL) && !ibv_post_send(pair.near, NULL, NULL));
	must(!ibv_poll_cq(rig->cq, 0, NULL) && drain(rig) == 1);
}

/* verb NAME: that control verb fails. */
SCENE(verb)
{
	struct rig *rig = rig_open(0);
	struct ibv_qp *qp = must(try_qp(rig, (struct shape){}));
	struct ibv_srq_init_attr srq = { .attr = { STANDIN_MAX_WR + 1, 1 } };

	if (!strcmp(args[0], "create_qp")) {
		must(!try_qp(rig, (struct shape){ .depth = STANDIN_MAX_WR + 1 }) &&
		     errno == EINVAL);
	} else if (!strcmp(args[0], "without_errno")) {
		rig->standin->forgets_errno = true;
		errno = ENOMEM;
		must(!try_qp(rig, (struct shape){ .depth = STANDIN_MAX_WR + 1 }) &&
		     errno == ENOMEM);
	} else if (!strcmp(args[0], "create_cq")) {
		must(!ibv_create_cq(rig->context, STANDIN_MAX_WR + 1, NULL, NULL, 0) &&
		     errno == EINVAL);
	} else if (!strcmp(args[0], "create_srq")) {
		must(!ibv_create_srq(rig->pd, &srq) && errno == EINVAL);
	} else if (!strcmp(args[0], "modify_qp")) {
		must(move_qp(qp, IBV_QPS_RTS, 0) == EINVAL);
	} else {
		rig->standin->next_errno = ENOMEM;
		must(!ibv_reg_mr(rig->pd, rig, sizeof(*rig), 0) && errno == ENOMEM);
	}
}

/* A QP and a CQ that could not be destroyed are still in use. */
SCENE(undestroyed)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});

	exchange(rig, pair, 5);
	must(ibv_destroy_cq(rig->cq) == EBUSY);
	rig->standin->next_errno = EIO;
	must(ibv_destroy_qp(pair.near) == EIO);
	rig->standin->next_errno = EIO;
	must(ibv_dereg_mr(rig->mr) == EIO);
	exchange(rig, pair, 5);
}

static void take_event(const struct rig *rig, enum ibv_event_type type, uintptr_t element)
{
	struct ibv_async_event event;

	rig->standin->raise(rig->context, type, element);
	must(!ibv_get_async_event(rig->context, &event) && event.event_type == type);
	ibv_ack_async_event(&event);
}

/* event qp|cq|port */
SCENE(event)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});

	exchange(rig, pair, 1);
	post_receive(pair.near, part_of(rig->mr, 0, 8));
	if (!strcmp(args[0], "qp"))
		take_event(rig, IBV_EVENT_QP_FATAL, (uintptr_t)pair.near);
	else if (!strcmp(args[0], "cq"))
		take_event(rig, IBV_EVENT_CQ_ERR, (uintptr_t)rig->cq);
	else
		take_event(rig, IBV_EVENT_PORT_ERR, 1);
	drain(rig);
	destroy_pair(pair);
}

/* An orderly end: five receives are flushed. The QP is then reset and used again. */
SCENE(teardown)
{
	struct rig *rig = rig_open(0);
	struct pair pair = new_pair(rig, (struct shape){});

	exchange(rig, pair, 1);
	for (int i = 0; i < 5; i++)
		post_receive(pair.far, part_of(rig->mr, 0, 8));
	must(!move_qp(pair.far, IBV_QPS_ERR, 0) && drain(rig) == 5);
	must(!move_qp(pair.far, IBV_QPS_RESET, 0));
	connect_qp(pair.far, pair.near->qp_num);
	exchange(rig, pair, 1);
	destroy_pair(pair);
}
