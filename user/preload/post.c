// SPDX-License-Identifier: GPL-2.0
/* Stands in for the driver's posts. Nothing here changes a request, a result or errno. */
#include "preload/adopt.h"
#include "preload/messages.h"
#include "preload/post.h"
#include "preload/refusal.h"
#include "preload/transfers.h"

/* What a driver has not written to. Some clear bad_wr when they succeed. */
#define UNTOUCHED ((void *)1)

/* A driver that fails without saying where has taken none. */
static void *first_refused(void *bad_wr, void *first)
{
	return bad_wr && bad_wr != UNTOUCHED ? bad_wr : first;
}

static u32 bytes_of(const struct cqs_queue *queue, const struct ibv_send_wr *wr, u8 opcode)
{
	struct cqs_transfer transfer;

	cqs_transfer_set_send(&transfer, wr, opcode, queue->info.max_send_sge);
	return cqs_posted_bytes(opcode, &transfer);
}

/* Returns the set of its opcode. */
static __always_inline u32 enter_as(u8 opcode, const struct cqs_queue *queue,
				    struct cqs_ledger *ledger, struct cqs_post *post,
				    const struct ibv_send_wr *wr)
{
	struct cqs_request *request;

	if (unlikely(!cqs_ledger_has_room(ledger))) {
		cqs_ledger_no_room(ledger, opcode, bytes_of(queue, wr, opcode));
		post->nr_without_room++;
		return BIT(opcode);
	}
	request = cqs_ledger_reserve(ledger, post, post->now_ns);
	request->wr_id = wr->wr_id;
	cqs_transfer_set_send(&request->transfer, wr, opcode, queue->info.max_send_sge);
	cqs_ledger_commit(ledger, post, request, opcode,
			  wr->send_flags & IBV_SEND_SIGNALED || ledger->all_signalled);
	return BIT(opcode);
}

/* The commonest opcodes get a copy each, which need not ask what they use. */
static __always_inline u32 enter_send(const struct cqs_queue *queue, struct cqs_ledger *ledger,
				      struct cqs_post *post, const struct ibv_send_wr *wr)
{
	if (wr->opcode == IBV_WR_RDMA_WRITE)
		return enter_as(CQS_OP_RDMA_WRITE, queue, ledger, post, wr);
	if (wr->opcode == IBV_WR_SEND)
		return enter_as(CQS_OP_SEND, queue, ledger, post, wr);
	return enter_as(cqs_pack_opcode(wr->opcode), queue, ledger, post, wr);
}

static noinline void read_messages(struct cqs_queue *queue, const struct cqs_post *post,
				   const struct ibv_send_wr *wr)
{
	for (u64 number = post->first_number; wr; wr = wr->next, number++) {
		struct cqs_transfer transfer;

		if (!cqs_opcode_is(cqs_pack_opcode(wr->opcode), CQS_OPS_SENDING))
			continue;
		cqs_transfer_set_sges(&transfer, wr->sg_list, (u32)wr->num_sge,
				      queue->info.max_send_sge);
		cqs_messages_sent(queue,
				  &(struct cqs_program_message){ transfer.first, transfer.length,
								 wr->send_flags & IBV_SEND_INLINE },
				  &(struct cqs_carrier){ number, post->chain,
							 wr->send_flags & IBV_SEND_SIGNALED ||
								 queue->info.all_signalled },
				  post->now_ns);
	}
}

/* After a post, only the refused requests may be read: the others can be reused already. */
static __cold noinline void withdraw_sends(struct cqs_queue *queue, struct cqs_ledger *ledger,
					   struct cqs_post *post, const struct ibv_send_wr *wr,
					   int err)
{
	struct cqs_refused_post refused = { "post_send", err, post->chain, wr->num_sge,
					    .opcode = cqs_pack_opcode(wr->opcode) };
	u32 nr = 0;

	for (; wr; wr = wr->next, nr++) {
		u8 opcode = cqs_pack_opcode(wr->opcode);

		cqs_ledger_refuse(ledger, post, opcode, bytes_of(queue, wr, opcode));
	}
	cqs_messages_refused(queue, post->end_number - nr, nr);
	cqs_refusal_post(queue, ledger, &refused);
}

