/* SPDX-License-Identifier: GPL-2.0 */
/* The QPs of programs. Their requests go straight to the driver, so only their life is seen. */
#ifndef CQS_USER_QPS_H
#define CQS_USER_QPS_H

#include "watch/qp_head.h"

#define CQS_MAX_USER_QPS 65536
#define CQS_MAX_PROGRAMS 32

struct cqs_user_qp_row {
	char device[CQS_NAME_LEN];
	char owner[CQS_NAME_LEN];
	u32 serial;
	u32 qpn;
	struct cqs_qp_info info;
};

/* How many QPs each program has had. The last place is for all that have no other. */
struct cqs_programs {
	unsigned int nr;
	struct {
		char name[TASK_COMM_LEN];
		u64 nr_qps;
	} at[CQS_MAX_PROGRAMS];
};

/* Under the registry's lock. The first returns NULL, and counts that, if there is no room. */
struct cqs_qp_head *cqs_user_qp_add(struct cqs_device *device, struct ib_qp *ib,
				    const struct cqs_qp_info *info, bool is_confirmed);
void cqs_user_qp_remove(struct cqs_qp_head *head);
void cqs_user_qps_end(struct cqs_device *device);
void cqs_user_qps_reset(void);

/* These take it. The first fills in the QP at or after *@cursor, and moves the cursor to it. */
bool cqs_user_qp_read(unsigned long *cursor, struct cqs_user_qp_row *row);
void cqs_user_qps_read_programs(struct cqs_programs *programs);

#endif
