/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_EVENT_REASON_H
#define CQS_EVENT_REASON_H

#include "record/event.h"

void cqs_event_add_reject_data(struct cqs_event *event, const u8 *data, size_t len);
const char *cqs_event_reason(const struct cqs_event *event);

#endif