int cqs_hook_post_send(struct ibv_qp *qp, struct ibv_send_wr *first, struct ibv_send_wr **bad_wr)
{
	struct cqs_queue *queue = cqs_queue_find(qp) ?: cqs_qp_adopt(qp);
	struct cqs_shared_queue *shared = likely(queue) ? cqs_queue_followed(queue) : NULL;
	struct ibv_send_wr *refused = UNTOUCHED;
	struct cqs_post post;
	u32 opcodes = 0;
	int err;

	if (unlikely(!shared || !first))
		return cqs_context_find(qp->context)->driver.post_send(qp, first, bad_wr);
	post = cqs_post_from(CQS_CALLER, queue->tag);
	cqs_lock_bare(&shared->send.lock);
	cqs_ledger_begin(&shared->send, &post);
	for (const struct ibv_send_wr *wr = first; wr; wr = wr->next)
		opcodes |= enter_send(queue, &shared->send, &post, wr);
	post.end_number = shared->send.next_number;
	cqs_unlock_bare(&shared->send.lock);
	if (opcodes & CQS_OPS_SENDING && unlikely(READ_ONCE(queue->reads_messages)))
		read_messages(queue, &post, first);

	err = queue->context->driver.post_send(qp, first, bad_wr ? &refused : NULL);
	if (refused != UNTOUCHED)
		*bad_wr = refused;
	if (unlikely(err))
		withdraw_sends(queue, &shared->send, &post, first_refused(refused, first), err);
	if (post.has_unsignalled)
		cqs_ledger_settle(&shared->send, post.first_number);
	return err;
}

static __always_inline void enter_receives(const struct cqs_queue *queue, struct cqs_post *post,
					   const struct ibv_recv_wr *wr)
{
	struct cqs_ledger *ledger = queue->receives;

	cqs_lock_bare(&ledger->lock);
	post->first_number = ledger->next_number; /* no receive is unsignalled */
	for (; wr; wr = wr->next) {
		struct cqs_request *request;

		if (unlikely(!cqs_ledger_has_room(ledger))) {
			cqs_ledger_no_room(ledger, CQS_OP_RECV, 0);
			post->nr_without_room++;
			continue;
		}
		request = cqs_ledger_reserve(ledger, post, post->now_ns);
		request->wr_id = wr->wr_id;
		request->transfer = (struct cqs_transfer){};
		cqs_transfer_set_sges(&request->transfer, wr->sg_list, (u32)wr->num_sge,
				      queue->info.max_recv_sge);
		cqs_ledger_commit(ledger, post, request, CQS_OP_RECV, true);
	}
	cqs_unlock_bare(&ledger->lock);
}

static __cold noinline void withdraw_receives(struct cqs_queue *queue, struct cqs_post post,
					      const struct ibv_recv_wr *wr, int err)
{
	struct cqs_refused_post refused = { queue->info.is_srq ? "post_srq_recv" : "post_recv", err,
					    post.chain, wr->num_sge, .opcode = CQS_OP_RECV };

	for (; wr; wr = wr->next)
		cqs_ledger_refuse(queue->receives, &post, CQS_OP_RECV, 0);
	cqs_refusal_post(queue, queue->receives, &refused);
}

/* The two verbs that post receives differ only in the type of their queue. */
#define DEFINE_RECEIVE_HOOK(verb, type, adopt)                                                \
	int cqs_hook_##verb(struct type *ib, struct ibv_recv_wr *first,                       \
			    struct ibv_recv_wr **bad_wr)                                      \
	{                                                                                     \
		struct cqs_queue *queue = cqs_queue_find(ib) ?: adopt(ib);                    \
		struct ibv_recv_wr *refused = UNTOUCHED;                                      \
		struct cqs_post post;                                                         \
		int err;                                                                      \
                                                                                              \
		if (unlikely(!queue || !cqs_queue_followed(queue) || !first))                 \
			return cqs_context_find(ib->context)->driver.verb(ib, first, bad_wr); \
		post = cqs_post_from(CQS_CALLER, queue->tag);                                 \
		enter_receives(queue, &post, first);                                          \
		err = queue->context->driver.verb(ib, first, bad_wr ? &refused : NULL);       \
		if (refused != UNTOUCHED)                                                     \
			*bad_wr = refused;                                                    \
		if (unlikely(err))                                                            \
			withdraw_receives(queue, post, first_refused(refused, first), err);   \
		return err;                                                                   \
	}

DEFINE_RECEIVE_HOOK(post_recv, ibv_qp, cqs_qp_adopt)
DEFINE_RECEIVE_HOOK(post_srq_recv, ibv_srq, cqs_srq_adopt)
