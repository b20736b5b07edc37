// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "preload/control_lock.h"
#include "preload/device.h"
#include "preload/shared.h"

static struct cqs_device devices[CQS_MAX_DEVICES];
static unsigned int nr_devices;

/* A provider's file is named like "librxe-rdmav34.so" or "libmlx5.so.1". */
static void name_driver(struct cqs_device *device, const void *code)
{
	const char *name = "unknown";
	Dl_info info;

	if (dladdr(code, &info) && !strncmp(basename(info.dli_fname), "lib", strlen("lib")))
		name = basename(info.dli_fname) + strlen("lib");
	if (!strncmp(name, "hfi1verbs", strlen("hfi1verbs")))
		name = "hfi1";
	cqs_event_copy_name(device->driver, min(sizeof(device->driver), strcspn(name, "-.") + 1),
			    name);
}

void cqs_device_describe(struct cqs_device *device, const struct ibv_device *ib, const void *code)
{
	CQS_KEEPS_ERRNO;
	*device = (struct cqs_device){ .is_iwarp = ib->transport_type == IBV_TRANSPORT_IWARP };
	cqs_event_set(device->name, ib->name);
	cqs_event_set(device->sysfs, ib->ibdev_path);
	name_driver(device, code);
	/* Documentation/drivers.md tells what these rest on. */
	device->quirks = CQS_REFUSES_RECEIVES;
	if (!strcmp(device->driver, "irdma"))
		device->quirks |= CQS_BLAMES_OLDEST;
	if (!strcmp(device->driver, "bnxt_re"))
		device->quirks |= CQS_BLAMES_UNSIGNALLED;
	device->misnames_receives = !strcmp(device->driver, "irdma");
	device->survives_general_err = !strcmp(device->driver, "hns");
}

struct cqs_device *cqs_device_get(const struct cqs_device *like)
{
	struct cqs_device *device;

	for (device = devices; device < devices + nr_devices; device++) {
		if (!strcmp(device->name, like->name) && !strcmp(device->driver, like->driver))
			return device;
	}
	if (nr_devices == ARRAY_SIZE(devices))
		return NULL;
	*device = *like;
	device->number = nr_devices++;
	return device;
}

bool cqs_device_share(struct cqs_device *device)
{
	struct cqs_shared_device *shared;

	if (device->shared)
		return true;
	shared = cqs_block_alloc(sizeof(*shared));
	if (!shared)
		return false;
	cqs_event_set(shared->name, device->name);
	cqs_event_set(shared->driver, device->driver);
	shared->number = device->number;
	shared->has_older_regions = device->is_inherited;
	cqs_block_publish(shared, CQS_BLOCK_DEVICE, 0);
	WRITE_ONCE(device->shared, shared);
	return true;
}

void cqs_devices_after_fork(void)
{
	for (unsigned int i = 0; i < nr_devices; i++) {
		devices[i].shared = NULL;
		devices[i].is_inherited = devices[i].nr_contexts;
	}
}

/* From sysfs, since asking the provider can change what it has cached. */
static bool read_port_file(const struct cqs_device *device, u8 port, const char *name, char *text,
			   size_t size)
{
	char path[sizeof(device->sysfs) + 32];
	ssize_t len;
	int fd;

	snprintf(path, sizeof(path), "%s/ports/%u/%s", device->sysfs, port, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	len = read(fd, text, size - 1);
	close(fd);
	text[max(len, 0)] = '\0';
	text[strcspn(text, "\n")] = '\0';
	return text[0];
}

static void name_gid(char *text, const void *gid)
{
	struct in6_addr address;

	memcpy(&address, gid, sizeof(address));
	if (IN6_IS_ADDR_V4MAPPED(&address))
		inet_ntop(AF_INET, &address.s6_addr32[3], text, INET6_ADDRSTRLEN);
	else
		inet_ntop(AF_INET6, &address, text, INET6_ADDRSTRLEN);
}

void cqs_device_name_path(const struct cqs_device *device, u8 port, const struct ibv_ah_attr *path,
			  struct cqs_shared_connection *connection)
{
	char name[16], text[64];
	struct in6_addr gid;

	CQS_SHIELDED;
	port = path->port_num ?: port;
	if (path->is_global) {
		name_gid(connection->remote, &path->grh.dgid);
		snprintf(name, sizeof(name), "gids/%u", path->grh.sgid_index);
		if (read_port_file(device, port, name, text, sizeof(text)) &&
		    inet_pton(AF_INET6, text, &gid) == 1)
			name_gid(connection->local, &gid);
	} else if (path->dlid) {
		snprintf(connection->remote, sizeof(connection->remote), "lid %u", path->dlid);
		if (read_port_file(device, port, "lid", text, sizeof(text)))
			snprintf(connection->local, sizeof(connection->local), "lid %lu",
				 strtoul(text, NULL, 16) | path->src_path_bits);
	}
}
