// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "output/frames.h"
#include "output/incidents.h"
#include "output/table.h"
#include "util/units.h"

/* The index of the first of @posters that has the chain of @group, which is added if none has. */
static size_t poster_number(json_t *posters, json_t *group)
{
	const json_t *poster;

	cqs_for_each(poster, posters) {
		if (cqs_number(poster, "chain") == cqs_number(group, "chain"))
			return poster_at;
	}
	json_array_append(posters, group);
	return json_array_size(posters) - 1;
}

static void print_due(const json_t *groups)
{
	json_t *posters = json_array(), *group;
	struct cqs_table table;

	cqs_table_begin(&table, (const char *[]){ "DEVICE", ">QP", "OWNER", "OPCODE", "SIGNALLED",
						  ">COUNT", ">AGE", "POSTER", NULL });
	cqs_for_each(group, groups) {
		if (cqs_flag(group, "idle"))
			continue;
		cqs_table_cell(&table, "%s", cqs_string(group, "device"));
		cqs_table_cell(&table, "%llu", cqs_number(group, "qpn"));
		cqs_table_cell(&table, "%s", cqs_string(group, "owner"));
		cqs_table_cell(&table, "%s", cqs_string(group, "opcode"));
		cqs_table_cell(&table, "%s", cqs_flag(group, "signalled") ? "yes" : "no");
		cqs_table_cell(&table, "%llu", cqs_number(group, "count"));
		cqs_table_cell(&table, "%s", cqs_time_text(cqs_number(group, "age_ns")));
		cqs_table_cell(&table, "[%zu]", poster_number(posters, group) + 1);
	}
	cqs_table_end(&table);
	if (!json_array_size(posters))
		puts("No request is waiting for its completion.");
	cqs_for_each(group, posters) {
		printf("\n[%zu] posted by\n", group_at + 1);
		cqs_frames_print(4, group);
	}
	json_decref(posters);
}

static void print_idle(const json_t *groups)
{
	u64 receives = 0, sends = 0;
	const json_t *group;

	cqs_for_each(group, groups) {
		if (!cqs_flag(group, "idle"))
			continue;
		if (!strcmp(cqs_string(group, "opcode"), "recv"))
			receives += cqs_number(group, "count");
		else
			sends += cqs_number(group, "count");
	}
	if (receives || sends)
		printf("\nIdle, which is normal: %llu posted receives, and %llu unsignalled requests that\nonly wait for a later completion.\n",
		       receives, sends);
}

static void print_starved(const json_t *queue)
{
	bool is_inferred = !strcmp(cqs_string(queue, "evidence"), "device");
	char *text = cqs_format(
		"%s on %s QP %llu has no receives left%s", cqs_string(queue, "owner"),
		cqs_string(queue, "device"), cqs_number(queue, "qpn"),
		is_inferred ?
			", it seems: its peer's send is stuck, and its device keeps answering \"receiver not ready\"." :
			": what its peer sends will wait, or fail.");

	putchar('\n');
	cqs_paragraph(0, text);
	free(text);
}

void cqs_pending_print(const json_t *model)
{
	const json_t *queue;

	print_due(json_object_get(model, "pending"));
	cqs_for_each(queue, json_object_get(model, "no_receives"))
		print_starved(queue);
	print_idle(json_object_get(model, "pending"));
}
