// SPDX-License-Identifier: GPL-2.0
/*
 * A batch reaches the device only at ibv_wr_complete(), whole or not at all, and can be aborted
 * until then. So its requests are drafted here, and are entered in the ledger at that call.
 *
 * The drafts are protected by the driver's own lock, from wr_start to wr_complete. A lock of ours
 * could deadlock: hns drops its lock inside wr_complete and takes it again.
 */
#include "preload/batch.h"
#include "preload/messages.h"
#include "preload/pool.h"
#include "preload/post.h"
#include "preload/refusal.h"
#include "preload/transfers.h"

/* Older headers lack these flags, and older structs the functions that they ask for. */
#define WITH_FLUSH BIT(11)
#define WITH_ATOMIC_WRITE BIT(12)

#define WR_FUNCTIONS(X)            \
	X(wr_atomic_cmp_swp)       \
	X(wr_atomic_fetch_add)     \
	X(wr_bind_mw)              \
	X(wr_local_inv)            \
	X(wr_rdma_read)            \
	X(wr_rdma_write)           \
	X(wr_rdma_write_imm)       \
	X(wr_send)                 \
	X(wr_send_imm)             \
	X(wr_send_inv)             \
	X(wr_send_tso)             \
	X(wr_set_inline_data)      \
	X(wr_set_inline_data_list) \
	X(wr_set_sge)              \
	X(wr_set_sge_list)         \
	X(wr_start)                \
	X(wr_complete)

/* These follow wr_abort. */
struct newer_functions {
	void (*wr_atomic_write)(struct ibv_qp_ex *qp, u32 rkey, uint64_t address, const void *data);
	void (*wr_flush)(struct ibv_qp_ex *qp, u32 rkey, uint64_t address, size_t length, u8 type,
			 u8 level);
};

struct draft {
	u64 wr_id;
	struct cqs_transfer transfer;
	u8 opcode;
	bool signalled;
};

struct cqs_batch {
	struct ibv_qp_ex *qp; /* NULL if the record's present QP is not extended */
	u64 send_ops;
#define X(function) typeof(((struct ibv_qp_ex *)NULL)->function) function;
	WR_FUNCTIONS(X)
#undef X
	struct newer_functions newer;
	u32 room;

	u32 nr; /* may exceed the room, in a batch that overruns the queue */
	bool has_message;
	struct draft *open; /* the draft that still lacks its data, or else the spare one */
	struct draft spare;
	struct draft drafts[];
};

/* What a refusal must take back, when the drafts may already be another thread's. */
struct receipt {
	u32 nr;
	u32 opcodes; /* the rows below that are in use */
	u32 nr_posted[CQS_NR_OPCODES];
	u64 bytes[CQS_NR_OPCODES];
	u16 last_num_sge;
	u8 last_opcode;
};

static int hook_wr_complete(struct ibv_qp_ex *qp);

static __always_inline struct cqs_batch *batch_of(const struct ibv_qp_ex *qp)
{
	return cqs_queue_find(qp)->batch;
}

static __always_inline struct cqs_batch *begin_draft(const struct ibv_qp_ex *qp, u8 opcode,
						     u32 rkey, u64 address)
{
	struct cqs_batch *batch = batch_of(qp);
	struct draft *draft = likely(batch->nr < batch->room) ? &batch->drafts[batch->nr] :
								&batch->spare;

	*draft = (struct draft){ qp->wr_id,
				 { .rkey = rkey, .remote_place = cqs_place(address) },
				 opcode,
				 qp->wr_flags & IBV_SEND_SIGNALED };
	batch->nr++;
	batch->has_message |= cqs_opcode_is(opcode, CQS_OPS_SENDING);
	batch->open = cqs_opcode_is(opcode, CQS_OPS_WITH_SGES) ? draft : &batch->spare;
	return batch;
}

