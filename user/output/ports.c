// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "output/ports.h"
#include "output/table.h"
#include "util/units.h"

/* Samples are a second apart, so fractions would mislead. */
#define DATE_LEN ((int)strlen("2026-12-26T04:25:00"))
#define CLOCK_AT strlen("2026-12-26T")
#define CLOCK_LEN ((int)strlen("04:25:00"))

const char *cqs_moved_counter_text(struct cqs_pool *pool, const struct cqs_moved_counter *moved)
{
	struct cqs_text from = cqs_date_show(moved->move.time_ns);
	struct cqs_text to = cqs_date_show(moved->move.last_time_ns);
	size_t skip = strncmp(from.text, to.text, CLOCK_AT) ? 0 : CLOCK_AT;
	int len = skip ? CLOCK_LEN : DATE_LEN;

	return cqs_pool_format(pool, "%s port %llu: %s rose by %llu between %.*s and %.*s",
			       moved->device, moved->port, moved->name, moved->move.count, len,
			       from.text + skip, len, to.text + skip);
}

static void print_links(const struct cqs_ports *ports)
{
	struct cqs_table table;

	cqs_table_begin(&table,
			(const char *[]){ "DEVICE", ">PORT", "STATE", ">MTU", "NETDEV", NULL });
	cqs_list_for_each(port, ports) {
		cqs_table_cell(&table, "%s", port->device);
		cqs_table_cell(&table, "%llu", port->number);
		cqs_table_cell(&table, "%s%s", port->state,
			       port->watched ? "" : " when last watched");
		cqs_table_cell(&table, "%s",
			       port->mtu.is_known ? cqs_count_text(port->mtu.value) : "-");
		if (port->netdev)
			cqs_table_cell(&table, "%s (MTU %llu)", port->netdev,
				       port->netdev_mtu.value);
		else
			cqs_table_cell(&table, "-");
	}
	cqs_table_end(&table);
}

static void print_moved(const struct cqs_moved_counters *counters)
{
	struct cqs_table table;

	puts("\nPort counters that moved. They count all who use the port.");
	cqs_table_begin(&table, (const char *[]){ "DEVICE", ">PORT", "COUNTER", ">ROSE BY", "FROM",
						  "UNTIL", NULL });
	cqs_list_for_each(moved, counters) {
		cqs_table_cell(&table, "%s", moved->device);
		cqs_table_cell(&table, "%llu", moved->port);
		cqs_table_cell(&table, "%s", moved->name);
		cqs_table_cell(&table, "%llu", moved->move.count);
		cqs_table_cell(&table, "%.*sZ", DATE_LEN, cqs_date_text(moved->move.time_ns));
		cqs_table_cell(&table, "%.*sZ", DATE_LEN, cqs_date_text(moved->move.last_time_ns));
	}
	cqs_table_end(&table);
}

void cqs_ports_print(const struct cqs_ports *ports)
{
	struct cqs_moved_counters moved;
	struct cqs_pool *pool;

	if (!ports->nr)
		return;
	putchar('\n');
	print_links(ports);
	pool = cqs_pool_new();
	moved = cqs_ports_moved(pool, ports, NULL, 0, UINT64_MAX);
	if (moved.nr)
		print_moved(&moved);
	cqs_pool_free(pool);
}
