// SPDX-License-Identifier: GPL-2.0
/* Each graph is a tree in JSON, which flame.js draws. */
#include <stdlib.h>

#include "output/devices.h"
#include "model/tree.h"
#include "output/stacks.h"
#include "report/html.h"
#include "util/json_writer.h"
#include "util/units.h"

static void put_tree(struct cqs_json_writer *json, const struct cqs_tree *tree)
{
	cqs_json_open(json, tree->label, '{');
	if (tree->branches.nr) {
		cqs_json_open(json, "children", '{');
		cqs_list_for_each(branch, &tree->branches)
			put_tree(json, *branch);
		cqs_json_close(json, '}');
	}
	cqs_json_put_number(json, "weight", tree->weight);
	cqs_json_close(json, '}');
}

static void write_flame(FILE *page, struct cqs_pool *pool, const struct cqs_chain_list *chains)
{
	struct cqs_chain_source source = cqs_chain_source(chains->at->source);
	struct cqs_tree *tree = cqs_pool_alloc(pool, sizeof(*tree));
	size_t len;
	char *text;
	struct cqs_json_writer json = { cqs_must(open_memstream(&text, &len)) };

	cqs_list_for_each(chain, chains)
		cqs_tree_add(pool, tree, cqs_chain_labels(pool, chain), cqs_chain_weight(chain));
	cqs_tree_sort(tree, false);
	put_tree(&json, tree);
	fclose(json.out);
	text[len - 1] = '\0';
	cqs_html(
		page,
		"<div class=flame data-unit=\"%s\" data-tree=\"%s\">\n"
		"<div class=bar><h3>%s</h3><output></output>"
		"<input type=search placeholder=Search aria-label=Search>"
		"<button class=next disabled>Next match</button>"
		"<button class=reset disabled>Reset zoom</button></div>\n"
		"<div class=graph></div><p class=\"note status\">Callers are below. Click or Enter "
		"zooms, arrows move, Escape resets. Inlined functions are blue-green, with the line "
		"and column of their call.</p></div>\n",
		source.is_timed ? "ns" : source.counted, text, source.title);
	free(text);
}

static void write_flames(FILE *page, const struct cqs_chains *chains)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_chain_groups groups = cqs_chains_by_source(pool, &chains->chains);

	cqs_list_for_each(group, &groups)
		write_flame(page, pool, group);
	if (groups.nr)
		cqs_html(page, "<noscript><p>The flame graph needs JavaScript.</p></noscript>\n");
	else
		cqs_html(page, "<p>No call chains.</p>\n");
	cqs_pool_free(pool);
}

static void write_profile(FILE *page, const struct cqs_profile *profile)
{
	const struct cqs_chains *chains = &profile->chains;

	cqs_html(page, "<div id=profile><p>The %s profile ran for %s", profile->source,
		 cqs_time_text(chains->duration_ns.value));
	if (profile->only_pid.is_known)
		cqs_html(page, ", only for process or thread %llu", profile->only_pid.value);
	if (profile->only_comm)
		cqs_html(page, ", only for tasks named %s", profile->only_comm);
	if (profile->user_samples.is_known)
		cqs_html(page,
			 ". Not in the graph are %llu samples of user space and %llu of idle CPUs",
			 profile->user_samples.value, profile->idle_samples.value);
	cqs_html(page, ".</p>\n");
	write_flames(page, chains);
	cqs_html_loss(page, chains->dropped,
		      cqs_chain_source(profile->source).is_timed ?
			      "waits were dropped: raise the profile's --capacity." :
			      "samples were dropped: raise the profile's --capacity.");
	cqs_html_loss(page, profile->missed_cpus.value, "CPUs were not sampled.");
	cqs_html(page, "</div>\n");
}

void cqs_report_flames(FILE *page, const struct cqs_recording *recording)
{
	if (recording->chains.chains.nr || !recording->profile)
		write_flames(page, &recording->chains);
	cqs_html_loss(
		page, recording->chains.dropped,
		cqs_pool_format(recording->pool, "chains were dropped: %s.",
				cqs_room_advice(&recording->stat.status, "chain_capacity").text));
	cqs_html_loss(page, recording->chains.forgotten.value,
		      "chains of code or devices that are long gone were forgotten.");
	if (recording->profile)
		write_profile(page, recording->profile);
}
