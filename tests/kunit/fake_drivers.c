// SPDX-License-Identifier: GPL-2.0
/*
 * Documentation/drivers.md tells where in each driver's source these are. They are stated apart
 * from the table in kmod/watch/quirks.c, so that a test fails if that one lacks an entry.
 */
#include "fake_drivers.h"
#include "watch/quirks.h"

#define TIMERS (IB_QP_TIMEOUT | IB_QP_MIN_RNR_TIMER)
#define RETRIES (IB_QP_RETRY_CNT | IB_QP_RNR_RETRY)

/* tests/kunit/run reads the names from this table. */
static const struct fake_driver drivers[] = {
	{ .name = "plain", .id = RDMA_DRIVER_UNKNOWN },
	{
		.name = "bnxt_re",
		.id = RDMA_DRIVER_BNXT_RE,
		.srq_error_names_qp = true,
		.cleans_cq = true,
		.query_omits = IB_QP_PORT,
	},
	{
		.name = "cxgb4",
		.id = RDMA_DRIVER_CXGB4,
		.swaps_page_list = true,
		.cannot_poll_solicited = true,
		.query_omits = IB_QP_CAP | IB_QP_PORT | IB_QP_AV | IB_QP_DEST_QPN | TIMERS |
			       RETRIES,
		.query_says_sqe = true,
		.cannot_query_srq = true,
	},
	{
		.name = "erdma",
		.id = CQS_DRIVER_ERDMA,
		.bad_wr_is_head = true,
		.query_omits = IB_QP_PORT | TIMERS | RETRIES,
	},
	{ .name = "hfi1", .id = RDMA_DRIVER_HFI1, .registers_at_post = true },
	{
		.name = "hns",
		.id = RDMA_DRIVER_HNS,
		.refuses_local_inv = true,
		.survives_general_err = true,
		.cleans_cq = true,
		.query_reads_freed_memory = true,
		.map_mr_sg_sleeps = true,
	},
	{
		.name = "ionic",
		.id = CQS_DRIVER_IONIC,
		.solicits_only_sends = true,
		.has_no_empty_sge = true,
		.cleans_cq = true,
		.query_omits = IB_QP_PORT,
		.query_reads_freed_memory = true,
	},
	{
		.name = "irdma",
		.id = RDMA_DRIVER_IRDMA,
		.error_blames_oldest = true,
		.cleans_cq = true,
		.query_omits = IB_QP_AV | TIMERS,
	},
	{
		.name = "mlx4",
		.id = RDMA_DRIVER_MLX4,
		.drains_unseen = true,
		.cleans_cq = true,
		.query_gives_own_gid_index = true,
	},
	{
		.name = "mlx5",
		.id = RDMA_DRIVER_MLX5,
		.drains_unseen = true,
		.cleans_cq = true,
		.overstates_max_qp_wr = true,
	},
	{ .name = "qedr", .id = RDMA_DRIVER_QEDR, .query_reads_freed_memory = true },
};

/* No suite can run as these. */
const struct fake_driver fake_efa = {
	.name = "efa",
	.id = RDMA_DRIVER_EFA,
	.has_no_kernel_verbs = true,
	.query_omits = IB_QP_AV | IB_QP_DEST_QPN | IB_QP_PATH_MTU | TIMERS | IB_QP_RETRY_CNT,
	.query_refuses_what_it_omits = true,
};

const struct fake_driver fake_mana = {
	.name = "mana",
	.id = CQS_DRIVER_MANA,
	.has_no_kernel_verbs = true,
	.cannot_query_qp = true,
};

const struct fake_driver *fake_driver = &drivers[0];

const struct fake_driver *fake_driver_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		if (!strcmp(drivers[i].name, name))
			return &drivers[i];
	}
	return NULL;
}
