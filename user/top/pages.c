// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/live.h"
#include "model/source.h"
#include "output/frames.h"
#include "output/incidents.h"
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
	cqs_source_advise();
	fputs(cqs_terminal_messages(), stdout);
	fclose(stdout);
	stdout = page->real_stdout;
	return page->text;
}

static json_t *requests_of(const struct cqs_sample *sample, const struct cqs_row *row)
{
	json_t *requests = json_array(), *group;

	cqs_for_each(group, json_object_get(sample->pending, "pending")) {
		if (!cqs_flag(group, "idle") && cqs_sample_belongs(group, row->stat))
			json_array_append_new(requests, json_deep_copy(group));
	}
	return requests;
}

/* Chains are counted for each owner on each device, not for each QP. */
static json_t *chains_of(const struct cqs_row *row)
{
	json_t *all = cqs_live_chains(), *chains = json_array(), *chain;

	cqs_for_each(chain, json_object_get(all, "chains")) {
		if (!strcmp(cqs_string(chain, "owner"), cqs_string(row->stat, "owner")) &&
		    (!row->is_queue ||
		     !strcmp(cqs_string(chain, "device"), cqs_string(row->stat, "device"))))
			json_array_append(chains, chain);
	}
	json_decref(all);
	return chains;
}

static void print_chains(const json_t *chains, const struct cqs_row *row)
{
	const json_t *chain;
	u64 sum = 0;

	cqs_for_each(chain, chains)
		sum += cqs_number(chain, "count");
	printf("Call chains of %s%s%s: %llu calls\n", cqs_string(row->stat, "owner"),
	       row->is_queue ? ", for all its QPs on " : "", cqs_string(row->stat, "device"), sum);
	cqs_for_each(chain, chains) {
		printf("  %.1f%%, %llu calls on %s\n",
		       100 * (double)cqs_number(chain, "count") / (double)sum,
		       cqs_number(chain, "count"), cqs_string(chain, "device"));
		cqs_frames_print(INDENT, chain);
	}
}

static void print_requests(const json_t *requests)
{
	const json_t *group;

	printf("\nPending now%s\n", json_array_size(requests) ? ", oldest first" : ": nothing");
	cqs_for_each(group, requests) {
		printf("  %llu %s on %s QP %llu, for up to %s\n", cqs_number(group, "count"),
		       cqs_string(group, "opcode"), cqs_string(group, "device"),
		       cqs_number(group, "qpn"), cqs_time_text(cqs_number(group, "age_ns")));
		cqs_frames_print(INDENT, group);
	}
}

char *cqs_page_chains(const struct cqs_sample *sample, const struct cqs_row *row)
{
	json_t *chains = chains_of(row), *requests = requests_of(sample, row);
	json_t *model = json_pack("{soso}", "chains", chains, "pending", requests);
	struct page page;

	cqs_source_name_frames(model);
	begin(&page);
	print_chains(chains, row);
	print_requests(requests);
	json_decref(model);
	return end(&page);
}

static int latest_first(const json_t *a, const json_t *b)
{
	return cqs_number(a, "id") < cqs_number(b, "id") ? 1 : -1;
}

char *cqs_page_incidents(const struct cqs_sample *sample)
{
	json_t *model = json_deep_copy(sample->incidents);
	struct page page;

	cqs_json_sort(json_object_get(model, "incidents"), latest_first);
	cqs_source_name_frames(model);
	begin(&page);
	cqs_incidents_print(model);
	json_decref(model);
	return end(&page);
}
