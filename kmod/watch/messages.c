// SPDX-License-Identifier: GPL-2.0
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

void cqs_messages_copy_send(struct cqs_qp *qp, const struct ib_send_wr *wr, u64 number, u32 chain,
			    u64 now_ns)
{
	struct cqs_commands *commands = qp->work.commands;
	u8 bytes[CQS_MAX_HEADER_LEN] __uninitialized;
	struct cqs_header header = {};

	if (cqs_send_is_readable(wr)) {
		header.message_len = cqs_sges_length(wr->sg_list, wr->num_sge);
		if (gather(&qp->work.dma, wr->sg_list, bytes,
			   min(header.message_len, commands->header_len)))
			header.bytes = bytes;
	}
	cqs_messages_sent(qp, commands, wr, &header, number, chain, now_ns);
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

void cqs_messages_refused(struct cqs_qp *qp, const struct ib_send_wr *wr, u32 nr,
			  const struct cqs_post *post)
{
	struct cqs_commands *commands = cqs_commands_of(qp);
	u32 key;

	if (commands && post->end_number)
		cqs_commands_refused(commands, post->end_number - nr, nr);
	for (; wr && qp->work.key_space; wr = wr->next) {
		if (cqs_is_registration(wr))
			key = reg_wr(wr)->key;
		else if (!cqs_find_invalidated_key(wr, &key))
			continue;
		cqs_regions_refused(cqs_the_regions, qp->work.key_space, key, post->now_ns);
	}
}
