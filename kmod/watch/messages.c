// SPDX-License-Identifier: GPL-2.0
#include "compat.h"
#include "watch/messages.h"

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

static void send_one(struct cqs_qp *qp, struct cqs_commands *commands, const struct ib_send_wr *wr,
		     u64 number, const struct cqs_post *post)
{
	u8 bytes[CQS_MAX_HEADER_LEN] __uninitialized;
	const struct ib_sge *list = wr->sg_list;
	struct cqs_header header = {};

	if (cqs_sges_are_readable(list, wr->num_sge) && !(wr->send_flags & IB_SEND_INLINE)) {
		u32 len;

		header.message_len = cqs_sges_length(list, wr->num_sge);
		len = min(header.message_len, commands->header_len);
		header.bytes = cqs_dma_view(
			&qp->work.dma, &(struct cqs_sge){ list->addr, list->length, list->lkey },
			len);
		if (!header.bytes && gather(&qp->work.dma, list, bytes, len))
			header.bytes = bytes;
	}
	cqs_messages_sent(qp, commands, wr, &header, number, post);
}

void cqs_messages_send_all(struct cqs_qp *qp, const struct ib_send_wr *wr, u64 number,
			   const struct cqs_post *post)
{
	struct cqs_commands *commands = cqs_commands_of(qp);

	for (; commands && wr; wr = wr->next, number++) {
		if (wr->opcode == IB_WR_SEND || wr->opcode == IB_WR_SEND_WITH_INV ||
		    wr->opcode == IB_WR_SEND_WITH_IMM)
			send_one(qp, commands, wr, number, post);
	}
}

void cqs_messages_copy_arrival(struct cqs_qp *qp, u32 message_len, struct cqs_sge buffer,
			       u64 now_ns)
{
	struct cqs_header header = { .message_len = message_len };
	struct cqs_commands *commands = qp->work.commands;
	u8 bytes[CQS_MAX_HEADER_LEN] __uninitialized;

	if (cqs_dma_read(&qp->work.dma, &buffer, bytes, min(message_len, commands->header_len)))
		header.bytes = bytes;
	cqs_commands_received(commands, &header, now_ns);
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

void cqs_messages_change_key(struct cqs_qp *qp, const struct ib_send_wr *wr,
			     const struct cqs_post *post)
{
	u32 key;

	if (is_registration(wr) && reg_wr(wr)->mr)
		cqs_messages_register(qp, reg_wr(wr), post);
	else if (qp->work.key_space && find_invalidated_key(wr, &key))
		cqs_regions_invalidate(cqs_the_regions, qp->work.key_space, key,
				       &(struct cqs_region_change){ post->now_ns, post->chain,
								    qp->head.qpn },
				       false);
}

void cqs_messages_refused(struct cqs_qp *qp, const struct ib_send_wr *wr, u32 nr,
			  const struct cqs_post *post)
{
	struct cqs_commands *commands = cqs_commands_of(qp);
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
