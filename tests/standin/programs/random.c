// SPDX-License-Identifier: GPL-2.0
/*
 * A program of random verbs, good and bad. It prints every result, with errno, and at the end the
 * devices' own tally as JSON. No address is printed, so a seed always gives the same output.
 */
#include "rig.h"

#define NR_RIGS 3
#define NR_PAIRS 6
#define NR_REGIONS 4
#define MAX_CHAIN 5
#define UNTOUCHED_ERRNO 12345

/* Makes a call, and prints its result. */
#define TRY(call)                                                                        \
	({                                                                               \
		errno = UNTOUCHED_ERRNO;                                                 \
		__auto_type tried_ = (call);                                             \
		int errno_ = errno;                                                      \
		printf("%d: %ld, errno %d\n", __LINE__,                                  \
		       sizeof(tried_) == sizeof(int) ? (long)tried_ : !!tried_, errno_); \
		tried_;                                                                  \
	})

struct world {
	struct rig *rig;
	struct ibv_srq *srq;
	struct pair pairs[NR_PAIRS];
	struct ibv_mr *regions[NR_REGIONS];
};

/* Then a failed completion can fit a send and a receive, and the wrong one may be retired. */
static bool reuses_ids;
static uint64_t last_receive_id = 1UL << 40;

static unsigned int below(unsigned int limit)
{
	return lrand48() % limit;
}

static bool one_in(unsigned int times)
{
	return !below(times);
}

static struct ibv_sge any_part(const struct world *world)
{
	const struct ibv_mr *mr = world->regions[below(NR_REGIONS)];
	uint32_t offset = below(1024);
	struct ibv_sge sge = part_of(mr && one_in(10) ? mr : world->rig->mr, offset, below(60));

	sge.lkey += one_in(300);
	return sge;
}

static struct ibv_send_wr any_request(const struct world *world, struct pair pair,
				      struct ibv_sge *sges)
{
	bool only_sends = pair.near->qp_type == IBV_QPT_UD && !one_in(20);
	struct ibv_send_wr wr =
		request(world->rig, pair, only_sends ? IBV_WR_SEND : below(7), sges);

	wr.num_sge = (int)below(3);
	for (int i = 0; i < wr.num_sge; i++)
		sges[i] = any_part(world);
	if (one_in(4) && reuses_ids)
		wr.wr_id = below(3);
	if (one_in(3))
		wr.send_flags = 0;
	if (wr.opcode <= IBV_WR_SEND_WITH_IMM && one_in(5))
		wr.send_flags |= IBV_SEND_INLINE;
	return wr;
}

static void post_chain(const struct world *world, struct pair pair)
{
	struct ibv_send_wr wrs[MAX_CHAIN], before[MAX_CHAIN], *bad = NULL;
	unsigned int count = 1 + below(MAX_CHAIN);
	struct ibv_sge sges[MAX_CHAIN][2];

	for (unsigned int i = 0; i < count; i++) {
		wrs[i] = any_request(world, pair, sges[i]);
		wrs[i].next = i + 1 < count ? &wrs[i + 1] : NULL;
	}
	memcpy(before, wrs, count * sizeof(*wrs));
	TRY(ibv_post_send(pair.near, wrs, &bad));
	printf("bad %td\n", bad ? bad - wrs : -1);
	must(!memcmp(before, wrs, count * sizeof(*wrs)));
}

