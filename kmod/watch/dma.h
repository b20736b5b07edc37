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
	struct device *device;
	struct iommu_domain *domain; /* it changes only while no driver is bound */
};

void cqs_dma_init(struct cqs_dma *dma, const struct ib_pd *pd);

/* In any context. Reads the first @len bytes of @sge, which the consumer must still have mapped. */
bool cqs_dma_read(const struct cqs_dma *dma, const struct cqs_sge *sge, void *to, u32 len);

#endif
