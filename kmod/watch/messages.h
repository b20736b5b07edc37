/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes what is posted and what arrives to the tables of commands and regions. In an RCU section,
 * and but for a refusal, after cqs_irqs_save().
 */
#ifndef CQS_MESSAGES_H
#define CQS_MESSAGES_H

#include "compat.h"
#include "record/command_flow.h"
#include "watch/qp.h"
#include "watch/transfers.h"

/* For a header that cannot be read where it lies. Page faults are disabled. */
void cqs_messages_copy_send(struct cqs_qp *qp, const struct ib_send_wr *wr, u64 number, u32 chain,
			    u64 now_ns);
void cqs_messages_copy_arrival(struct cqs_qp *qp, u32 message_len, struct cqs_sge buffer,
			       u64 now_ns);

/* The driver has refused the last @nr requests of @post, which @wr lists unless it is NULL. */
void cqs_messages_refused(struct cqs_qp *qp, const struct ib_send_wr *wr, u32 nr,
			  const struct cqs_post *post);

/* NULL unless the QP's messages are to be read. */
static __always_inline struct cqs_commands *cqs_commands_of(const struct cqs_qp *qp)
{
	/* Pairs with create_table() in commands.c. */
	struct cqs_commands *commands = smp_load_acquire(&qp->work.commands);

	return commands && cqs_commands_are_read(commands) ? commands : NULL;
}

static __always_inline void cqs_messages_sent(struct cqs_qp *qp, struct cqs_commands *commands,
					      const struct ib_send_wr *wr,
					      const struct cqs_header *header, u64 number,
					      u32 chain, u64 now_ns)
{
	struct cqs_carrier send = {
		.number = number,
		.chain = chain,
		.signalled = !!(wr->send_flags & IB_SEND_SIGNALED) | qp->send.all_signalled,
	};

	cqs_commands_sent(commands, header, &send, cqs_qp_is_in_error(&qp->error), now_ns);
}

static __always_inline bool cqs_send_is_readable(const struct ib_send_wr *wr)
{
	return cqs_sges_are_readable(wr->sg_list, wr->num_sge) && !(wr->send_flags & IB_SEND_INLINE);
}

static __always_inline void cqs_messages_send(struct cqs_qp *qp, const struct ib_send_wr *wr,
					      u64 number, const struct cqs_post *post)
{
	struct cqs_commands *commands = cqs_commands_of(qp);
	const struct ib_sge *list = wr->sg_list;
	struct cqs_header header = {};

	if (!commands)
		return;
	pagefault_disable();
	if (likely(cqs_send_is_readable(wr))) {
		header.message_len = cqs_sges_length(list, wr->num_sge);
		header.bytes = cqs_dma_view(&qp->work.dma,
					    &(struct cqs_sge){ list->addr, list->length, list->lkey },
					    min(header.message_len, commands->header_len));
	}
	if (likely(header.bytes))
		cqs_messages_sent(qp, commands, wr, &header, number, post->chain, post->now_ns);
	else
		cqs_messages_copy_send(qp, wr, number, post->chain, post->now_ns);
	pagefault_enable();
}

static __always_inline bool cqs_is_registration(const struct ib_send_wr *wr)
{
	return wr->opcode == IB_WR_REG_MR || wr->opcode == IB_WR_REG_MR_INTEGRITY;
}

static __always_inline bool cqs_find_invalidated_key(const struct ib_send_wr *wr, u32 *key)
{
	if (wr->opcode == IB_WR_LOCAL_INV)
		*key = wr->ex.invalidate_rkey;
	else if (wr->opcode == IB_WR_RDMA_READ_WITH_INV &&
		 cqs_sges_are_readable(wr->sg_list, wr->num_sge))
		*key = wr->sg_list->lkey;
	else
		return false;
	return true;
}

static __always_inline void cqs_messages_change_key(struct cqs_qp *qp, const struct ib_send_wr *wr,
						    const struct cqs_post *post)
{
	struct cqs_deed deed = { post->now_ns, post->chain, qp->head.qpn };
	const struct ib_reg_wr *reg = reg_wr(wr);
	u32 key;

	if (cqs_is_registration(wr) && likely(reg->mr))
		cqs_regions_register(cqs_the_regions, qp->work.key_space, qp->head.owner,
				     &(struct cqs_registration){ .registered = deed,
								 .length = reg->mr->length,
								 .key = reg->key,
								 .place = cqs_place(reg->mr->iova),
								 .access = reg->access });
	else if (cqs_find_invalidated_key(wr, &key))
		cqs_regions_invalidate(cqs_the_regions, qp->work.key_space, key, &deed, false);
}

/* Before the driver sees @wr, which the ledger has entered as @post. */
static __always_inline void cqs_messages_post(struct cqs_qp *qp, const struct ib_send_wr *wr,
					      struct cqs_post *post)
{
	u64 number = post->first_number;

	for (; wr; wr = wr->next, number++) {
		if (wr->opcode == IB_WR_SEND || wr->opcode == IB_WR_SEND_WITH_INV ||
		    wr->opcode == IB_WR_SEND_WITH_IMM)
			cqs_messages_send(qp, wr, number, post);
		else if (post->changes_keys && likely(qp->work.key_space))
			cqs_messages_change_key(qp, wr, post);
	}
	post->end_number = number;
}

/*
 * @buffer is the receive's first entry, or NULL if its post was not seen. The consumer has not seen
 * the completion yet, so the buffer is still mapped and its own.
 */
static __always_inline void cqs_messages_arrived(struct cqs_qp *qp, const struct ib_wc *wc,
						 const struct cqs_sge *buffer, u64 now_ns)
{
	struct cqs_commands *commands = cqs_commands_of(qp);

	/* An RDMA write with immediate data takes a receive, and puts nothing in it. */
	if (commands && likely(wc->opcode == IB_WC_RECV)) {
		struct cqs_header header = { .message_len = wc->byte_len };

		pagefault_disable();
		if (buffer)
			header.bytes = cqs_dma_view(&qp->work.dma, buffer,
						    min(header.message_len, commands->header_len));
		if (likely(header.bytes))
			cqs_commands_received(commands, &header, now_ns);
		else if (buffer)
			cqs_messages_copy_arrival(qp, wc->byte_len, *buffer, now_ns);
		else
			cqs_commands_missed(commands);
		pagefault_enable();
	}
	if (wc->wc_flags & IB_WC_WITH_INVALIDATE && likely(qp->work.key_space))
		cqs_regions_invalidate(cqs_the_regions, qp->work.key_space, wc->ex.invalidate_rkey,
				       &(struct cqs_deed){ .ns = now_ns, .qpn = qp->head.qpn },
				       true);
}

#endif
