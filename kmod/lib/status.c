// SPDX-License-Identifier: GPL-2.0
#include "lib/status.h"

static const char *const names[] = {
	[IB_WC_SUCCESS] = "success",
	[IB_WC_LOC_LEN_ERR] = "loc_len_err",
	[IB_WC_LOC_QP_OP_ERR] = "loc_qp_op_err",
	[IB_WC_LOC_EEC_OP_ERR] = "loc_eec_op_err",
	[IB_WC_LOC_PROT_ERR] = "loc_prot_err",
	[IB_WC_WR_FLUSH_ERR] = "wr_flush_err",
	[IB_WC_MW_BIND_ERR] = "mw_bind_err",
	[IB_WC_BAD_RESP_ERR] = "bad_resp_err",
	[IB_WC_LOC_ACCESS_ERR] = "loc_access_err",
	[IB_WC_REM_INV_REQ_ERR] = "rem_inv_req_err",
	[IB_WC_REM_ACCESS_ERR] = "rem_access_err",
	[IB_WC_REM_OP_ERR] = "rem_op_err",
	[IB_WC_RETRY_EXC_ERR] = "retry_exc_err",
	[IB_WC_RNR_RETRY_EXC_ERR] = "rnr_retry_exc_err",
	[IB_WC_LOC_RDD_VIOL_ERR] = "loc_rdd_viol_err",
	[IB_WC_REM_INV_RD_REQ_ERR] = "rem_inv_rd_req_err",
	[IB_WC_REM_ABORT_ERR] = "rem_abort_err",
	[IB_WC_INV_EECN_ERR] = "inv_eecn_err",
	[IB_WC_INV_EEC_STATE_ERR] = "inv_eec_state_err",
	[IB_WC_FATAL_ERR] = "fatal_err",
	[IB_WC_RESP_TIMEOUT_ERR] = "resp_timeout_err",
	[IB_WC_GENERAL_ERR] = "general_err",
};

struct cqs_status_name cqs_status_name(enum ib_wc_status status)
{
	struct cqs_status_name name;

	if ((unsigned int)status < ARRAY_SIZE(names))
		strscpy(name.text, names[status], sizeof(name.text));
	else
		snprintf(name.text, sizeof(name.text), "%u", status);
	return name;
}
