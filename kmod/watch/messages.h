/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes what is posted and what arrives to the tables of commands and regions. In an RCU section,
 * and but for a refusal, after cqs_irqs_save().
 */
#ifndef CQS_MESSAGES_H
#define CQS_MESSAGES_H

#include "record/commands.h"
#include "watch/qp.h"
#include "watch/transfers.h"

/* Takes each Send from @wr on, which the ledger has entered as @number, whatever its shape. */
void cqs_messages_send_all(struct cqs_qp *qp, const struct ib_send_wr *wr, u64 number,
			   const struct cqs_post *post);

/* For a header that cannot be read where it lies. */
void cqs_messages_copy_arrival(struct cqs_qp *qp, u32 message_len, struct cqs_sge buffer,
			       u64 now_ns);

/* For a request of CQS_OPS_CHANGING_KEYS. */
void cqs_messages_change_key(struct cqs_qp *qp, const struct ib_send_wr *wr,
			     const struct cqs_post *post);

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
					      const struct cqs_post *post)
{
	struct cqs_carrier send = {
		.number = number,
		.chain = post->chain,
		.signalled = wr->send_flags & IB_SEND_SIGNALED || qp->send.all_signalled,
	};

	cqs_commands_sent(commands, header, &send, cqs_qp_is_in_error(&qp->error), post->now_ns);
}

/* For a Send that ends its call, has one entry, and is not inline. Before the driver sees it. */
static __always_inline void cqs_messages_send_last(struct cqs_qp *qp, const struct ib_send_wr *wr,
						   const struct cqs_post *post)
{
	struct cqs_commands *commands = cqs_commands_of(qp);
	const struct ib_sge *sge = wr->sg_list;
	struct cqs_header header = { .message_len = sge->length };

	if (!commands)
		return;
	header.bytes = cqs_dma_view(&qp->work.dma,
				    &(struct cqs_sge){ sge->addr, sge->length, sge->lkey },
				    min(header.message_len, commands->header_len));
	if (likely(header.bytes))
		cqs_messages_sent(qp, commands, wr, &header, post->end_number - 1, post);
	else
		cqs_messages_send_all(qp, wr, post->end_number - 1, post);
}

/* @wr has a region. */
static __always_inline void cqs_messages_register(struct cqs_qp *qp, const struct ib_reg_wr *wr,
						  const struct cqs_post *post)
{
	if (likely(qp->work.key_space))
		cqs_regions_register(cqs_the_regions, qp->work.key_space, qp->head.owner,
				     &(struct cqs_registration){ .registered = { post->now_ns,
										 post->chain,
										 qp->head.qpn },
								 .length = wr->mr->length,
								 .key = wr->key,
								 .place = cqs_place(wr->mr->iova),
								 .access = wr->access });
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

		if (buffer)
			header.bytes = cqs_dma_view(&qp->work.dma, buffer,
						    min(header.message_len, commands->header_len));
		if (likely(header.bytes))
			cqs_commands_received(commands, &header, now_ns);
		else if (buffer)
			cqs_messages_copy_arrival(qp, wc->byte_len, *buffer, now_ns);
		else
			cqs_commands_missed(commands);
	}
	if (wc->wc_flags & IB_WC_WITH_INVALIDATE && likely(qp->work.key_space))
		cqs_regions_invalidate(
			cqs_the_regions, qp->work.key_space, wc->ex.invalidate_rkey,
			&(struct cqs_region_change){ .ns = now_ns, .qpn = qp->head.qpn }, true);
}

#endif
