// SPDX-License-Identifier: GPL-2.0
#include "lib/status.h"

struct cqs_status_name cqs_status_name(u32 status)
{
	static const char *const names[] = {
		"success",	    "loc_len_err",	 "loc_qp_op_err",     "loc_eec_op_err",
		"loc_prot_err",	    "wr_flush_err",	 "mw_bind_err",	      "bad_resp_err",
		"loc_access_err",   "rem_inv_req_err",	 "rem_access_err",    "rem_op_err",
		"retry_exc_err",    "rnr_retry_exc_err", "loc_rdd_viol_err",  "rem_inv_rd_req_err",
		"rem_abort_err",    "inv_eecn_err",	 "inv_eec_state_err", "fatal_err",
		"resp_timeout_err", "general_err",
	};
	struct cqs_status_name name;

	if (status < ARRAY_SIZE(names))
		snprintf(name.text, sizeof(name.text), "%s", names[status]);
	else
		snprintf(name.text, sizeof(name.text), "%u", status);
	return name;
}

const char *cqs_async_event_name(u32 type)
{
	static const char *const names[] = {
		"cq_err",
		"qp_fatal",
		"qp_req_err",
		"qp_access_err",
		"comm_est",
		"sq_drained",
		"path_mig",
		"path_mig_err",
		"device_fatal",
		"port_active",
		"port_err",
		"lid_change",
		"pkey_change",
		"sm_change",
		"srq_err",
		"srq_limit_reached",
		"qp_last_wqe_reached",
		"client_reregister",
		"gid_change",
		"wq_fatal",
	};

	return type < ARRAY_SIZE(names) ? names[type] : "other";
}