static void build(struct ibv_qp_ex *qp, const struct ibv_send_wr *wr)
{
	uint64_t address = wr->wr.rdma.remote_addr;

	qp->wr_id = wr->wr_id;
	qp->wr_flags = wr->send_flags & IBV_SEND_SIGNALED;
	if (qp->qp_base.qp_type == IBV_QPT_UD || wr->opcode == IBV_WR_SEND)
		ibv_wr_send(qp);
	else if (wr->opcode == IBV_WR_SEND_WITH_IMM)
		ibv_wr_send_imm(qp, 7);
	else if (wr->opcode == IBV_WR_RDMA_WRITE)
		ibv_wr_rdma_write(qp, wr->wr.rdma.rkey, address);
	else if (wr->opcode == IBV_WR_RDMA_WRITE_WITH_IMM)
		ibv_wr_rdma_write_imm(qp, wr->wr.rdma.rkey, address, 8);
	else if (wr->opcode == IBV_WR_RDMA_READ)
		ibv_wr_rdma_read(qp, wr->wr.rdma.rkey, address);
	else if (wr->opcode == IBV_WR_ATOMIC_CMP_AND_SWP)
		ibv_wr_atomic_cmp_swp(qp, wr->wr.atomic.rkey, address, 1, 2);
	else
		ibv_wr_atomic_fetch_add(qp, wr->wr.atomic.rkey, address, 1);
	if (qp->qp_base.qp_type == IBV_QPT_UD)
		ibv_wr_set_ud_addr(qp, wr->wr.ud.ah, wr->wr.ud.remote_qpn, 0);
	if (wr->send_flags & IBV_SEND_INLINE && wr->num_sge == 1)
		ibv_wr_set_inline_data(qp, (void *)wr->sg_list->addr, wr->sg_list->length);
	else if (wr->send_flags & IBV_SEND_INLINE)
		ibv_wr_set_inline_data_list(qp, 2,
					    (struct ibv_data_buf[]){ { "a", 1 }, { "bc", 2 } });
	else if (wr->num_sge == 1)
		ibv_wr_set_sge(qp, wr->sg_list->lkey, wr->sg_list->addr, wr->sg_list->length);
	else
		ibv_wr_set_sge_list(qp, wr->num_sge, wr->sg_list);
}

static void build_batch(const struct world *world, struct pair pair)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(pair.near);
	struct ibv_send_wr wr;
	struct ibv_sge sges[2];

	errno = UNTOUCHED_ERRNO;
	ibv_wr_start(qp);
	for (unsigned int i = one_in(30) ? 20 : below(MAX_CHAIN); i > 0; i--) {
		wr = any_request(world, pair, sges);
		build(qp, &wr);
	}
	must(errno == UNTOUCHED_ERRNO);
	if (one_in(8))
		ibv_wr_abort(qp);
	else
		TRY(ibv_wr_complete(qp));
}

static void post_receives(const struct world *world, struct ibv_qp *qp)
{
	struct ibv_recv_wr wrs[MAX_CHAIN], *bad = NULL;
	struct ibv_sge sge = part_of(world->rig->mr, 2048, one_in(30) ? 10 : 200);

	for (int i = 0; i < MAX_CHAIN; i++)
		wrs[i] = (struct ibv_recv_wr){ reuses_ids ? below(1000) : ++last_receive_id,
					       &wrs[i + 1], &sge, 1 };
	wrs[below(MAX_CHAIN)].next = NULL;
	TRY(qp->srq ? ibv_post_srq_recv(qp->srq, wrs, &bad) : ibv_post_recv(qp, wrs, &bad));
	printf("bad %td\n", bad ? bad - wrs : -1);
}

static void poll_extended(struct ibv_cq_ex *cq)
{
	if (TRY(ibv_start_poll(cq, &(struct ibv_poll_cq_attr){})))
		return;
	do {
		printf("%lu %d %d\n", cq->wr_id, cq->status, ibv_wc_read_opcode(cq));
	} while (!one_in(8) && !TRY(ibv_next_poll(cq)));
	ibv_end_poll(cq);
}

static void poll_some(const struct rig *rig)
{
	struct ibv_wc wcs[16];
	int count = (int)below(16);

	if (rig->cq_ex && !one_in(5))
		return poll_extended(rig->cq_ex);
	count = TRY(ibv_poll_cq(rig->cq, count, wcs));
	for (const struct ibv_wc *wc = wcs; wc < wcs + count; wc++)
		printf("%lu %d %d %u %u %u\n", wc->wr_id, wc->status, wc->opcode, wc->qp_num,
		       wc->byte_len, wc->imm_data);
}

static void renew_pair(const struct world *world, struct pair *pair)
{
	static const enum ibv_qp_type types[] = { IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD };
	struct shape shape = { types[below(4)] };

	shape.depth = 1 + below(40);
	shape.has_builders = one_in(2);
	shape.signals_all = one_in(4);
	shape.srq = one_in(4) ? world->srq : NULL;
	if (pair->near)
		destroy_pair(*pair);
	errno = UNTOUCHED_ERRNO;
	*pair = new_pair(world->rig, shape);
	must(errno == UNTOUCHED_ERRNO);
}

