/* SPDX-License-Identifier: GPL-2.0 */
/* Events, and the two ends of a connection. */
#ifndef CQS_ENCODE_EVENTS_H
#define CQS_ENCODE_EVENTS_H

#include "encode/values.h"

void cqs_encode_event(struct cqs_writer *w, const struct cqs_event *event);

/* Leaves out what is not known, and the whole nest if nothing is. */
void cqs_encode_endpoints(struct cqs_writer *w, const struct cqs_endpoints *ends);

#endif
