// SPDX-License-Identifier: GPL-2.0
/* The tree grows from the innermost frames, and is indented only where chains part. */
#include <langinfo.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "model/tree.h"
#include "output/chain_tree.h"
#include "output/frames.h"
#include "output/stacks.h"
#include "util/units.h"

#define PROFILE_SHARE 0.5
#define MIN_WIDTH 50
#define SHARE_WIDTH 6
#define STEP_WIDTH 2
#define CUT ".."

static const struct art {
	const char *branch, *last_branch, *trunk;
} unicode = { "\u251c ", "\u2514 ", "\u2502 " }, ascii = { "+ ", "` ", "| " };

struct view {
	const struct art *art;
	enum cqs_unit unit;
	int width, weight_width;
	u64 total;
	double min_share;
};

/* A branch that the line is on, or within. */
struct level {
	const struct level *outer;
	int depth; /* 0 for an origin, which gets no line art */
	bool is_last;
};

/* What goes to a file or a pipe is not cut, unless COLUMNS asks for it. */
static int terminal_width(void)
{
	struct winsize size = {};
	long columns = strtol(getenv("COLUMNS") ?: "", NULL, 10);

	if (columns <= 0 && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size))
		columns = size.ws_col;
	return columns > 0 ? (int)MIN(MAX(columns, MIN_WIDTH), INT_MAX) : INT_MAX;
}

/* The first place in UTF-8 @text, from @at in @direction, where a character begins. */
static int boundary(const char *text, int at, int direction)
{
	while (at > 0 && (text[at] & 0xc0) == 0x80)
		at += direction;
	return at;
}

/* The last word is the place in the source, which is often all that tells two lines apart. */
static void print_fitted(const char *label, int room)
{
	int len = (int)strlen(label), tail;

	if (len <= room) {
		puts(label);
		return;
	}
	room -= (int)strlen(CUT);
	tail = MIN((int)strlen(strrchr(label, ' ') ?: label), room * 2 / 3);
	printf("%.*s" CUT "%s\n", boundary(label, room - tail, -1), label,
	       label + boundary(label, len - tail, 1));
}

/* Of the innermost @nr levels. */
static void print_art(const struct art *art, const struct level *level, int nr, bool begins)
{
	if (!nr)
		return;
	print_art(art, level->outer, nr - 1, false);
	if (begins)
		fputs(level->is_last ? art->last_branch : art->branch, stdout);
	else
		fputs(level->is_last ? "  " : art->trunk, stdout);
}

static double share_of(const struct view *view, u64 weight)
{
	return view->total ? 100.0 * (double)weight / (double)view->total : 0;
}

/* Only the line that begins a branch has a @weight. */
static void print_line(const struct view *view, const struct level *level, const u64 *weight,
		       const char *label)
{
	int room = view->width, nr;

	if (weight)
		room -= printf("%*s %*.1f%%  ", view->weight_width,
			       cqs_units_show(view->unit, *weight).text, SHARE_WIDTH - 1,
			       share_of(view, *weight));
	else
		room -= printf("%*s %*s  ", view->weight_width, "", SHARE_WIDTH, "");
	nr = MIN(level->depth, room / 3 / STEP_WIDTH);
	if (nr < level->depth) {
		room -= printf("%3d ", level->depth);
		nr = MAX(nr - 2, 1);
	}
	print_art(view->art, level, nr, weight);
	print_fitted(label, room - nr * STEP_WIDTH);
}

static void print_branches(const struct view *view, const json_t *node, const json_t *branches,
			   const struct level *outer);

static void print_node(const struct view *view, const json_t *node, const struct level *level,
		       bool begins)
{
	json_t *branches = cqs_tree_branches(node), *first = json_array_get(branches, 0);
	u64 weight = cqs_number(node, "weight");

	print_line(view, level, begins ? &weight : NULL, cqs_string(node, "label"));
	if (level->depth && json_array_size(branches) == 1 && cqs_number(first, "weight") == weight)
		print_node(view, first, level, false);
	else if (first)
		print_branches(view, node, branches, level);
	json_decref(branches);
}

static void print_branches(const struct view *view, const json_t *node, const json_t *branches,
			   const struct level *outer)
{
	struct level level = { outer, outer ? outer->depth + 1 : 0 };
	u64 ending = cqs_number(node, "weight"), small = 0;
	size_t nr = json_array_size(branches), nr_small = 0;
	const json_t *branch;

	cqs_for_each(branch, branches) {
		u64 weight = cqs_number(branch, "weight");

		ending -= weight;
		if (share_of(view, weight) < view->min_share) {
			small += weight;
			nr_small++;
		}
	}
	for (size_t i = 0; i < nr - nr_small; i++) {
		level.is_last = i + 1 == nr && !ending;
		print_node(view, json_array_get(branches, i), &level, true);
	}
	if (nr_small) {
		char *label = cqs_format("(%zu below --min-share %g)", nr_small, view->min_share);

		level.is_last = !ending;
		print_line(view, &level, &small, label);
		free(label);
	}
	level.is_last = true;
	if (ending)
		print_line(view, &level, &ending, "(no further caller)");
}

static void add_lines(json_t *path, const char *prefix, const json_t *holder)
{
	json_t *origin = cqs_chain_origin(holder), *lines = cqs_frames_lines(holder);
	const char *device = cqs_string(holder, "device");

	json_array_append_new(path, json_sprintf("%s%s%s%s", prefix, json_string_value(origin),
						 *device ? " on " : "", device));
	if (!*prefix || json_array_size(json_object_get(holder, "frames")))
		json_array_extend(path, lines);
	json_decref(lines);
	json_decref(origin);
}

static json_t *grow(const json_t *chains)
{
	json_t *tree = json_object();
	const json_t *chain;

	cqs_for_each(chain, chains) {
		json_t *path = json_array();

		add_lines(path, "", chain);
		if (json_is_object(json_object_get(chain, "waker")))
			add_lines(path, "-- woken by ", json_object_get(chain, "waker"));
		cqs_tree_add(tree, path, cqs_chain_weight(chain));
	}
	return tree;
}

static void print_source(const char *name, const json_t *chains, double min_share)
{
	struct cqs_chain_source source = cqs_chain_source(name);
	json_t *tree = grow(chains), *branches = cqs_tree_branches(tree);
	struct view view = {
		.art = strcmp(nl_langinfo(CODESET), "UTF-8") ? &ascii : &unicode,
		.unit = source.is_timed ? CQS_TIME : CQS_COUNT,
		.width = terminal_width(),
		.total = cqs_number(tree, "weight"),
		.min_share = min_share < 0 && source.is_profile ? PROFILE_SHARE : min_share,
	};
	struct cqs_text total = cqs_units_show(view.unit, view.total);

	view.weight_width =
		(int)MAX(strlen(total.text), strlen(source.is_timed ? "1.00 ms" : "COUNT"));
	printf("%s: %s\n", source.title, total.text);
	printf("%*s %*s  CHAIN, callers below\n", view.weight_width,
	       source.is_timed ? "TIME" : "COUNT", SHARE_WIDTH, "SHARE");
	print_branches(&view, tree, branches, NULL);
	json_decref(branches);
	json_decref(tree);
}

void cqs_chain_tree_print(const json_t *chains, double min_share)
{
	json_t *groups = cqs_chains_by_source(chains), *group;
	const char *name, *gap = "";

	json_object_foreach(groups, name, group) {
		fputs(gap, stdout);
		print_source(name, group, min_share);
		gap = "\n";
	}
	if (!*gap)
		puts("No call chains.");
	json_decref(groups);
}
