// SPDX-License-Identifier: GPL-2.0
/*
 * An NVMe host on a fake adapter that borrows a PCI function for its DMA, so that the addresses in
 * its requests are real ones. Writing to 'exchange' sends two reads and has the first answered.
 * Writing to 'stray' then sends the function's own registers.
 */
#include <linux/module.h>
#include <linux/nvme.h>
#include <linux/pci.h>

#include "../kunit/fake.h"

#define NR_READS 2
#define AHCI_BAR 5

static unsigned int nr_segments;
module_param(nr_segments, uint, 0444);
MODULE_PARM_DESC(nr_segments, "How many DMA segments a command's two pages became");

static bool bounced;
module_param(bounced, bool, 0444);
MODULE_PARM_DESC(bounced, "Whether the answer came through a bounce buffer");

static struct pci_dev *pci;
static struct fake_device *device;
static struct ib_pd *pd;
static struct ib_cq *cq;
static struct ib_qp *qp;
static struct page *pages;

static int send(struct ib_sge *list, int nr)
{
	struct ib_send_wr wr = { .opcode = IB_WR_SEND, .sg_list = list, .num_sge = nr };

	return ib_post_send(qp, &wr, NULL);
}

/* The command lies across two pages, of which the second comes first in memory. */
static int send_read(u16 id, u64 block)
{
	const size_t half = sizeof(struct nvme_command) / 2;
	struct nvme_command command = {};
	struct scatterlist sg[2];
	struct ib_sge list[2];
	int err;

	command.rw.opcode = nvme_cmd_read;
	command.rw.flags = NVME_CMD_SGL_METABUF;
	command.rw.command_id = id;
	command.rw.nsid = cpu_to_le32(1);
	command.rw.slba = cpu_to_le64(block);
	memcpy_to_page(pages + 2, PAGE_SIZE - half, (char *)&command, half);
	memcpy_to_page(pages, 0, (char *)&command + half, half);
	sg_init_table(sg, 2);
	sg_set_page(&sg[0], pages + 2, half, PAGE_SIZE - half);
	sg_set_page(&sg[1], pages, half, 0);
	nr_segments = dma_map_sg(&pci->dev, sg, 2, DMA_TO_DEVICE);
	if (!nr_segments)
		return -ENOMEM;
	for (unsigned int i = 0; i < nr_segments; i++)
		list[i] = (struct ib_sge){ sg_dma_address(&sg[i]), sg_dma_len(&sg[i]),
					   pd->local_dma_lkey };
	err = send(list, nr_segments);
	dma_unmap_sg(&pci->dev, sg, 2, DMA_TO_DEVICE);
	return err;
}

static int receive_answer(u16 id)
{
	struct nvme_completion *answer = page_address(pages + 1);
	struct ib_sge sge = { 0, sizeof(*answer), pd->local_dma_lkey };
	struct ib_wc wc = { .qp = qp, .opcode = IB_WC_RECV, .byte_len = sizeof(*answer) };
	int err;

	answer->command_id = id;
	sge.addr = dma_map_single(&pci->dev, answer, sizeof(*answer), DMA_BIDIRECTIONAL);
	if (dma_mapping_error(&pci->dev, sge.addr))
		return -ENOMEM;
	/* Until the consumer syncs, only the bounce buffer has what the adapter wrote. */
	bounced = dma_need_sync(&pci->dev, sge.addr);
	if (bounced)
		answer->command_id = 0;
	err = ib_post_recv(qp, &(struct ib_recv_wr){ .sg_list = &sge, .num_sge = 1 }, NULL);
	fake_complete(cq, &wc);
	ib_poll_cq(cq, 1, &wc);
	dma_unmap_single(&pci->dev, sge.addr, sizeof(*answer), DMA_BIDIRECTIONAL);
	return err;
}

static int exchange(const char *text, const struct kernel_param *param)
{
	if (!qp)
		return -ENODEV;
	return send_read(1, 1111) ?: send_read(2, 2222) ?: receive_answer(1);
}
module_param_call(exchange, exchange, NULL, NULL, 0200);

static int stray(const char *text, const struct kernel_param *param)
{
	struct ib_sge sge = { .length = sizeof(struct nvme_command) };
	int err;

	if (!qp)
		return -ENODEV;
	sge.lkey = pd->local_dma_lkey;
	sge.addr = dma_map_resource(&pci->dev, pci_resource_start(pci, AHCI_BAR), PAGE_SIZE,
				    DMA_TO_DEVICE, 0);
	if (dma_mapping_error(&pci->dev, sge.addr))
		return -ENOMEM;
	/* So often that the QP is given up, which says whether it was read or not understood. */
	for (int i = 0; i < 8; i++)
		err = send(&sge, 1);
	dma_unmap_resource(&pci->dev, sge.addr, PAGE_SIZE, DMA_TO_DEVICE, 0);
	return err;
}
module_param_call(stray, stray, NULL, NULL, 0200);

static void mapped_exit(void)
{
	if (!IS_ERR_OR_NULL(qp))
		ib_destroy_qp(qp);
	if (!IS_ERR_OR_NULL(cq))
		ib_destroy_cq(cq);
	if (!IS_ERR_OR_NULL(pd))
		ib_dealloc_pd(pd);
	if (device)
		fake_device_remove(device);
	if (pages)
		__free_pages(pages, 2);
	pci_dev_put(pci);
}

static int set_up(void)
{
	struct ib_qp_init_attr attr = {
		.cap = { .max_send_wr = 16,
			 .max_recv_wr = 16,
			 .max_send_sge = 2,
			 .max_recv_sge = 1 },
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
	};

	pci = pci_get_class(PCI_CLASS_STORAGE_SATA_AHCI, NULL);
	if (!pci || dma_set_mask(&pci->dev, DMA_BIT_MASK(32)))
		return -ENODEV;
	fake_dma_device = &pci->dev;
	pages = alloc_pages(GFP_KERNEL | __GFP_ZERO, 2);
	device = fake_device_add(1);
	if (!pages || !device)
		return -ENOMEM;
	pd = __ib_alloc_pd(&device->ib, 0, "nvme_rdma");
	cq = ib_create_cq(&device->ib, NULL, NULL, NULL, &(struct ib_cq_init_attr){ .cqe = 32 });
	if (IS_ERR(pd) || IS_ERR(cq))
		return -ENOMEM;
	attr.send_cq = cq;
	attr.recv_cq = cq;
	qp = ib_create_qp(pd, &attr);
	return PTR_ERR_OR_ZERO(qp);
}

static int __init mapped_init(void)
{
	int err = set_up();

	if (err)
		mapped_exit();
	return err;
}

module_init(mapped_init);
module_exit(mapped_exit);
MODULE_DESCRIPTION("Sends NVMe commands from memory that is mapped for DMA");
MODULE_LICENSE("GPL");
