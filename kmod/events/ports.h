/* SPDX-License-Identifier: GPL-2.0 */
/* Each port's state, MTU and counters, as last sampled. All of it may sleep. */
#ifndef CQS_EVENTS_PORTS_H
#define CQS_EVENTS_PORTS_H

#include "events/port_query.h"
#include "record/event.h"
#include "record/event_counter.h"

struct cqs_port_counter_row {
	char device[IB_DEVICE_NAME_MAX];
	u32 port;
	struct cqs_port_counter counter;
};

struct cqs_port_sampler;

/* None of these waits for the adapter. */
struct cqs_port_sampler *cqs_port_sampler_start(struct ib_device *ib);
void cqs_port_sampler_changed(struct cqs_port_sampler *sampler, u32 number, bool active);
void cqs_port_sampler_stop(struct cqs_port_sampler *sampler);
void cqs_ports_reset(void);
void cqs_ports_mark_down(struct cqs_event *events, size_t nr);

/* Each fills in the first item at or after *@cursor, and moves the cursor to it. */
bool cqs_ports_read(unsigned long *cursor, struct cqs_port_info *info);
bool cqs_ports_read_counter(unsigned long *cursor, struct cqs_port_counter_row *row);

/* Call when every sampler is stopped. Waits for the adapters. */
void cqs_ports_exit(void);

#endif
