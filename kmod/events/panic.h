/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_EVENTS_PANIC_H
#define CQS_EVENTS_PANIC_H

#include "events/client.h"

void cqs_panic_attach(const struct cqs_events_client *client);
void cqs_panic_detach(void);

#endif
