// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "output/history.h"
#include "output/table.h"
#include "util/units.h"

/* A date without its fraction. */
#define SECOND_LEN 19

static void add_time(struct cqs_table *table, u64 ns)
{
	cqs_table_cell(table, "%s", ns ? cqs_time_text(ns) : "-");
}

void cqs_history_print(const struct cqs_seconds *history)
{
	struct cqs_table table;

	cqs_table_begin(&table, (const char *[]){ "TIME", "OWNER", "DEVICE", ">POSTED", ">BYTES",
						  ">COMMANDS", ">ERRORS", ">MAX REQUEST",
						  ">MAX COMMAND", NULL });
	cqs_list_for_each(second, history) {
		cqs_table_cell(&table, "%.*sZ", SECOND_LEN, cqs_date_text(second->time_ns));
		cqs_table_cell(&table, "%s", second->owner);
		cqs_table_cell(&table, "%s", second->device);
		cqs_table_cell(&table, "%llu", second->requests);
		cqs_table_cell(&table, "%s", cqs_size_text(second->bytes));
		cqs_table_cell(&table, "%llu", second->commands);
		cqs_table_cell(&table, "%llu", second->errors);
		add_time(&table, second->max_latency_ns);
		add_time(&table, second->max_command_latency_ns);
	}
	cqs_table_end(&table);
	puts(history->nr ? "A second in which an owner posted and completed nothing has no row." :
			   "No second has a request.");
}
