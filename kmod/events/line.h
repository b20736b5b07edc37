/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_EVENTS_LINE_H
#define CQS_EVENTS_LINE_H

#include <linux/inet.h>

#include "record/event.h"

/* A longer line is cut. */
#define CQS_EVENT_LINE_LEN 768

struct cqs_address_text {
	char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

struct cqs_address_text cqs_address_text(const struct cqs_address *address, bool with_port);
void cqs_event_line(const struct cqs_event *event, char *line);

#endif
