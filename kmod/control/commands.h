/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_COMMANDS_H
#define CQS_CONTROL_COMMANDS_H

#include "control/table.h"
#include "watch/qp_work.h"

extern const struct cqs_table cqs_table_commands;

/* Their ages are as of @then_ns. */
void cqs_encode_dead_commands(struct cqs_writer *w, const struct cqs_incident_work *work,
			      u64 then_ns);

#endif
