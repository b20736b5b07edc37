/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_STATUS_H
#define CQS_STATUS_H

#include <rdma/ib_verbs.h>

struct cqs_status_name {
	char text[20];
};

/* The kernel's name in lower case, without IB_WC_; the number if it has none. */
struct cqs_status_name cqs_status_name(enum ib_wc_status status);

#endif
