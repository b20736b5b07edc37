// SPDX-License-Identifier: GPL-2.0
/*
 * Which device has an address depends on VLANs, bonds, IPoIB's children and the driver. So the module
 * asks the connection manager about each.
 */
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>

#include "kernel/addresses.h"
#include "kernel/family.h"

struct found {
	const char *device;
};

static const struct cqs_type found_type =
	CQS_TYPE(found, CQS_VALUE(found, device, NULL, CQS_A_DEVICE, CQS_OPTIONAL));

const char *cqs_rdma_device_of(struct cqs_pool *pool, const struct cqs_portal *portal)
{
	struct cqs_request request = { .at[CQS_A_ADDRESS] = { true, 0, portal->bytes,
							      portal->len } };
	struct found found;

	cqs_request_set(&request, CQS_A_SCOPE, portal->scope);
	/* An error only says that this address cannot be bound, as one that is still tentative. */
	cqs_kernel_try_get(CQS_CMD_FIND_DEVICE, &request, pool, &found_type, &found);
	return found.device;
}

static const void *bytes_of(const struct sockaddr *address)
{
	if (address->sa_family == AF_INET)
		return &((const struct sockaddr_in *)address)->sin_addr;
	return &((const struct sockaddr_in6 *)address)->sin6_addr;
}

static void add(struct cqs_pool *pool, struct cqs_rdma_addresses *list, const struct ifaddrs *entry)
{
	struct cqs_rdma_address address = { .interface = cqs_pool_text(pool, entry->ifa_name) };
	struct cqs_portal *portal = &address.portal;
	int family = entry->ifa_addr->sa_family;

	portal->len = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	memcpy(portal->bytes, bytes_of(entry->ifa_addr), portal->len);
	memcpy(address.netmask, bytes_of(entry->ifa_netmask), portal->len);
	if (family == AF_INET6)
		portal->scope = ((const struct sockaddr_in6 *)entry->ifa_addr)->sin6_scope_id;
	inet_ntop(family, portal->bytes, portal->host, sizeof(portal->host));
	address.device = cqs_rdma_device_of(pool, portal);
	if (address.device)
		*cqs_list_add(pool, list) = address;
}

static int by_preference(const void *left, const void *right)
{
	const struct cqs_rdma_address *a = left, *b = right;

	return strverscmp(a->device, b->device) ?:
		       cqs_compare_numbers(a->portal.len + !!a->portal.scope,
					   b->portal.len + !!b->portal.scope);
}

struct cqs_rdma_addresses cqs_rdma_addresses(struct cqs_pool *pool)
{
	struct cqs_rdma_addresses list = {};
	struct ifaddrs *entries;

	if (getifaddrs(&entries))
		cqs_die("this machine's addresses could not be listed: %m\ngive --address");
	for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next) {
		int family = entry->ifa_addr ? entry->ifa_addr->sa_family : AF_UNSPEC;

		if ((family == AF_INET || family == AF_INET6) && entry->ifa_flags & IFF_RUNNING)
			add(pool, &list, entry);
	}
	freeifaddrs(entries);
	cqs_list_sort(&list, by_preference);
	return list;
}
