// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output/chain_tree.h"
#include "output/chains.h"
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

/* {KEY: {VALUE: true}}: a chain must have one of the values of each key. */
static json_t *filters;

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

static void add_filter(const char *key, char *list)
{
	json_t *values = json_incref(json_object_get(filters, key)) ?: json_object();

	for (char *value; (value = strsep(&list, ","));) {
		if (!*value)
			cqs_die_usage("--%s has an empty name\ngive NAME, or NAME,NAME", key);
		if (!strcmp(key, "source") && !cqs_chain_source(value).name)
			cqs_die_usage("--source cannot be '%s'\ngive post, error, cpu or offwake",
				      value);
		json_object_set_new_nocheck(values, value, json_true());
	}
	filters = filters ?: json_object();
	json_object_set_new(filters, key, values);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key == FORMAT)
		parse_format(text);
	else if (key == MIN_SHARE)
		parse_share(text);
	else if (key == OWNER)
		add_filter("owner", text);
	else if (key == DEVICE)
		add_filter("device", text);
	else if (key == SOURCE)
		add_filter("source", text);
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
			{ "owner", OWNER, "MODULE,...", 0, "Only the posts of these owners" },
			{ "device", DEVICE, "DEVICE,...", 0, "Only the posts on these devices" },
			{ "source", SOURCE, "SOURCE,...", 0,
			  "Only post, error, cpu or offwake chains" },
			{},
		},
	.parser = parse,
	.children = (const struct argp_child[]){ { &cqs_chains_format_argp }, {} },
};

static bool is_wanted(const json_t *chain)
{
	const char *key;
	json_t *values;

	json_object_foreach(filters, key, values) {
		if (!json_object_get(values, cqs_string(chain, key)))
			return false;
	}
	return true;
}

static void filter(json_t *model)
{
	json_t *all = json_object_get(model, "chains"), *wanted = json_array(), *chain;

	cqs_for_each(chain, all) {
		if (is_wanted(chain))
			json_array_append(wanted, chain);
	}
	if (json_array_size(all) && !json_array_size(wanted))
		cqs_warn("none of the %zu chains passes the filters", json_array_size(all));
	json_object_set_new(model, "chains", wanted);
}

/* Beside what a program reads, the loss goes to stderr. */
static void tell_dropped(const json_t *model)
{
	const char *advice = cqs_string(model, "dropped_advice");
	u64 dropped = cqs_number(model, "dropped");
	char *text = cqs_format("%llu dropped, for lack of room: %s", dropped,
				*advice ? advice : "raise the module parameter chain_capacity");

	if (dropped && format == TEXT)
		printf("\n%s\n", text);
	else if (dropped && format != JSON)
		cqs_warn("%s", text);
	free(text);
}

void cqs_chains_show(json_t *model, bool as_json)
{
	if (format == NOT_GIVEN)
		format = as_json ? JSON : TEXT;
	if (as_json && format != JSON)
		cqs_die_usage("--json does not go with --format %s", formats[format]);

	filter(model);
	if (format == JSON)
		cqs_json_print(model);
	else if (format == FOLDED)
		cqs_stacks_print_folded(json_object_get(model, "chains"));
	else if (format == PPROF)
		cqs_pprof_print(model);
	else
		cqs_chain_tree_print(json_object_get(model, "chains"), min_share);
	tell_dropped(model);
	json_decref(model);
}