static void hook_wr_atomic_cmp_swp(struct ibv_qp_ex *qp, u32 rkey, uint64_t address,
				   uint64_t compare, uint64_t swap)
{
	begin_draft(qp, CQS_OP_ATOMIC_CMP_AND_SWP, rkey, address)
		->wr_atomic_cmp_swp(qp, rkey, address, compare, swap);
}

static void hook_wr_atomic_fetch_add(struct ibv_qp_ex *qp, u32 rkey, uint64_t address, uint64_t add)
{
	begin_draft(qp, CQS_OP_ATOMIC_FETCH_AND_ADD, rkey, address)
		->wr_atomic_fetch_add(qp, rkey, address, add);
}

static void hook_wr_bind_mw(struct ibv_qp_ex *qp, struct ibv_mw *mw, u32 rkey,
			    const struct ibv_mw_bind_info *info)
{
	begin_draft(qp, CQS_OP_BIND_MW, 0, 0)->wr_bind_mw(qp, mw, rkey, info);
}

static void hook_wr_local_inv(struct ibv_qp_ex *qp, u32 rkey)
{
	begin_draft(qp, CQS_OP_LOCAL_INV, rkey, 0)->wr_local_inv(qp, rkey);
}

static void hook_wr_rdma_read(struct ibv_qp_ex *qp, u32 rkey, uint64_t address)
{
	begin_draft(qp, CQS_OP_RDMA_READ, rkey, address)->wr_rdma_read(qp, rkey, address);
}

static void hook_wr_rdma_write(struct ibv_qp_ex *qp, u32 rkey, uint64_t address)
{
	begin_draft(qp, CQS_OP_RDMA_WRITE, rkey, address)->wr_rdma_write(qp, rkey, address);
}

static void hook_wr_rdma_write_imm(struct ibv_qp_ex *qp, u32 rkey, uint64_t address, __be32 data)
{
	begin_draft(qp, CQS_OP_RDMA_WRITE_WITH_IMM, rkey, address)
		->wr_rdma_write_imm(qp, rkey, address, data);
}

static void hook_wr_send(struct ibv_qp_ex *qp)
{
	begin_draft(qp, CQS_OP_SEND, 0, 0)->wr_send(qp);
}

static void hook_wr_send_imm(struct ibv_qp_ex *qp, __be32 data)
{
	begin_draft(qp, CQS_OP_SEND_WITH_IMM, 0, 0)->wr_send_imm(qp, data);
}

static void hook_wr_send_inv(struct ibv_qp_ex *qp, u32 rkey)
{
	begin_draft(qp, CQS_OP_SEND_WITH_INV, rkey, 0)->wr_send_inv(qp, rkey);
}

static void hook_wr_send_tso(struct ibv_qp_ex *qp, void *header, u16 header_len, u16 mss)
{
	begin_draft(qp, CQS_OP_LSO, 0, 0)->wr_send_tso(qp, header, header_len, mss);
}

static void hook_wr_atomic_write(struct ibv_qp_ex *qp, u32 rkey, uint64_t address, const void *data)
{
	begin_draft(qp, CQS_OP_ATOMIC_WRITE, rkey, address)
		->newer.wr_atomic_write(qp, rkey, address, data);
}

static void hook_wr_flush(struct ibv_qp_ex *qp, u32 rkey, uint64_t address, size_t length, u8 type,
			  u8 level)
{
	begin_draft(qp, CQS_OP_FLUSH, rkey, address)
		->newer.wr_flush(qp, rkey, address, length, type, level);
}

/* Only once for each draft: the next data may be for a request that a vendor's own call began. */
static __always_inline struct draft *take_open(struct cqs_batch *batch)
{
	struct draft *draft = batch->open;

	batch->open = &batch->spare;
	return draft;
}

static void hook_wr_set_sge(struct ibv_qp_ex *qp, u32 lkey, uint64_t address, u32 length)
{
	struct cqs_batch *batch = batch_of(qp);

	cqs_transfer_set_sges(&take_open(batch)->transfer,
			      &(struct ibv_sge){ address, length, lkey }, 1, 1);
	batch->wr_set_sge(qp, lkey, address, length);
}

