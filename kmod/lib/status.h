/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the numbers that the kernel's verbs and libibverbs share, which are fixed by their ABI. */
#ifndef CQS_STATUS_H
#define CQS_STATUS_H

#include <platform.h>

struct cqs_status_name {
	char text[20];
};

/* The kernel's name in lower case, without IB_WC_; the number if it has none. */
struct cqs_status_name cqs_status_name(u32 status);

/* Likewise, without IB_EVENT_. */
const char *cqs_async_event_name(u32 type);

#endif
