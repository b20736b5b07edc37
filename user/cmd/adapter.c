// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cmd/adapter.h"
#include "kernel/addresses.h"
#include "kernel/soft_device.h"
#include "kernel/sysfs.h"
#include "model/stat.h"
#include "output/devices.h"

#define TRY_SOFT "to try it on a device that is removed afterwards: cqscope load --soft"
#define GIVE_AN_ADDRESS \
	"bring its interface up, and give it one: ip address add ADDRESS/24 dev NETDEV"

void cqs_adapter_check(const struct cqs_job *job)
{
	const struct cqs_value *at = job->request.at;

	if (job->soft && (job->portal.len || job->source.len || at[CQS_A_DEVICE].given ||
			  at[CQS_A_TARGET_NAME].given))
		cqs_die_usage("--soft makes a device of its own, which reaches nothing else\n"
			      "leave out --address, --source, --device and --target");
	if (at[CQS_A_TARGET_NAME].given && !job->portal.len)
		cqs_die_usage("--address is missing\ngive the address of the target");
	if (job->source.port)
		cqs_die_usage("--source takes no port\ngive only the address");
	if (job->source.len && job->portal.len && job->source.len != job->portal.len)
		cqs_die_usage("--source and --address are of different families\n"
			      "give two IPv4 addresses, or two IPv6 ones");
}

/* A line for each device, with the first of its addresses. */
static const char *choices(struct cqs_pool *pool, const struct cqs_rdma_addresses *addresses)
{
	const char *text = "";

	cqs_list_for_each(each, addresses) {
		if (each == addresses->at || each[-1].device != each->device)
			text = cqs_pool_format(pool, "%s\n--device %-10s %s on %s", text,
					       each->device, each->portal.host, each->interface);
	}
	return text;
}

static void check_devices(const struct cqs_status *status, const char *wanted)
{
	if (!status->devices.nr)
		cqs_die("there is no RDMA device\n" TRY_SOFT "\n" CQS_HOW_TO_MAKE_A_DEVICE);
	cqs_list_for_each(device, &status->devices) {
		if (!wanted || !strcmp(device->name, wanted))
			return;
	}
	cqs_die("no RDMA device is named '%s'\nthere is: %s", wanted,
		cqs_devices_text(status, false));
}

static void check_source(struct cqs_pool *pool, const struct cqs_portal *source, const char *wanted)
{
	const char *owner = cqs_rdma_device_of(pool, source);

	if (!owner) {
		struct cqs_rdma_addresses addresses = cqs_rdma_addresses(pool);

		cqs_die("no RDMA device has the source address %s%s", source->host,
			choices(pool, &addresses));
	}
	if (wanted && strcmp(owner, wanted) != 0)
		cqs_die("%s belongs to %s, not to %s\ngive only one of --source and --device",
			source->host, owner, wanted);
}

static const struct cqs_portal *only_choice(struct cqs_pool *pool, const struct cqs_status *status)
{
	struct cqs_rdma_addresses addresses = cqs_rdma_addresses(pool);

	if (!addresses.nr)
		cqs_die("no RDMA device has an IP address that is up; there is: %s\n" GIVE_AN_ADDRESS
			"\n" TRY_SOFT,
			cqs_devices_text(status, false));
	if (addresses.at[0].device != addresses.at[addresses.nr - 1].device)
		cqs_die_usage("there are several RDMA devices; choose one:%s",
			      choices(pool, &addresses));
	return &addresses.at->portal;
}

/* How well @address suits as the source for @peer: 0 not at all, then its subnet, then itself. */
static int fitness(const struct cqs_rdma_address *address, const struct cqs_portal *peer)
{
	const struct cqs_portal *own = &address->portal;
	u8 differs = 0, network_differs = 0;

	if (!peer->len)
		return 1;
	if (own->len != peer->len || own->scope != peer->scope)
		return 0;
	for (size_t i = 0; i < own->len; i++) {
		differs |= own->bytes[i] ^ peer->bytes[i];
		network_differs |= (own->bytes[i] ^ peer->bytes[i]) & address->netmask[i];
	}
	return 1 + !network_differs + !differs;
}

static const struct cqs_portal *address_of(struct cqs_pool *pool, const char *device,
					   const struct cqs_portal *peer)
{
	struct cqs_rdma_addresses addresses = cqs_rdma_addresses(pool);
	const struct cqs_portal *best = NULL;
	int best_fitness = 0;

	cqs_list_for_each(address, &addresses) {
		if (!strcmp(address->device, device) && fitness(address, peer) > best_fitness) {
			best_fitness = fitness(address, peer);
			best = &address->portal;
		}
	}
	if (!best)
		cqs_die("%s has no IP address that is up%s%s\n" GIVE_AN_ADDRESS, device,
			peer->len ? " and could reach " : "", peer->host);
	return best;
}

void cqs_adapter_choose(struct cqs_pool *pool, struct cqs_job *job)
{
	const char *device = job->request.at[CQS_A_DEVICE].bytes;
	struct cqs_status status;

	/* This also loads the module, and refuses a user who may not. */
	cqs_kernel_get(CQS_CMD_STATUS, NULL, pool, &cqs_status_type, &status);
	if (job->soft) {
		cqs_job_set_address(job, cqs_soft_device_add());
		return;
	}
	check_devices(&status, device);
	if (job->source.len)
		check_source(pool, &job->source, device);
	else if (device)
		cqs_job_set_source(job, *address_of(pool, device, &job->portal));
	if (!job->portal.len)
		cqs_job_set_address(job,
				    job->source.len ? job->source : *only_choice(pool, &status));
}
