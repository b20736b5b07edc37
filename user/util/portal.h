/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_PORTAL_H
#define CQS_PORTAL_H

#include <netinet/in.h>

#include "util/base.h"

struct cqs_portal {
	u8 bytes[sizeof(struct in6_addr)];
	size_t len;
	u32 scope; /* an interface's index, or 0 */
	u16 port; /* or 0 */
	char host[INET6_ADDRSTRLEN];
};

/* Takes ADDRESS, ADDRESS:PORT and [ADDRESS%INTERFACE]:PORT. Returns NULL, or what is wrong. */
const char *cqs_portal_parse(const char *text, struct cqs_portal *portal);

#endif
