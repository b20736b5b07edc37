// SPDX-License-Identifier: GPL-2.0
/* Documentation/drivers.md tells what each entry rests on. */
#include "compat.h"
#include "watch/quirks.h"

#define TIMERS (IB_QP_TIMEOUT | IB_QP_MIN_RNR_TIMER)
#define RETRIES (IB_QP_RETRY_CNT | IB_QP_RNR_RETRY)
#define PATH (IB_QP_AV | IB_QP_DEST_QPN)

/* clang-format off */
static const struct cqs_quirks quirks[] = {
	[RDMA_DRIVER_UNKNOWN] = { .driver = "unknown", .remote_errors_on_receives = true },
	[RDMA_DRIVER_BNXT_RE] = {
		.driver = "bnxt_re",
		.srq_error_names_qp = true,
		.query_is_safe_while_dying = true,
		.remote_errors_on_receives = true,
	},
	[RDMA_DRIVER_CXGB4] = {
		.driver = "cxgb4",
		.query_omits = PATH | TIMERS | RETRIES,
		.query_is_safe_while_dying = true,
	},
	/* Its query fails if it is asked for any of these. */
	[RDMA_DRIVER_EFA] = {
		.driver = "efa",
		.query_omits = PATH | IB_QP_PATH_MTU | TIMERS | IB_QP_RETRY_CNT,
	},
	[CQS_DRIVER_ERDMA] = {
		.driver = "erdma",
		.query_omits = TIMERS | RETRIES,
		.query_is_safe_while_dying = true,
		.bad_wr_is_head = true,
		.remote_errors_on_receives = true,
	},
	[RDMA_DRIVER_HFI1] = {
		.driver = "hfi1",
		.query_is_safe_while_dying = true,
		.registers_at_post = true,
	},
	/* Its query takes a mutex that destroy_qp destroys. */
	[RDMA_DRIVER_HNS] = {
		.driver = "hns",
		.survives_general_err = true,
		.remote_errors_on_receives = true,
	},
	/* Its query reads a header template that destroy_qp frees. */
	[CQS_DRIVER_IONIC] = {
		.driver = "ionic",
		.remote_errors_on_receives = true,
	},
	[RDMA_DRIVER_IRDMA] = {
		.driver = "irdma",
		.query_omits = IB_QP_AV | TIMERS,
		.query_is_safe_while_dying = true,
		.error_blames_oldest = true,
		.remote_errors_on_receives = true,
	},
	[CQS_DRIVER_MANA] = { .driver = "mana" },
	[RDMA_DRIVER_MLX4] = {
		.driver = "mlx4",
		.query_is_safe_while_dying = true,
		.gid_index_is_hardware = true,
		.remote_errors_on_receives = true,
	},
	[RDMA_DRIVER_MLX5] = {
		.driver = "mlx5",
		.query_is_safe_while_dying = true,
		.remote_errors_on_receives = true,
	},
	[RDMA_DRIVER_MTHCA] = { .driver = "mthca" },
	[RDMA_DRIVER_OCRDMA] = { .driver = "ocrdma" },
	/* Its query reads the qed module's QP, which destroy_qp frees. */
	[RDMA_DRIVER_QEDR] = { .driver = "qedr" },
	[RDMA_DRIVER_QIB] = { .driver = "qib", .query_is_safe_while_dying = true },
	[RDMA_DRIVER_RXE] = {
		.driver = "rxe",
		.query_is_safe_while_dying = true,
		.remote_errors_on_receives = true,
	},
	[RDMA_DRIVER_SIW] = {
		.driver = "siw",
		.query_omits = PATH | TIMERS | RETRIES,
		.query_is_safe_while_dying = true,
		.remote_errors_on_receives = true,
	},
	[RDMA_DRIVER_USNIC] = { .driver = "usnic" },
	[RDMA_DRIVER_VMW_PVRDMA] = { .driver = "vmw_pvrdma" },
};
/* clang-format on */

/* Never NULL. A driver that is not listed is assumed to keep the rules, and trusted no further. */
const struct cqs_quirks *cqs_quirks_of(const struct ib_device *device)
{
	unsigned int id = device->ops.driver_id;

	if (id >= ARRAY_SIZE(quirks) || !quirks[id].driver)
		id = RDMA_DRIVER_UNKNOWN;
	return &quirks[id];
}
