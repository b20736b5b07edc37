// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "live/live.h"
#include "live/programs.h"
#include "model/context.h"
#include "model/repeats.h"
#include "output/frames.h"
#include "output/incidents.h"
#include "output/qps.h"
#include "symbols/symbols.h"
#include "top/pages.h"
#include "top/terminal.h"

#define INDENT 4

/* The other commands' printers write to stdout, so for a while that is the page. */
struct page {
	FILE *real_stdout;
	char *text;
	size_t len;
};

static void begin(struct page *page)
{
	page->real_stdout = stdout;
	stdout = cqs_must(open_memstream(&page->text, &page->len));
}

/* The messages say, for one, how to get source lines. */
static char *end(struct page *page)
{
	cqs_symbols_advise();
	fputs(cqs_terminal_messages(), stdout);
	fclose(stdout);
	stdout = page->real_stdout;
	return page->text;
}

static void name_frames(struct cqs_recording *recording, const struct cqs_type *type, void *object)
{
	cqs_live_frames(recording, type, object);
	cqs_symbols_expand(recording, type, object);
}

/* Chains are counted for each owner on each device, not for each QP. */
static void print_chains(const struct cqs_queue_id *row)
{
	struct cqs_queue_id account = { row->device, row->owner };
	struct cqs_recording *recording = cqs_live_new_with_programs();
	struct cqs_chain_list *chains = &recording->chains.chains;
	u64 sum = 0;

	cqs_live_chains(recording);
	cqs_list_keep(
		chain, chains,
		chain->owner && (!row->pid.is_known || chain->pid.value == row->pid.value) &&
			cqs_queue_belongs(&(struct cqs_queue_id){ chain->device, chain->owner },
					  &account));
	name_frames(recording, &cqs_chains_type, &recording->chains);
	cqs_list_for_each(chain, chains)
		sum += chain->count;
	printf("Call chains of %s%s%s: %llu calls\n", row->owner,
	       row->device ? ", for all its QPs on " : "", row->device ?: "", sum);
	cqs_list_for_each(chain, chains) {
		printf("  %.1f%%, %llu calls on %s\n", 100 * (double)chain->count / (double)sum,
		       chain->count, chain->device);
		cqs_frames_print(INDENT, &chain->stack);
	}
	cqs_recording_free(recording);
}

static void print_requests(struct cqs_recording *recording, const struct cqs_queue_id *row)
{
	size_t nr = 0;

	cqs_list_for_each(each, &recording->pending.pending) {
		if (each->group.idle || !cqs_queue_belongs(&each->queue, row))
			continue;
		if (!nr++)
			puts("\nPending now, oldest first");
		printf("  %llu %s on %s QP %llu, for up to %s\n", each->group.count,
		       each->group.opcode, each->queue.device, each->queue.qpn.value,
		       cqs_time_text(each->group.age_ns));
		name_frames(recording, &cqs_outstanding_type, each);
		cqs_frames_print(INDENT, &each->group.poster.stack);
	}
	if (!nr)
		puts("\nPending now: nothing");
}

char *cqs_page_chains(const struct cqs_top_sample *sample, const struct cqs_row *row)
{
	struct page page;

	begin(&page);
	print_chains(&row->queue->id);
	print_requests(sample->recording, &row->queue->id);
	return end(&page);
}

char *cqs_page_incidents(const struct cqs_top_sample *sample)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_recording grouped;
	struct cqs_incident_list *firsts = &grouped.incidents.incidents;
	struct page page;

	cqs_live_context(sample->recording);
	grouped = *sample->recording;
	*firsts = cqs_repeats_group(pool, firsts);
	name_frames(sample->logs.incidents, &cqs_incidents_type, &grouped.incidents);
	begin(&page);
	for (size_t i = firsts->nr; i--;) {
		cqs_incident_add_context(&grouped, &firsts->at[i]);
		cqs_incident_print(&firsts->at[i]);
	}
	if (!firsts->nr)
		puts(cqs_incidents_none_text(&grouped));
	cqs_incidents_print_ending(&grouped);
	cqs_pool_free(pool);
	return end(&page);
}

char *cqs_page_qps(const struct cqs_top_sample *sample)
{
	struct page page;

	begin(&page);
	cqs_qps_print(&sample->recording->stat);
	return end(&page);
}
