/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OFFWAKE_H
#define CQS_OFFWAKE_H

#include "profile/table.h"

struct cqs_waiters;
struct tracepoint;

struct cqs_offwake {
	struct cqs_profile_table *table;
	struct cqs_waiters *waiters;
	struct tracepoint *sched_switch;
	struct tracepoint *sched_waking;
};

size_t cqs_offwake_size(void);
int cqs_offwake_start(struct cqs_offwake *offwake, struct cqs_profile_table *table);
void cqs_offwake_stop(struct cqs_offwake *offwake);

#endif
