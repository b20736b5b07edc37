// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>

#include "kernel/machine.h"
#include "kernel/ports.h"
#include "util/text.h"
#include "util/wait.h"

#define CLASS "/sys/class/infiniband"

/* What the kernel's iboe_get_mtu() leaves room for. */
#define ROCE_HEADERS 96

/* NULL if it cannot be read. */
static const char *read_line(struct cqs_pool *pool, const char *folder, const char *name)
{
	char *path = cqs_format("%s/%s", folder, name), *line = cqs_machine_line(path);
	const char *kept = line && cqs_text_is_plain(line) ? cqs_pool_text(pool, line) : NULL;

	free(line);
	free(path);
	return kept;
}

static int is_plain(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && cqs_text_is_plain(entry->d_name);
}

static struct cqs_texts list_folder(struct cqs_pool *pool, const char *folder)
{
	struct dirent **entries = NULL;
	struct cqs_texts names = {};
	int nr = scandir(folder, &entries, is_plain, alphasort);

	for (int i = 0; i < nr; i++) {
		cqs_texts_add(pool, &names, "%s", entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return names;
}

static void read_counter(struct cqs_pool *pool, const char *folder, const char *name,
			 struct cqs_port *port)
{
	const char *value = read_line(pool, folder, name);

	if (value && isdigit(*value))
		*cqs_list_add(pool, &port->counters) =
			(struct cqs_port_counter){ name, strtoull(value, NULL, 10) };
}

/* Each file in "counters" is a query to the firmware, so only those that 'why' needs are read. */
static void read_counters(struct cqs_pool *pool, const char *folder, struct cqs_port *port)
{
	const char *own = cqs_pool_format(pool, "%s/hw_counters", folder);
	const char *standard = cqs_pool_format(pool, "%s/counters", folder);
	struct cqs_texts names = list_folder(pool, own);

	cqs_list_for_each(name, &names) {
		if (!cqs_text_is(*name, "lifespan"))
			read_counter(pool, own, *name, port);
	}
	read_counter(pool, standard, "port_xmit_packets", port);
	read_counter(pool, standard, "port_rcv_packets", port);
}

/* sysfs does not have a port's MTU, but on RoCE that follows from its interface's. */
static void read_netdev(struct cqs_pool *pool, const char *folder, struct cqs_port *port)
{
	const char *type = read_line(pool, folder, "gid_attrs/types/0"), *mtu = NULL;

	port->netdev = read_line(pool, folder, "gid_attrs/ndevs/0") ?:
			       read_line(pool, folder, "../../parent");
	if (port->netdev)
		mtu = read_line(pool, cqs_pool_format(pool, "/sys/class/net/%s", port->netdev),
				"mtu");
	if (!mtu)
		return;
	port->netdev_mtu = cqs_known(strtoull(mtu, NULL, 10));
	for (u64 size = 256; type && strstr(type, "RoCE v2") && size <= 4096; size *= 2) {
		if (size + ROCE_HEADERS <= port->netdev_mtu.value)
			port->mtu = cqs_known(size);
	}
}

/* The file has a text such as "4: ACTIVE". */
static const char *read_state(struct cqs_pool *pool, const char *folder)
{
	const char *name = strchr(read_line(pool, folder, "state") ?: "", ' ');
	char *state;

	if (!name)
		return "unknown";
	state = cqs_pool_copy(pool, name + 1, strlen(name));
	for (char *letter = state; *letter; letter++)
		*letter = (char)tolower(*letter);
	return cqs_pool_text(pool, state);
}

struct cqs_texts cqs_sysfs_devices(struct cqs_pool *pool)
{
	return list_folder(pool, CLASS);
}

void cqs_sysfs_read_ports(struct cqs_pool *pool, const char *device, struct cqs_ports *ports)
{
	const char *all = cqs_pool_format(pool, CLASS "/%s/ports", device);
	struct cqs_texts numbers = list_folder(pool, all);

	cqs_list_for_each(number, &numbers) {
		const char *folder = cqs_pool_format(pool, "%s/%s", all, *number);
		struct cqs_port *port = cqs_list_add(pool, ports);

		*port = (struct cqs_port){ device, strtoull(*number, NULL, 10) };
		port->state = read_state(pool, folder);
		read_netdev(pool, folder, port);
		read_counters(pool, folder, port);
		port->time_ns = cqs_known(cqs_wall_ns());
	}
}
