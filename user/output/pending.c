// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "output/frames.h"
#include "output/pending.h"
#include "output/table.h"
#include "util/units.h"

struct posters {
	struct cqs_caller *at;
	size_t nr;
};

/* The index of the first of @posters that has the chain of @poster, which is added if none has. */
static size_t poster_number(struct cqs_pool *pool, struct posters *posters,
			    const struct cqs_caller *poster)
{
	cqs_list_for_each(known, posters) {
		if (known->chain == poster->chain)
			return known - posters->at;
	}
	*cqs_list_add(pool, posters) = *poster;
	return posters->nr - 1;
}

static void print_due(const struct cqs_pending *pending)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct posters posters = {};
	struct cqs_table table;

	cqs_table_begin(&table, (const char *[]){ "DEVICE", ">QP", "OWNER", "OPCODE", "SIGNALLED",
						  ">COUNT", ">AGE", "POSTER", NULL });
	cqs_list_for_each(each, &pending->pending) {
		if (each->group.idle)
			continue;
		cqs_table_cell(&table, "%s", each->queue.device);
		cqs_table_cell(&table, "%llu", each->queue.qpn.value);
		cqs_table_cell(&table, "%s", each->queue.owner);
		cqs_table_cell(&table, "%s", each->group.opcode);
		cqs_table_cell(&table, "%s", each->group.signalled ? "yes" : "no");
		cqs_table_cell(&table, "%llu", each->group.count);
		cqs_table_cell(&table, "%s", cqs_time_text(each->group.age_ns));
		cqs_table_cell(&table, "[%zu]",
			       poster_number(pool, &posters, &each->group.poster) + 1);
	}
	cqs_table_end(&table);
	if (!posters.nr)
		puts("No request is waiting for its completion.");
	for (size_t i = 0; i < posters.nr; i++) {
		printf("\n[%zu] posted by\n", i + 1);
		cqs_frames_print(4, &posters.at[i].stack);
	}
	cqs_pool_free(pool);
}

static void print_idle(const struct cqs_pending *pending)
{
	u64 receives = 0, sends = 0;

	cqs_list_for_each(each, &pending->pending) {
		if (!each->group.idle)
			continue;
		if (!strcmp(each->group.opcode, "recv"))
			receives += each->group.count;
		else
			sends += each->group.count;
	}
	if (receives || sends)
		printf("\nIdle, which is normal: %llu posted receives, and %llu unsignalled requests that\nonly wait for a later completion.\n",
		       receives, sends);
}

static void print_starved(const struct cqs_starved_queue *starved)
{
	bool is_inferred = cqs_starvation_is_inferred(starved);
	char *text = cqs_format(
		"%s on %s QP %llu has no receives left%s", starved->queue.owner,
		starved->queue.device, starved->queue.qpn.value,
		is_inferred ?
			", it seems: its peer's send is stuck, and its device keeps answering \"receiver not ready\"." :
			": what its peer sends will wait, or fail.");

	putchar('\n');
	cqs_paragraph(0, text);
	free(text);
}

void cqs_pending_print(const struct cqs_pending *pending)
{
	print_due(pending);
	cqs_list_for_each(starved, &pending->no_receives)
		print_starved(starved);
	print_idle(pending);
}
