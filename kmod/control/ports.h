/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_PORTS_H
#define CQS_CONTROL_PORTS_H

#include "control/table.h"

extern const struct cqs_table cqs_table_ports, cqs_table_port_counters;

#endif
