/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_EVENTS_CLIENT_H
#define CQS_EVENTS_CLIENT_H

#include "record/event.h"

struct ib_device;

/* What this layer asks of the one above it. Either may be NULL. */
struct cqs_events_client {
	/* A QP's connection was requested, accepted or established. In atomic context. */
	void (*connection)(struct ib_device *ib, u32 qpn, const struct cqs_endpoints *ends);
	/* The last events are on the console, and the other CPUs have stopped. Take no lock. */
	void (*panic)(void);
};

#endif