static void hook_wr_set_sge_list(struct ibv_qp_ex *qp, size_t nr, const struct ibv_sge *list)
{
	struct cqs_queue *queue = cqs_queue_find(qp);

	cqs_transfer_set_sges(&take_open(queue->batch)->transfer, list, nr,
			      queue->info.max_send_sge);
	queue->batch->wr_set_sge_list(qp, nr, list);
}

/* The buffers may be reused before the batch ends, so their message cannot be read then. */
static void set_inline(struct draft *draft, size_t nr, u64 length)
{
	draft->transfer.num_sge = nr;
	draft->transfer.length = min_t(u64, length, U32_MAX);
}

static void hook_wr_set_inline_data(struct ibv_qp_ex *qp, void *address, size_t length)
{
	struct cqs_batch *batch = batch_of(qp);

	set_inline(take_open(batch), 1, length);
	batch->wr_set_inline_data(qp, address, length);
}

static void hook_wr_set_inline_data_list(struct ibv_qp_ex *qp, size_t nr,
					 const struct ibv_data_buf *list)
{
	struct cqs_batch *batch = batch_of(qp);
	u64 length = 0;

	for (size_t i = 0; i < nr; i++)
		length += list[i].length;
	set_inline(take_open(batch), nr, length);
	batch->wr_set_inline_data_list(qp, nr, list);
}

static __always_inline void clear_drafts(struct cqs_batch *batch)
{
	batch->nr = 0;
	batch->has_message = false;
	batch->open = &batch->spare;
}

static void hook_wr_start(struct ibv_qp_ex *qp)
{
	struct cqs_batch *batch = batch_of(qp);

	batch->wr_start(qp);
	clear_drafts(batch);
	/* mlx5 also sets this anew in mlx5dv_devx_qp_modify(), which has no hook. */
	if (unlikely(READ_ONCE(qp->wr_complete) != hook_wr_complete))
		cqs_swap_hook(&qp->wr_complete, &batch->wr_complete, hook_wr_complete);
}

static const struct draft *draft_at(const struct cqs_batch *batch, u32 index)
{
	static const struct draft without_room = { .opcode = CQS_OP_OTHER };

	return likely(index < batch->room) ? &batch->drafts[index] : &without_room;
}

static __always_inline void add_to_receipt(struct receipt *receipt, const struct draft *draft)
{
	u32 bytes = cqs_posted_bytes(draft->opcode, &draft->transfer);
	u8 opcode = draft->opcode;

	if (cqs_opcode_is(opcode, receipt->opcodes)) {
		receipt->nr_posted[opcode]++;
		receipt->bytes[opcode] += bytes;
	} else {
		receipt->opcodes |= BIT(opcode);
		receipt->nr_posted[opcode] = 1;
		receipt->bytes[opcode] = bytes;
	}
	receipt->last_num_sge = draft->transfer.num_sge;
	receipt->last_opcode = opcode;
}

static __always_inline void enter_drafts(const struct cqs_batch *batch, struct cqs_ledger *ledger,
					 struct cqs_post *post, struct receipt *receipt)
{
	receipt->nr = batch->nr;
	receipt->opcodes = 0;
	cqs_lock_bare(&ledger->lock);
	cqs_ledger_begin(ledger, post);
	for (u32 i = 0; i < receipt->nr; i++) {
		const struct draft *draft = draft_at(batch, i);

		add_to_receipt(receipt, draft);
		cqs_ledger_enter(ledger, post, post->now_ns, draft->wr_id, draft->opcode,
				 draft->signalled || ledger->all_signalled, &draft->transfer);
	}
	cqs_unlock_bare(&ledger->lock);
}

