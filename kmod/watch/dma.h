/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the buffer of a work request, whose address is the device's and not the CPU's. */
#ifndef CQS_DMA_H
#define CQS_DMA_H

#include <rdma/ib_verbs.h>

#include "record/transfer.h"

enum cqs_dma_kind {
	CQS_DMA_UNSAFE,
	CQS_DMA_VIRTUAL,
	CQS_DMA_DIRECT, /* or through bounce buffers, which are then what is read */
	CQS_DMA_IOMMU,
};

struct cqs_dma {
	enum cqs_dma_kind kind;
	u32 lkey; /* under any other, an address is no DMA address */
	u64 linear_start; /* addresses that need no translation, as is the next */
	u64 linear_len; /* 0 unless the kind is virtual */
	struct device *device;
	struct iommu_domain *domain; /* it changes only while no driver is bound */
};

void cqs_dma_init(struct cqs_dma *dma, const struct ib_pd *pd);

/* In any context. Reads the first @len bytes of @sge, which the consumer must still have mapped. */
bool cqs_dma_read(const struct cqs_dma *dma, const struct cqs_sge *sge, void *to, u32 len);

const void *cqs_dma_translate(const struct cqs_dma *dma, u64 address, u32 len);

/*
 * Where those bytes can be peeked at. NULL if they do not lie together, or cannot be read at all:
 * cqs_dma_read() tells which. @len is at most a page.
 */
static __always_inline const void *cqs_dma_view(const struct cqs_dma *dma,
						const struct cqs_sge *sge, u32 len)
{
	const void *bytes = (const void *)(uintptr_t)sge->address;

	if (unlikely(sge->lkey != dma->lkey || len - 1 >= sge->length))
		return NULL;
	if (unlikely(sge->address - dma->linear_start >= dma->linear_len)) {
		bytes = cqs_dma_translate(dma, sge->address, len);
		if (!bytes)
			return NULL;
	}
	return likely(cqs_can_peek(bytes) && cqs_can_peek(bytes + (len - 1))) ? bytes : NULL;
}

#endif
