/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of the module as a whole. */
#ifndef CQS_CONTROL_STATUS_H
#define CQS_CONTROL_STATUS_H

#include "control/table.h"

/* It has one row. */
extern const struct cqs_table cqs_table_status;

void cqs_status_reset(void);

#endif
