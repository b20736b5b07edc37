/* SPDX-License-Identifier: GPL-2.0 */
/* The accounts, and the QPs and SRQs of the kernel and of programs. */
#ifndef CQS_CONTROL_QUEUES_H
#define CQS_CONTROL_QUEUES_H

#include "control/table.h"
#include "watch/account.h"

extern const struct cqs_table cqs_table_accounts, cqs_table_qps, cqs_table_user_qps;

void cqs_show_totals(struct seq_file *file, const struct cqs_totals *totals, char gap);

#endif
