/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel itself shows of the devices that are not watched. No capture holds it. */
#ifndef CQS_GLANCE_H
#define CQS_GLANCE_H

#include "model/port.h"
#include "model/queue.h"

/* It looks twice, so long apart. */
#define CQS_GLANCE_NS (2 * NSEC_PER_SEC)

struct cqs_glanced_qp {
	struct cqs_queue_id id;
	u64 port; /* 0 if it has none yet */
	bool is_connected;
	bool is_in_error; /* both times */
};

struct cqs_glance {
	CQS_LIST_OF(struct cqs_glanced_qp) qps; /* but for the core's own */
	struct cqs_ports ports;
};

#endif
