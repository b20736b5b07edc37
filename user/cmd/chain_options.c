// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/chain_options.h"
#include "cmd/command.h"
#include "cmd/filter.h"
#include "output/chain_tree.h"
#include "output/stacks.h"
#include "pprof/pprof.h"

enum {
	FORMAT = 0x200,
	MIN_SHARE,
	OWNER,
	DEVICE,
	SOURCE
};

static enum {
	TEXT,
	FOLDED,
	PPROF,
	JSON,
	NOT_GIVEN
} format = NOT_GIVEN;
static const char *const formats[] = { "text", "folded", "pprof", "json" };
static double min_share = CQS_DEFAULT_SHARE;

static struct cqs_filter owners, devices, sources;

static void parse_format(const char *text)
{
	for (format = TEXT; format < NOT_GIVEN && strcasecmp(text, formats[format]) != 0;)
		format++;
	if (format == NOT_GIVEN)
		cqs_die_usage("--format cannot be '%s'\ngive text, folded, pprof or json", text);
	if (format == PPROF && isatty(STDOUT_FILENO))
		cqs_die_usage("pprof's format is binary\nsend it to a file: >chains.pb.gz");
}

static void parse_share(const char *text)
{
	char *end;

	min_share = strtod(text, &end);
	if (end == text || strcmp(end, *end ? "%" : "") != 0 ||
	    !(min_share >= 0 && min_share <= 100))
		cqs_die_usage("--min-share cannot be '%s'\ngive a percentage, such as 0 or 0.5",
			      text);
}

static void add_sources(char *list)
{
	cqs_filter_add(&sources, "source", list);
	cqs_list_for_each(name, &sources) {
		if (!cqs_chain_source(*name).name)
			cqs_die_usage("--source cannot be '%s'\ngive post, error, cpu or offwake",
				      *name);
	}
}

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key == FORMAT)
		parse_format(text);
	else if (key == MIN_SHARE)
		parse_share(text);
	else if (key == OWNER)
		cqs_filter_add(&owners, "owner", text);
	else if (key == DEVICE)
		cqs_filter_add(&devices, "device", text);
	else if (key == SOURCE)
		add_sources(text);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

const struct argp cqs_chains_format_argp = {
	.options =
		(const struct argp_option[]){
			{ "format", FORMAT, "FORMAT", 0,
			  "text (a tree; the default), folded (for flame graphs), pprof or json" },
			{ "min-share", MIN_SHARE, "PERCENT", 0,
			  "Sum up the tree's smaller branches in one line (0.5 for a profile, else 0)" },
			{},
		},
	.parser = parse,
};

const struct argp cqs_chains_argp = {
	.options =
		(const struct argp_option[]){
			{ "owner", OWNER, "OWNER,...", 0, "Only the posts of these owners" },
			{ "device", DEVICE, "DEVICE,...", 0, "Only the posts on these devices" },
			{ "source", SOURCE, "SOURCE,...", 0,
			  "Only post, error, cpu or offwake chains" },
			{},
		},
	.parser = parse,
	.children = (const struct argp_child[]){ { &cqs_chains_format_argp }, {} },
};

static bool has_source(const struct cqs_chain_list *chains, const char *source)
{
	cqs_list_for_each(chain, chains) {
		if (!strcmp(chain->source, source))
			return true;
	}
	return false;
}

static void tell_way_to(const char *source, bool is_live)
{
	cqs_warn("%s\n'cqscope profile %s' takes and shows one; with --save FILE it keeps it, for "
		 "'cqscope chains FILE --source %s'",
		 is_live ? "the module keeps no profile once its command has ended" :
			   "this capture has no such profile",
		 source, source);
}

/* A profile has its own drops and period, so it is never shown together with other chains. */
static struct cqs_chains *choose_part(struct cqs_recording *recording)
{
	struct cqs_profile *profile = recording->profile;

	cqs_list_for_each(source, &sources) {
		bool is_saved = profile && !strcmp(*source, profile->source);

		if (is_saved && sources.nr > 1)
			cqs_die_usage(
				"a profile cannot be shown with other chains\ngive --source %s alone",
				*source);
		if (is_saved)
			return &profile->chains;
		if (cqs_chain_source(*source).is_profile &&
		    !has_source(&recording->chains.chains, *source))
			tell_way_to(*source, recording->is_live);
	}
	if (profile && !sources.nr && !recording->chains.chains.nr)
		return &profile->chains;
	if (profile && !sources.nr)
		cqs_warn("this capture also has a profile: give --source %s", profile->source);
	return &recording->chains;
}

struct cqs_chains *cqs_chains_choose(struct cqs_recording *recording)
{
	struct cqs_chains *part = choose_part(recording);
	struct cqs_chain_list *chains = &part->chains;
	size_t all = chains->nr;

	cqs_list_keep(chain, chains,
		      cqs_filter_passes(&owners, chain->owner) &&
			      cqs_filter_passes(&devices, chain->device) &&
			      cqs_filter_passes(&sources, chain->source));
	if (all && !chains->nr)
		cqs_warn("none of the %zu chains passes the filters", all);
	return part;
}

/* Beside what a program reads, the loss goes to stderr. */
static void tell_loss(u64 count, const char *what, const char *advice)
{
	if (count && format == TEXT)
		printf("\n%llu %s: %s\n", count, what, advice);
	else if (count && format != JSON)
		cqs_warn("%llu %s: %s", count, what, advice);
}

void cqs_chains_show(const struct cqs_chains *chains, const struct cqs_type *type,
		     const void *document)
{
	if (format == NOT_GIVEN)
		format = cqs_wants_json ? JSON : TEXT;
	if (cqs_wants_json && format != JSON)
		cqs_die_usage("--json does not go with --format %s", formats[format]);

	if (format == JSON)
		cqs_print_json(type, document);
	else if (format == FOLDED)
		cqs_stacks_print_folded(&chains->chains);
	else if (format == PPROF)
		cqs_pprof_print(chains);
	else
		cqs_chain_tree_print(&chains->chains, min_share);
	tell_loss(chains->dropped, "dropped, for lack of room",
		  chains->dropped_advice ?: "raise the module parameter chain_capacity");
	tell_loss(chains->forgotten.value, "forgotten",
		  "chains of code or devices that are long gone");
}