static noinline void read_messages(struct cqs_queue *queue, const struct cqs_post *post)
{
	for (u32 i = 0; i < queue->batch->nr; i++) {
		const struct draft *draft = draft_at(queue->batch, i);

		if (cqs_opcode_is(draft->opcode, CQS_OPS_SENDING))
			cqs_messages_sent(queue,
					  &(struct cqs_program_message){ draft->transfer.first,
									 draft->transfer.length },
					  &(struct cqs_carrier){
						  post->first_number + i, post->chain,
						  draft->signalled || queue->info.all_signalled },
					  post->now_ns);
	}
}

/* The driver does not say which request it minded. The last is the one that overruns a queue. */
static __cold noinline void withdraw(struct cqs_queue *queue, struct cqs_ledger *ledger,
				     struct cqs_post *post, const struct receipt *receipt, int err)
{
	for (int opcode = 0; opcode < CQS_NR_OPCODES; opcode++) {
		if (!cqs_opcode_is(opcode, receipt->opcodes))
			continue;
		for (u32 i = 0; i < receipt->nr_posted[opcode]; i++)
			cqs_ledger_refuse(ledger, post, opcode, i ? 0 : receipt->bytes[opcode]);
	}
	cqs_messages_refused(queue, post->first_number, receipt->nr);
	cqs_refusal_post(queue, ledger,
			 &(struct cqs_refused_post){ "wr_complete", err, post->chain,
						     receipt->last_num_sge, receipt->nr - 1,
						     receipt->last_opcode });
}

static int hook_wr_complete(struct ibv_qp_ex *qp)
{
	struct cqs_queue *queue = cqs_queue_find(qp);
	struct cqs_shared_queue *shared = cqs_queue_followed(queue);
	struct cqs_batch *batch = queue->batch;
	struct receipt receipt;
	struct cqs_post post;
	int err;

	if (unlikely(!shared || !batch->nr))
		return batch->wr_complete(qp);
	post = cqs_post_from(CQS_CALLER, queue->tag);
	enter_drafts(batch, &shared->send, &post, &receipt);
	if (batch->has_message && unlikely(READ_ONCE(queue->reads_messages)))
		read_messages(queue, &post);
	err = batch->wr_complete(qp);
	if (unlikely(err))
		withdraw(queue, &shared->send, &post, &receipt, err);
	if (post.has_unsignalled)
		cqs_ledger_settle(&shared->send, post.first_number);
	return err;
}

void cqs_batch_reattach(struct cqs_queue *queue)
{
	struct cqs_batch *batch = queue->batch;
	struct newer_functions *newer;

	if (!batch || !batch->qp)
		return;
#define X(function) cqs_swap_hook(&batch->qp->function, &batch->function, hook_##function);
	WR_FUNCTIONS(X)
#undef X
	newer = (struct newer_functions *)(&batch->qp->wr_abort + 1);
	if (batch->send_ops & WITH_ATOMIC_WRITE)
		cqs_swap_hook(&newer->wr_atomic_write, &batch->newer.wr_atomic_write,
			      hook_wr_atomic_write);
	if (batch->send_ops & WITH_FLUSH)
		cqs_swap_hook(&newer->wr_flush, &batch->newer.wr_flush, hook_wr_flush);
}

void cqs_batch_attach(struct cqs_queue *queue, struct ibv_qp_ex *qp, u64 send_ops)
{
	/* A power of two, so that a record outgrows its drafts only a few times. */
	u32 room = BIT(fls64(cqs_ledger_size_for(queue->info.max_send_wr) - 1));
	struct cqs_batch *batch = queue->batch;

	if (batch)
		batch->qp = NULL;
	if (!qp || !queue->shared)
		return;
	if (!batch || batch->room < room) {
		batch = cqs_private_alloc(sizeof(*batch) + room * sizeof(*batch->drafts));
		if (!batch)
			return;
		batch->room = room;
		queue->batch = batch;
	}
	clear_drafts(batch);
	batch->qp = qp;
	batch->send_ops = send_ops;
	cqs_batch_reattach(queue);
}
