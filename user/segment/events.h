/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_SEGMENT_EVENTS_H
#define CQS_SEGMENT_EVENTS_H

#include "segment/copy.h"

/* Lists the events of the copied log. It needs the queues. */
void cqs_segment_find_events(struct cqs_segment *segment);

#endif
