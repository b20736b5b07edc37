// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdio.h>
#include <string.h>

#include "symbols/locate.h"
#include "symbols/programs.h"
#include "symbols/symbols.h"
#include "util/grow.h"

#define MAX_MODULES_NAMED 4

/* One build of one module. */
struct build {
	char *module, *build_id;
	struct cqs_binary *binary; /* NULL: there is no debug file */
	const char *release;
	char *obstacle;
};

/* An address that a frame may stand for. */
struct place {
	const struct cqs_binary *binary;
	const struct cqs_binary_symbol *symbol;
	Dwarf_Addr pc;
	const struct cqs_frames *frames; /* NULL: nothing is known */
};

/* A frame as the kernel names it. Static functions can share a name, so it has several places. */
struct site {
	u64 offset, size;
	const char *function, *module, *build_id;
	struct place *places;
	size_t nr_places;
};

/* What else a chain tells about one of its frames. */
struct clues {
	const struct place *caller; /* NULL if not known */
	bool is_call; /* and not an instruction that was interrupted */
};

static struct build *builds;
static size_t nr_builds;
static void *sites;
static bool is_disabled, has_advised;

/* Like the sites, their frames are kept for good, and all recordings share them. */
static struct cqs_pool *pool;

static const struct cqs_binary *binary_of(const struct site *site, const char *release)
{
	struct build *build;

	for (size_t i = 0; i < nr_builds; i++) {
		if (!strcmp(builds[i].build_id, site->build_id) &&
		    !strcmp(builds[i].module, site->module))
			return builds[i].binary;
	}
	builds = cqs_grow(builds, nr_builds, sizeof(*builds));
	build = &builds[nr_builds++];
	build->module = cqs_format("%s", site->module);
	build->build_id = cqs_format("%s", site->build_id);
	build->release = cqs_pool_text(pool, release);
	build->binary = cqs_locate(release, site->module, site->build_id, &build->obstacle);
	return build->binary;
}

/* Each frame that DWARF gives is completed from the kernel's. */
static const struct cqs_frames *describe(const struct place *place, const struct site *site,
					 const struct cqs_frame *frame)
{
	struct cqs_scope_list scopes = cqs_scopes_describe(place->binary->scopes, place->pc, pool);
	struct cqs_frames frames = {};

	cqs_list_for_each(scope, &scopes) {
		scope->function = scope->function ?: site->function;
		scope->module = site->module;
		scope->build_id = site->build_id;
		scope->offset = frame->offset;
		scope->size = frame->size;
		/* The offset counts from the symbol, which may be a piece such as "read.cold". */
		if (!scope->inlined && strcmp(scope->function, site->function) != 0)
			scope->symbol = site->function;
		*cqs_list_add(pool, &frames) = cqs_frame_share(pool, scope);
	}
	return frames.nr ? cqs_frames_share(pool, frames.at, frames.nr) : NULL;
}

/* The kernel's size is the distance to the next symbol, so it includes padding. */
static bool fits(const struct site *site, const struct cqs_binary_symbol *symbol,
		 bool has_namesakes)
{
	if (!site->offset || site->offset > (symbol->size ?: symbol->room))
		return false;
	return !has_namesakes || !site->size ||
	       (site->size >= symbol->size && site->size <= symbol->room);
}

static void find_places(struct site *site, const struct cqs_binary *binary,
			const struct cqs_frame *frame)
{
	size_t nr;
	const struct cqs_binary_symbol *symbols = cqs_binary_symbols(binary, site->function, &nr);

	for (size_t i = 0; i < nr; i++) {
		/* A return address is past its call, perhaps in the code of another line. */
		struct place place = { binary, &symbols[i], symbols[i].start + site->offset - 1 };

		if (!fits(site, &symbols[i], nr > 1))
			continue;
		place.frames = describe(&place, site, frame);
		site->places = cqs_grow(site->places, site->nr_places, sizeof(place));
		site->places[site->nr_places++] = place;
	}
}

static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	if (a->size != b->size)
		return a->size < b->size ? -1 : 1;
	return strcmp(a->function, b->function)		?:
		       strcmp(a->build_id, b->build_id) ?:
							  strcmp(a->module, b->module);
}

static const struct site *site_of(const struct cqs_frame *frame, const char *release)
{
	const struct site key = {
		.offset = frame->offset,
		.size = frame->size.value,
		.function = frame->function,
		.module = frame->module,
		.build_id = frame->build_id,
	};
	struct site **known = tfind(&key, &sites, compare_sites), *site;
	const struct cqs_binary *binary;

	if (known)
		return *known;
	site = cqs_must(malloc(sizeof(*site)));
	*site = key;
	site->function = cqs_pool_text(pool, key.function);
	site->module = cqs_pool_text(pool, key.module);
	site->build_id = cqs_pool_text(pool, key.build_id);
	cqs_must(tsearch(site, &sites, compare_sites));

	binary = binary_of(site, release);
	if (binary)
		find_places(site, binary, frame);
	return site;
}

/* Does @caller call a function of this name directly? A symbol may add ".isra.0" and the like. */
static bool calls_by_name(const struct place *caller, const char *symbol)
{
	const char *callee = cqs_scopes_callee(caller->binary->scopes, caller->pc);
	size_t len = strcspn(symbol, ".");

	return callee && strlen(callee) == len && !strncmp(callee, symbol, len);
}

/* As in C, a name means the function of the caller's own file, or else the global one. */
static const struct place *choose_by_caller(const struct site *site, const struct place *caller)
{
	const struct place *global = NULL;

	if (!caller || !calls_by_name(caller, site->function))
		return NULL;
	for (size_t i = 0; i < site->nr_places; i++) {
		const struct place *place = &site->places[i];

		if (place->binary == caller->binary &&
		    cqs_scopes_same_unit(place->binary->scopes, place->pc, caller->pc))
			return place;
		if (place->symbol->global)
			global = place;
	}
	return global;
}