static void control(struct world *world, struct pair pair)
{
	struct ibv_mr **mr = &world->regions[below(NR_REGIONS)];
	struct rig *rig = world->rig;
	struct ibv_async_event event;
	struct ibv_qp *qp;

	rig->standin->next_errno = one_in(4) ? 1 + (int)below(30) : 0;
	switch (below(7)) {
	case 0:
		TRY(move_qp(pair.near, below(7), pair.far->qp_num));
		break;
	case 1:
		if (!TRY(move_qp(pair.near, IBV_QPS_RESET, 0)))
			connect_qp(pair.near, pair.far->qp_num);
		break;
	case 2:
		if (!*mr)
			*mr = TRY(ibv_reg_mr(rig->pd, rig->mr->addr, 1100, IBV_ACCESS_LOCAL_WRITE));
		else if (!TRY(ibv_dereg_mr(*mr)))
			*mr = NULL;
		break;
	case 3:
		qp = TRY(try_qp(rig, (struct shape){ .has_builders = one_in(2) }));
		if (qp)
			TRY(ibv_destroy_qp(qp));
		break;
	case 4:
		TRY(ibv_req_notify_cq(rig->cq, 0));
		break;
	case 5:
		rig->standin->raise(rig->context, IBV_EVENT_QP_FATAL, (uintptr_t)pair.near);
		while (!TRY(ibv_get_async_event(rig->context, &event)))
			ibv_ack_async_event(&event);
		break;
	default:
		rig->standin->next_status = below(IBV_WC_GENERAL_ERR);
		rig->standin->is_stalled = one_in(10);
	}
	rig->standin->next_errno = 0;
}

/* An event must be read before its QP is destroyed. */
static void take_events(const struct rig *rig)
{
	struct ibv_async_event event;

	while (!ibv_get_async_event(rig->context, &event)) {
		printf("event %d\n", event.event_type);
		ibv_ack_async_event(&event);
	}
}

static void step(struct world *world)
{
	struct pair *place = &world->pairs[below(NR_PAIRS)], pair = *place;
	unsigned int choice = below(100);

	if (one_in(2))
		pair = (struct pair){ pair.far, pair.near };
	if (!pair.near || choice < 4)
		renew_pair(world, place);
	else if (choice < 8)
		control(world, pair);
	else if (choice < 40)
		post_receives(world, pair.far);
	else if (choice < 70)
		poll_some(world->rig);
	else if (ibv_qp_to_qp_ex(pair.near) && !one_in(5))
		build_batch(world, pair);
	else
		post_chain(world, pair);
	take_events(world->rig);
}

/* random SEED STEPS [crowded]: with an odd seed, it reuses wr_ids. */
SCENE(random)
{
	struct ibv_srq_init_attr init = { .attr = { 32, 1 } };
	struct world worlds[NR_RIGS] = {};

	srand48(atol(args[0]));
	reuses_ids = atol(args[0]) % 2;
	for (int i = 0; i < NR_RIGS; i++) {
		worlds[i].rig = rig_open(i % 2);
		worlds[i].rig->standin->replaces_completer = i % 2;
		if (one_in(2))
			rig_extend_cq(worlds[i].rig, one_in(2) ? IBV_WC_STANDARD_FLAGS : 0);
		worlds[i].srq = must(ibv_create_srq(worlds[i].rig->pd, &init));
	}
	for (long i = atol(args[1]); i > 0; i--) {
		step(&worlds[below(NR_RIGS)]);
		if (args[2] && i % 100 == 0)
			must(try_qp(worlds->rig, (struct shape){}));
	}
	for (int i = 0; i < 2; i++) {
		const struct standin_tally *tally = &worlds[i].rig->standin->tally;

		printf("{\"device\": \"standin%d\", \"sends\": %lu, \"receives\": %lu, \"completed\": %lu, \"failed\": %lu, \"flushed\": %lu}\n",
		       i, tally->sends, tally->receives, tally->completed, tally->failed,
		       tally->flushed);
	}
}
