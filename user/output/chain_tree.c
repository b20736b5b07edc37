// SPDX-License-Identifier: GPL-2.0
/* The tree grows from the innermost frames, and is indented only where chains part. */
#include <langinfo.h>
#include <limits.h>
#include <stdio.h>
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

static void print_branches(const struct view *view, const struct cqs_tree *node,
			   const struct level *outer);

static void print_node(const struct view *view, const struct cqs_tree *node,
		       const struct level *level, bool begins)
{
	print_line(view, level, begins ? &node->weight : NULL, node->label);
	if (level->depth && node->branches.nr == 1 && node->branches.at[0]->weight == node->weight)
		print_node(view, node->branches.at[0], level, false);
	else if (node->branches.nr)
		print_branches(view, node, level);
}

static void print_branches(const struct view *view, const struct cqs_tree *node,
			   const struct level *outer)
{
	struct level level = { outer, outer ? outer->depth + 1 : 0 };
	size_t nr = node->branches.nr, nr_small = 0;
	u64 ending = node->weight, small = 0;

	cqs_list_for_each(branch, &node->branches) {
		u64 weight = (*branch)->weight;

		ending -= weight;
		if (share_of(view, weight) < view->min_share) {
			small += weight;
			nr_small++;
		}
	}
	for (size_t i = 0; i < nr - nr_small; i++) {
		level.is_last = i + 1 == nr && !ending;
		print_node(view, node->branches.at[i], &level, true);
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

static void add_lines(struct cqs_pool *pool, struct cqs_labels *path, const struct cqs_stack *stack)
{
	char *line;

	for (size_t at = 0; (line = cqs_frames_line(stack, at)); at++) {
		*cqs_list_add(pool, path) = cqs_pool_text(pool, line);
		free(line);
	}
}

static struct cqs_labels path_of(struct cqs_pool *pool, const struct cqs_chain *chain)
{
	const char *device = chain->device ?: "";
	struct cqs_labels path = {};

	*cqs_list_add(pool, &path) = cqs_pool_format(pool, "%s%s%s", cqs_chain_origin(pool, chain),
						     *device ? " on " : "", device);
	add_lines(pool, &path, &chain->stack);
	if (!chain->waker)
		return path;
	*cqs_list_add(pool, &path) =
		cqs_pool_format(pool, "-- woken by %s", cqs_waker_origin(chain->waker));
	if (cqs_stack_depth(&chain->waker->stack))
		add_lines(pool, &path, &chain->waker->stack);
	return path;
}

static struct cqs_tree *grow(struct cqs_pool *pool, const struct cqs_chain_list *chains)
{
	struct cqs_tree *tree = cqs_pool_alloc(pool, sizeof(*tree));

	cqs_list_for_each(chain, chains)
		cqs_tree_add(pool, tree, path_of(pool, chain), cqs_chain_weight(chain));
	cqs_tree_sort(tree, true);
	return tree;
}

static void print_source(struct cqs_pool *pool, const struct cqs_chain_list *chains,
			 double min_share)
{
	struct cqs_chain_source source = cqs_chain_source(chains->at->source);
	const struct cqs_tree *tree = grow(pool, chains);
	struct view view = {
		.art = strcmp(nl_langinfo(CODESET), "UTF-8") ? &ascii : &unicode,
		.unit = source.is_timed ? CQS_TIME : CQS_COUNT,
		.width = terminal_width(),
		.total = tree->weight,
		.min_share = min_share < 0 && source.is_profile ? PROFILE_SHARE : min_share,
	};
	struct cqs_text total = cqs_units_show(view.unit, view.total);

	view.weight_width =
		(int)MAX(strlen(total.text), strlen(source.is_timed ? "1.00 ms" : "COUNT"));
	printf("%s: %s\n", source.title, total.text);
	printf("%*s %*s  CHAIN, callers below\n", view.weight_width,
	       source.is_timed ? "TIME" : "COUNT", SHARE_WIDTH, "SHARE");
	print_branches(&view, tree, NULL);
}

void cqs_chain_tree_print(const struct cqs_chain_list *chains, double min_share)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_chain_groups groups = cqs_chains_by_source(pool, chains);

	cqs_list_for_each(group, &groups) {
		if (group != groups.at)
			putchar('\n');
		print_source(pool, group, min_share);
	}
	if (!groups.nr)
		puts("No call chains.");
	cqs_pool_free(pool);
}
