// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <net/if.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/portal.h"

#define BLANKS " \t\r\n"

static const char *parse_port(const char *text, u16 *port)
{
	unsigned long number = strtoul(text, NULL, 10);

	*port = number;
	if (text[strspn(text, "0123456789")] || !number || number > UINT16_MAX)
		return "a port is a number from 1 to 65535";
	return NULL;
}

static const char *parse_host(char *text, struct cqs_portal *portal)
{
	int family = strchr(text, ':') ? AF_INET6 : AF_INET;

	if (inet_pton(family, strsep(&text, "%"), portal->bytes) != 1)
		return "give a numeric IPv4 or IPv6 address: 192.0.2.1, 192.0.2.1:3260 or [2001:db8::1]:3260";
	portal->len = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	inet_ntop(family, portal->bytes, portal->host, sizeof(portal->host));
	portal->scope = text ? if_nametoindex(text) : 0;
	return text && !portal->scope ? "there is no network interface of that name" : NULL;
}

static const char *parse(char *host, struct cqs_portal *portal)
{
	char *colon = strrchr(host, ':'), *bracket = strchr(host, ']'), *port = NULL;

	if (*host == '[' && bracket && (!bracket[1] || bracket + 1 == colon)) {
		port = bracket[1] ? colon + 1 : NULL;
		*bracket = '\0';
		host++;
	} else if (colon && colon == strchr(host, ':')) {
		port = colon + 1;
		*colon = '\0';
	}
	return parse_host(host, portal) ?: port ? parse_port(port, &portal->port) : NULL;
}

const char *cqs_portal_parse(const char *text, struct cqs_portal *portal)
{
	char *copy = cqs_format("%s", text + strspn(text, BLANKS)), *tag = strrchr(copy, ',');
	size_t len = strlen(copy);
	const char *wrong;

	while (len && strchr(BLANKS, copy[len - 1]))
		copy[--len] = '\0';
	/* iscsiadm prints the portal group's tag after a portal. */
	if (tag && strchr(copy, ':') && !tag[1 + strspn(tag + 1, "0123456789")])
		*tag = '\0';
	*portal = (struct cqs_portal){};
	wrong = parse(copy, portal);
	free(copy);
	return wrong;
}
