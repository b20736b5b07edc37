/* SPDX-License-Identifier: GPL-2.0 */
/* What goes to the kernel's log, for a machine that may not live to be asked. */
#ifndef CQS_CONSOLE_H
#define CQS_CONSOLE_H

#include "watch/incident_log.h"

void cqs_console_incident(const struct cqs_incident *incident);
void cqs_console_panic(void);

#endif
