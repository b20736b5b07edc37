/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_EVENT_TEXT_H
#define CQS_EVENT_TEXT_H

#include "model/event.h"

/* Gives @event the name of its error and its text, which says only what its other fields hold. */
void cqs_event_describe(struct cqs_pool *pool, struct cqs_event *event);

#endif
