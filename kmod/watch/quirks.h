/* SPDX-License-Identifier: GPL-2.0 */
/* Where a driver departs from the verbs' usual rules, as read from its source. */
#ifndef CQS_QUIRKS_H
#define CQS_QUIRKS_H

#include <rdma/ib_verbs.h>

/* Values of enum rdma_driver_id that older kernels lack. They are ABI. */
#define CQS_DRIVER_ERDMA 19
#define CQS_DRIVER_MANA 20
#define CQS_DRIVER_IONIC 21

/**
 * struct cqs_quirks - what recording must know about a driver
 * @driver: its name, for users.
 * @query_omits: the IB_QP_ attributes that query_qp does not tell, and must not be asked for.
 * @query_is_safe_while_dying: query_qp touches nothing that destroy_qp frees.
 * @gid_index_is_hardware: the sgid_index that query_qp gives is no index of the core's table.
 * @error_blames_oldest: an error completes the oldest send that has had no completion. The one
 *	that failed may be any behind it.
 * @remote_errors_on_receives: a receive can fail with IB_WC_REM_ACCESS_ERR or
 *	IB_WC_REM_INV_REQ_ERR.
 * @bad_wr_is_head: if post_send returns -ENOMEM, bad_wr is the head of the chain, though all but
 *	the last request may have been accepted.
 * @srq_error_names_qp: the element of an IB_EVENT_SRQ_ERR is a QP that uses the SRQ.
 * @survives_general_err: the QP goes on working after a completion with IB_WC_GENERAL_ERR.
 * @registers_at_post: a REG_MR without IB_SEND_SIGNALED is carried out inside post_send. It never
 *	has a completion, not even a flush. The same goes for a LOCAL_INV, unless it is fenced or
 *	waits behind one that is.
 */
struct cqs_quirks {
	const char *driver;
	int query_omits;
	bool query_is_safe_while_dying;
	bool gid_index_is_hardware;
	bool error_blames_oldest;
	bool remote_errors_on_receives;
	bool bad_wr_is_head;
	bool srq_error_names_qp;
	bool survives_general_err;
	bool registers_at_post;
};

const struct cqs_quirks *cqs_quirks_of(const struct ib_device *device);

#endif
