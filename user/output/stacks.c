// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "output/frames.h"
#include "output/stacks.h"

#define NSEC_PER_USEC 1000

static const struct cqs_chain_source sources[] = {
	{ "post", "Calls that posted work requests", "calls" },
	{ "error", "Error branches that the iSER handlers took", "calls" },
	{ "cpu", "CPU samples", "samples", .is_profile = true },
	{ "offwake", "Time off the CPU", "sleeps", .is_profile = true, .is_timed = true },
};

struct cqs_chain_source cqs_chain_source(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		if (!strcmp(sources[i].name, name))
			return sources[i];
	}
	return (struct cqs_chain_source){ .title = name, .counted = "calls" };
}

json_t *cqs_chains_by_source(const json_t *chains)
{
	json_t *groups = json_object(), *chain;

	cqs_for_each(chain, chains) {
		const char *source = cqs_string(chain, "source");

		if (!json_object_get(groups, source))
			json_object_set_new(groups, source, json_array());
		json_array_append(json_object_get(groups, source), chain);
	}
	return groups;
}

static bool is_timed(const json_t *chain)
{
	return cqs_chain_source(cqs_string(chain, "source")).is_timed;
}

u64 cqs_chain_weight(const json_t *chain)
{
	return cqs_number(chain, is_timed(chain) ? "time_ns" : "count");
}

json_t *cqs_chain_origin(const json_t *chain)
{
	if (*cqs_string(chain, "owner"))
		return json_string(cqs_string(chain, "owner"));
	if (*cqs_string(chain, "branch"))
		return json_sprintf("%s.%s", cqs_string(chain, "side"),
				    cqs_string(chain, "branch"));
	return json_string(*cqs_string(chain, "comm") ? cqs_string(chain, "comm") : "[unknown]");
}

/* Where it was called keeps apart the inlined copies of a function. "_[i]" is flamegraph.pl's. */
static json_t *name_of(const json_t *frame, const json_t *caller)
{
	struct cqs_position call = cqs_frame_position(caller);

	if (!cqs_flag(frame, "inlined"))
		return json_string(cqs_string(frame, "function"));
	return json_sprintf("%s%s%s_[i]", cqs_string(frame, "function"), *call.text ? "@" : "",
			    call.text);
}

/* Innermost first. */
static json_t *names_of(const json_t *holder)
{
	const json_t *frames = json_object_get(holder, "frames"), *frame;
	json_t *names = json_array();

	cqs_for_each(frame, frames)
		json_array_append_new(names, name_of(frame, json_array_get(frames, frame_at + 1)));
	if (cqs_flag(holder, "truncated"))
		json_array_append_new(names, json_string("[truncated]"));
	json_array_append_new(names, cqs_chain_origin(holder));
	return names;
}

json_t *cqs_chain_stack(const json_t *chain)
{
	json_t *stack = json_array(), *names = names_of(chain);
	const json_t *waker = json_object_get(chain, "waker");

	for (size_t at = json_array_size(names); at--;)
		json_array_append(stack, json_array_get(names, at));
	json_decref(names);
	if (json_is_object(waker)) {
		names = names_of(waker);
		json_array_append_new(stack, json_string("--"));
		json_array_extend(stack, names);
		json_decref(names);
	}
	return stack;
}

static char *fold(const json_t *chain)
{
	json_t *stack = cqs_chain_stack(chain), *name;
	size_t len;
	char *line;
	FILE *out = cqs_must(open_memstream(&line, &len));

	cqs_for_each(name, stack) {
		if (name_at)
			fputc(';', out);
		for (const char *letter = json_string_value(name); *letter; letter++) {
			if (*letter == ';')
				fputs("\\x3b", out);
			else
				fputc(*letter, out);
		}
	}
	fclose(out);
	json_decref(stack);
	return line;
}

/* Chains that differ only in offsets or devices make one line. */
static void print_folded(const json_t *chains, u64 unit)
{
	json_t *lines = json_object(), *weight;
	const json_t *chain;
	const char *text;

	cqs_for_each(chain, chains) {
		char *line = fold(chain);

		cqs_set_number(lines, line, cqs_number(lines, line) + cqs_chain_weight(chain));
		free(line);
	}
	json_object_foreach(lines, text, weight)
		printf("%s %llu\n", text, ((u64)json_integer_value(weight) + unit / 2) / unit);
	json_decref(lines);
}

void cqs_stacks_print_folded(const json_t *chains)
{
	json_t *groups = cqs_chains_by_source(chains), *group;
	const char *source;

	json_object_foreach(groups, source, group)
		print_folded(group, is_timed(json_array_get(group, 0)) ? NSEC_PER_USEC : 1);
	json_decref(groups);
}
