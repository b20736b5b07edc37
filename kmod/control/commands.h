/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_COMMANDS_H
#define CQS_CONTROL_COMMANDS_H

#include "control/table.h"

extern const struct cqs_table cqs_table_commands;

#endif
