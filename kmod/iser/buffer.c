// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "iser/conn.h"

/* The allocator rounds up. */
u32 cqs_buffer_footprint(u32 data_len)
{
	return roundup_pow_of_two(CQS_HEADERS_LEN + data_len);
}

/* Room for the headers and @data_len bytes. */
int cqs_buffer_init(struct cqs_conn *conn, struct cqs_buffer *buffer, u32 data_len,
		    enum dma_data_direction direction)
{
	u32 size = CQS_HEADERS_LEN + data_len;
	struct cqs_pdu *pdu = kzalloc(size, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	u64 dma;

	if (!pdu)
		return -ENOMEM;
	dma = ib_dma_map_single(conn->device, pdu, size, direction);
	if (ib_dma_mapping_error(conn->device, dma)) {
		kfree(pdu);
		return -ENOMEM;
	}
	*buffer = (struct cqs_buffer){ pdu, dma, size };
	return 0;
}

void cqs_buffer_destroy(struct cqs_conn *conn, struct cqs_buffer *buffer,
			enum dma_data_direction direction)
{
	if (!buffer->pdu)
		return;
	ib_dma_unmap_single(conn->device, buffer->dma, buffer->size, direction);
	kfree(buffer->pdu);
	buffer->pdu = NULL;
}

/* Also queues it. */
int cqs_rx_init(struct cqs_conn *conn, struct cqs_rx *rx, u32 data_len,
		void (*done)(struct ib_cq *cq, struct ib_wc *wc))
{
	/* A sender may pad its data to a multiple of four bytes. */
	int err =
		cqs_buffer_init(conn, &rx->buffer, ALIGN(data_len, ISCSI_PAD_LEN), DMA_FROM_DEVICE);

	if (err)
		return err;
	rx->cqe.done = done;
	rx->sge = (struct ib_sge){ rx->buffer.dma, rx->buffer.size, conn->pd->local_dma_lkey };
	rx->wr = (struct ib_recv_wr){ .wr_cqe = &rx->cqe, .sg_list = &rx->sge, .num_sge = 1 };
	cqs_rx_queue(conn, rx);
	return 0;
}
