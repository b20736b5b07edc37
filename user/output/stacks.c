// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output/frames.h"
#include "output/stacks.h"

#define NSEC_PER_USEC 1000

static const char *task_name(const char *comm)
{
	return comm && *comm ? comm : "[unknown]";
}

const char *cqs_chain_origin(struct cqs_pool *pool, const struct cqs_chain *chain)
{
	if (chain->owner && *chain->owner)
		return chain->owner;
	if (chain->branch && *chain->branch)
		return cqs_pool_format(pool, "%s.%s", chain->side ?: "", chain->branch);
	return task_name(chain->comm);
}

const char *cqs_waker_origin(const struct cqs_waker *waker)
{
	return task_name(waker->comm);
}

/* Where it was called keeps apart the inlined copies of a function. "_[i]" is flamegraph.pl's. */
static const char *name_of(struct cqs_pool *pool, const struct cqs_stack *stack, size_t at)
{
	const struct cqs_frame *frame = cqs_stack_frame(stack, at);
	const struct cqs_frame *caller = cqs_stack_frame(stack, at + 1);
	struct cqs_position call = {};

	if (!frame)
		return "[truncated]";
	if (!frame->inlined)
		return frame->function;
	if (caller)
		call = cqs_frame_position(caller);
	return cqs_pool_format(pool, "%s%s%s_[i]", frame->function, *call.text ? "@" : "",
			       call.text);
}

static size_t nr_names(const struct cqs_stack *stack)
{
	return cqs_stack_depth(stack) + stack->truncated;
}

struct cqs_labels cqs_chain_labels(struct cqs_pool *pool, const struct cqs_chain *chain)
{
	struct cqs_labels labels = {};

	*cqs_list_add(pool, &labels) = cqs_chain_origin(pool, chain);
	for (size_t at = nr_names(&chain->stack); at--;)
		*cqs_list_add(pool, &labels) = name_of(pool, &chain->stack, at);
	if (!chain->waker)
		return labels;
	*cqs_list_add(pool, &labels) = "--";
	for (size_t at = 0; at < nr_names(&chain->waker->stack); at++)
		*cqs_list_add(pool, &labels) = name_of(pool, &chain->waker->stack, at);
	*cqs_list_add(pool, &labels) = cqs_waker_origin(chain->waker);
	return labels;
}

static char *fold(struct cqs_pool *pool, const struct cqs_chain *chain)
{
	struct cqs_labels labels = cqs_chain_labels(pool, chain);
	size_t len;
	char *line;
	FILE *out = cqs_must(open_memstream(&line, &len));

	for (size_t at = 0; at < labels.nr; at++) {
		if (at)
			fputc(';', out);
		for (const char *letter = labels.at[at]; *letter; letter++) {
			if (*letter == ';')
				fputs("\\x3b", out);
			else
				fputc(*letter, out);
		}
	}
	fclose(out);
	return line;
}

/* Chains that differ only in offsets or devices make one line. */
static void print_folded(struct cqs_pool *pool, const struct cqs_chain_list *chains)
{
	u64 unit = cqs_chain_source(chains->at->source).is_timed ? NSEC_PER_USEC : 1;
	struct cqs_tree *lines = cqs_pool_alloc(pool, sizeof(*lines));

	cqs_list_for_each(chain, chains) {
		char *line = fold(pool, chain);

		cqs_tree_branch(pool, lines, line)->weight += cqs_chain_weight(chain);
		free(line);
	}
	cqs_list_for_each(line, &lines->branches)
		printf("%s %llu\n", (*line)->label, ((*line)->weight + unit / 2) / unit);
}

void cqs_stacks_print_folded(const struct cqs_chain_list *chains)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_chain_groups groups = cqs_chains_by_source(pool, chains);

	cqs_list_for_each(group, &groups)
		print_folded(pool, group);
	cqs_pool_free(pool);
}
