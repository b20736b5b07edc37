// SPDX-License-Identifier: GPL-2.0
#include <linux/dma-direct.h>
#include <linux/dma-map-ops.h>
#include <linux/iommu.h>
#include <linux/memory_hotplug.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "watch/dma.h"

static enum cqs_dma_kind kind_of(struct device *device, const struct iommu_domain *domain)
{
	/* Until the consumer syncs a receive, the CPU may see what its buffer held before. */
	if (!dev_is_dma_coherent(device))
		return CQS_DMA_UNSAFE;
#ifdef CONFIG_IOMMU_API
	if (domain && domain->type != IOMMU_DOMAIN_IDENTITY)
		return domain->type & __IOMMU_DOMAIN_DMA_API ? CQS_DMA_IOMMU : CQS_DMA_UNSAFE;
#endif
	/* As under Xen, where only those functions know what an address means. */
	return get_dma_ops(device) ? CQS_DMA_UNSAFE : CQS_DMA_DIRECT;
}

void cqs_dma_init(struct cqs_dma *dma, const struct ib_pd *pd)
{
	*dma = (struct cqs_dma){ CQS_DMA_VIRTUAL, pd->local_dma_lkey };
	if (ib_uses_virt_dma(pd->device)) {
		dma->linear_start = PAGE_OFFSET;
		dma->linear_len = (uintptr_t)high_memory - PAGE_OFFSET - PAGE_SIZE;
		return;
	}
	dma->device = pd->device->dma_device;
	dma->domain = iommu_get_domain_for_dev(dma->device);
	dma->kind = kind_of(dma->device, dma->domain);
}

/* NULL unless it is ordinary memory: to read a device's can have effects. */
static const void *ram_at(phys_addr_t address)
{
	struct page *page = address ? pfn_to_online_page(PHYS_PFN(address)) : NULL;

	return page && !PageHighMem(page) ? phys_to_virt(address) : NULL;
}

/* NULL unless the bytes lie in one page of RAM. */
const void *cqs_dma_translate(const struct cqs_dma *dma, u64 address, u32 len)
{
	if (offset_in_page(address) + len > PAGE_SIZE)
		return NULL;
	if (dma->kind == CQS_DMA_DIRECT)
		return ram_at(dma_to_phys(dma->device, address));
	return dma->kind == CQS_DMA_IOMMU ? ram_at(iommu_iova_to_phys(dma->domain, address)) : NULL;
}

/* A hole in the linear map makes the copy fail, so only its ends need a check. */
static bool read_linear(u64 address, void *to, u32 len)
{
	u64 end = (uintptr_t)high_memory;

	return address >= PAGE_OFFSET && address < end && len <= end - address &&
	       !copy_from_kernel_nofault(to, (const void *)(uintptr_t)address, len);
}

bool cqs_dma_read(const struct cqs_dma *dma, const struct cqs_sge *sge, void *to, u32 len)
{
	u64 address = sge->address;

	if (sge->lkey != dma->lkey || len > sge->length)
		return false;
	if (dma->kind == CQS_DMA_VIRTUAL)
		return !len || read_linear(address, to, len);
	while (len) {
		u32 piece = min_t(u32, len, PAGE_SIZE - offset_in_page(address));
		const void *from = cqs_dma_translate(dma, address, piece);

		if (!from || copy_from_kernel_nofault(to, from, piece))
			return false;
		to += piece;
		address += piece;
		len -= piece;
	}
	return true;
}
