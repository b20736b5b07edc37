/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_PORTS_H
#define CQS_OUTPUT_PORTS_H

#include "model/port.h"

/* As in "rxe1 port 1: sent_pkts rose by 12 between 10:24:49 and 10:24:52", in UTC. */
const char *cqs_moved_counter_text(struct cqs_pool *pool, const struct cqs_moved_counter *moved);

/* Each port, and then the counters that moved. It begins with an empty line, if there is a port. */
void cqs_ports_print(const struct cqs_ports *ports);

#endif