/* A return address follows a call. */
static const struct place *choose_by_call(const struct site *site)
{
	const struct place *chosen = NULL;

	for (size_t i = 0; i < site->nr_places; i++) {
		const struct place *place = &site->places[i];

		/* Without DWARF of its own, it may have a call there too. */
		if (place->frames && !cqs_scopes_callee(place->binary->scopes, place->pc))
			continue;
		if (chosen)
			return NULL;
		chosen = place;
	}
	return chosen;
}

static const struct place *choose(const struct site *site, const struct clues *clues)
{
	const struct place *chosen;

	if (site->nr_places < 2)
		return site->places;
	chosen = choose_by_caller(site, clues->caller);
	return !chosen && clues->is_call ? choose_by_call(site) : chosen;
}

/* Copies of a header's function need not be told apart. */
static const struct cqs_frames *common_frames(const struct site *site)
{
	if (!site->places)
		return NULL;
	for (size_t i = 1; i < site->nr_places; i++) {
		if (site->places[0].frames != site->places[i].frames)
			return NULL;
	}
	return site->places[0].frames;
}

static bool needs_line(const struct cqs_frames *frames, size_t at)
{
	const struct cqs_frame *frame = frames->at[at];

	return (frame->path ? frame->address.is_known : !!frame->build_id) &&
	       !frame->line.is_known && !frame->inlined && !frame->gone &&
	       !(at && frames->at[at - 1]->inlined);
}

/* Outermost first, as a caller can tell which function it calls. */
static void expand_frames(void *any, void *context)
{
	const struct cqs_recording *recording = context;
	struct cqs_frames *frames = any;
	struct clues clues = { .is_call = !frames->is_sampled };
	struct cqs_frame *expanded[CQS_MAX_FRAMES];
	size_t room = ARRAY_SIZE(expanded);

	if (frames->is_expanded)
		return;
	for (size_t at = frames->nr; at--;) {
		const struct cqs_frames *found = NULL;

		if (!needs_line(frames, at)) {
			clues.caller = NULL;
		} else if (frames->at[at]->path) {
			found = cqs_program_describe(frames->at[at]);
		} else {
			const struct site *site =
				site_of(frames->at[at], recording->kernel.release);

			clues.caller = choose(site, &clues);
			found = clues.caller ? clues.caller->frames : common_frames(site);
		}
		if (!found || found->nr + at > room)
			expanded[--room] = frames->at[at];
		else
			for (size_t i = found->nr; i--;)
				expanded[--room] = found->at[i];
	}
	frames->nr = ARRAY_SIZE(expanded) - room;
	frames->at = cqs_pool_copy(recording->pool, expanded + room,
				   frames->nr * sizeof(struct cqs_frame *));
	frames->is_expanded = true;
}

static void mark_sampled(void *found, void *context)
{
	const struct cqs_chain *chain = found;

	if (chain->stack.frames && !strcmp(chain->source, "cpu"))
		chain->stack.frames->is_sampled = true;
}

void cqs_symbols_expand(struct cqs_recording *recording, const struct cqs_type *type, void *object)
{
	if (is_disabled)
		return;
	if (!pool) {
		pool = cqs_pool_new();
		atexit(cqs_symbols_advise);
	}
	cqs_fields_visit(type, object, &cqs_chain_type, mark_sampled, NULL);
	cqs_fields_visit_frames(type, object, expand_frames, recording);
}

void cqs_symbols_disable(void)
{
	is_disabled = true;
}

void cqs_symbols_never_advise(void)
{
	has_advised = true;
}

/* The files for which no lines were found. */
struct lack {
	const char *names[MAX_MODULES_NAMED], *obstacle;
	size_t nr;
};

static void add_lack(const char *name, const char *obstacle, void *context)
{
	struct lack *lack = context;

	if (lack->nr < MAX_MODULES_NAMED)
		lack->names[lack->nr] = name;
	lack->obstacle = lack->obstacle ?: obstacle;
	lack->nr++;
}

static void advise(const struct lack *lack, const char *remedy, const char *release)
{
	char *text, *printable;
	size_t len;
	FILE *out;

	if (!lack->nr)
		return;
	out = cqs_must(open_memstream(&text, &len));
	for (size_t i = 0; i < MIN(lack->nr, MAX_MODULES_NAMED); i++)
		fprintf(out, "%s%s", i ? ", " : "", lack->names[i]);
	if (lack->nr > MAX_MODULES_NAMED)
		fprintf(out, " and %zu more", lack->nr - MAX_MODULES_NAMED);
	if (lack->obstacle)
		fprintf(out, " (%s)", lack->obstacle);
	fclose(out);
	printable = cqs_printable(text);
	cqs_warn("no source lines for %s: %s%s, give --debug-dir DIR or set DEBUGINFOD_URLS",
		 printable, remedy, release);
	free(printable);
	free(text);
}

void cqs_symbols_advise(void)
{
	struct lack modules = {}, programs = {};
	const char *release = NULL;

	if (has_advised)
		return;
	for (size_t i = 0; i < nr_builds; i++) {
		if (builds[i].binary)
			continue;
		add_lack(builds[i].module, builds[i].obstacle, &modules);
		release = builds[i].release;
	}
	cqs_programs_without_lines(add_lack, &programs);
	advise(&modules, "install the debug package of Linux ", release);
	advise(&programs, "build with -g, install the debug packages", "");
	has_advised = modules.nr || programs.nr;
}
