// SPDX-License-Identifier: GPL-2.0
#include "compat.h"
#include "watch/messages.h"
#include "watch/transfers.h"

/* NULL unless the QP's messages are to be read. */
static struct cqs_commands *commands_of(const struct cqs_qp *qp)
{
	/* Pairs with create_table() in commands.c. */
	struct cqs_commands *commands = smp_load_acquire(&qp->work.commands);

	return commands && cqs_commands_are_read(commands) ? commands : NULL;
}

static struct cqs_header header_for(const struct cqs_commands *commands, u32 message_len)
{
	return (struct cqs_header){
		.len = min(message_len, commands->header_len),
		.message_len = message_len,
	};
}

/* The entries hold at least @len bytes. */
static bool gather(const struct cqs_dma *dma, const struct ib_sge *list, u8 *to, u32 len)
{
	for (; len; list++) {
		u32 piece = min(len, list->length);

		if (!cqs_dma_read(dma, &(struct cqs_sge){ list->addr, list->length, list->lkey },
				  to, piece))
			return false;
		to += piece;
		len -= piece;
	}
	return true;
}

static noinline void note_send(struct cqs_qp *qp, struct cqs_commands *commands,
			       const struct ib_send_wr *wr, const struct cqs_post *post, u64 number)
{
	struct cqs_carrier send = {
		.number = number,
		.chain = post->chain,
		.signalled = wr->send_flags & IB_SEND_SIGNALED || qp->send.all_signalled,
	};
	struct cqs_header header = {};
	u8 bytes[CQS_MAX_HEADER_LEN] __uninitialized;

	if (likely(cqs_sges_are_readable(wr->sg_list, wr->num_sge) &&
		   !(wr->send_flags & IB_SEND_INLINE))) {
		header = header_for(commands, cqs_sges_length(wr->sg_list, wr->num_sge));
		if (gather(&qp->work.dma, wr->sg_list, bytes, header.len))
			header.bytes = bytes;
	}
	cqs_commands_sent(commands, &header, &send, cqs_qp_is_in_error(&qp->error), post->now_ns);
}

static void note_registration(struct cqs_qp *qp, const struct ib_reg_wr *wr, struct cqs_deed deed)
{
	if (wr->mr)
		cqs_regions_register(cqs_the_regions, qp->work.key_space, qp->head.owner,
				     &(struct cqs_registration){ .registered = deed,
								 .length = wr->mr->length,
								 .key = wr->key,
								 .place = cqs_place(wr->mr->iova),
								 .access = wr->access });
}

static bool is_registration(const struct ib_send_wr *wr)
{
	return wr->opcode == IB_WR_REG_MR || wr->opcode == IB_WR_REG_MR_INTEGRITY;
}

static bool find_invalidated_key(const struct ib_send_wr *wr, u32 *key)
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

void cqs_messages_post(struct cqs_qp *qp, const struct ib_send_wr *wr, struct cqs_post *post)
{
	struct cqs_deed deed = { post->now_ns, post->chain, qp->head.qpn };
	struct cqs_commands *commands = commands_of(qp);
	u64 number = post->first_number;
	u32 key;

	for (; wr; wr = wr->next, number++) {
		if (wr->opcode == IB_WR_SEND || wr->opcode == IB_WR_SEND_WITH_INV ||
		    wr->opcode == IB_WR_SEND_WITH_IMM) {
			if (commands)
				note_send(qp, commands, wr, post, number);
		} else if (qp->work.key_space && is_registration(wr)) {
			note_registration(qp, reg_wr(wr), deed);
		} else if (qp->work.key_space && find_invalidated_key(wr, &key)) {
			cqs_regions_invalidate(cqs_the_regions, qp->work.key_space, key, &deed,
					       false);
		}
	}
	post->end_number = number;
}

void cqs_messages_refused(struct cqs_qp *qp, const struct ib_send_wr *wr, u32 nr,
			  const struct cqs_post *post)
{
	struct cqs_commands *commands = commands_of(qp);
	u32 key;

	if (commands && post->end_number)
		cqs_commands_refused(commands, post->end_number - nr, nr);
	for (; wr && qp->work.key_space; wr = wr->next) {
		if (is_registration(wr))
			key = reg_wr(wr)->key;
		else if (!find_invalidated_key(wr, &key))
			continue;
		cqs_regions_refused(cqs_the_regions, qp->work.key_space, key, post->now_ns);
	}
}

/* The consumer has not seen the completion yet, so the buffer is still mapped and its own. */
static noinline void note_arrival(struct cqs_qp *qp, struct cqs_commands *commands, u32 len,
				  const struct cqs_sge *buffer, u64 now_ns)
{
	struct cqs_header header = header_for(commands, len);
	u8 bytes[CQS_MAX_HEADER_LEN] __uninitialized;

	if (cqs_dma_read(&qp->work.dma, buffer, bytes, header.len))
		header.bytes = bytes;
	cqs_commands_received(commands, &header, now_ns);
}

void cqs_messages_arrived(struct cqs_qp *qp, const struct ib_wc *wc, const struct cqs_sge *buffer,
			  u64 now_ns)
{
	struct cqs_commands *commands = commands_of(qp);

	if (wc->wc_flags & IB_WC_WITH_INVALIDATE && qp->work.key_space)
		cqs_regions_invalidate(cqs_the_regions, qp->work.key_space, wc->ex.invalidate_rkey,
				       &(struct cqs_deed){ .ns = now_ns, .qpn = qp->head.qpn },
				       true);
	/* An RDMA write with immediate data takes a receive, and puts nothing in it. */
	if (!commands || wc->opcode != IB_WC_RECV)
		return;
	if (buffer)
		note_arrival(qp, commands, wc->byte_len, buffer, now_ns);
	else
		cqs_commands_missed(commands);
}
