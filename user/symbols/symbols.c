// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <string.h>

#include "symbols/locate.h"
#include "symbols/symbols.h"
#include "util/grow.h"

#define MAX_MODULES_NAMED 4

/* One build of one module. */
struct build {
	char *module, *build_id;
	struct cqs_binary *binary; /* NULL: there is no debug file */
	char *obstacle;
};

/* An address that a frame may stand for. */
struct place {
	const struct cqs_binary *binary;
	const struct cqs_binary_symbol *symbol;
	Dwarf_Addr pc;
	json_t *frames; /* NULL: nothing is known */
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
	build->binary = cqs_locate(release, site->module, site->build_id, &build->obstacle);
	return build->binary;
}

/* Each frame that DWARF gives starts as a copy of the kernel's. */
static json_t *describe(const struct place *place, const json_t *frame)
{
	json_t *scopes = cqs_scopes_describe(place->binary->scopes, place->pc), *scope;

	cqs_for_each(scope, scopes) {
		json_t *whole = json_deep_copy(frame);

		json_object_update(whole, scope);
		/* The offset counts from the symbol, which may be a piece such as "read.cold". */
		if (!cqs_flag(whole, "inlined") &&
		    strcmp(cqs_string(whole, "function"), cqs_string(frame, "function")) != 0)
			json_object_set(whole, "symbol", json_object_get(frame, "function"));
		json_array_set_new(scopes, scope_at, whole);
	}
	return scopes;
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

static void find_places(struct site *site, const struct cqs_binary *binary, const json_t *frame)
{
	size_t nr;
	const struct cqs_binary_symbol *symbols = cqs_binary_symbols(binary, site->function, &nr);

	for (size_t i = 0; i < nr; i++) {
		/* A return address is past its call, perhaps in the code of another line. */
		struct place place = { binary, &symbols[i], symbols[i].start + site->offset - 1 };

		if (!fits(site, &symbols[i], nr > 1))
			continue;
		place.frames = describe(&place, frame);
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

static const struct site *site_of(json_t *frame, const char *release)
{
	const struct site key = {
		.offset = cqs_number(frame, "offset"),
		.size = cqs_number(frame, "size"),
		.function = cqs_string(frame, "function"),
		.module = cqs_string(frame, "module"),
		.build_id = cqs_string(frame, "build_id"),
	};
	struct site **known = tfind(&key, &sites, compare_sites), *site;
	const struct cqs_binary *binary;

	if (known)
		return *known;
	site = cqs_must(malloc(sizeof(*site)));
	*site = key;
	site->function = cqs_format("%s", key.function);
	site->module = cqs_format("%s", key.module);
	site->build_id = cqs_format("%s", key.build_id);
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
static json_t *common_frames(const struct site *site)
{
	if (!site->places)
		return NULL;
	for (size_t i = 1; i < site->nr_places; i++) {
		if (!json_equal(site->places[0].frames, site->places[i].frames))
			return NULL;
	}
	return site->places[0].frames;
}

static bool needs_line(const json_t *frames, size_t at)
{
	const json_t *frame = json_array_get(frames, at);

	return json_object_get(frame, "build_id") && !json_object_get(frame, "line") &&
	       !cqs_flag(frame, "inlined") && !cqs_flag(frame, "gone") &&
	       !(at && cqs_flag(json_array_get(frames, at - 1), "inlined"));
}

/* Outermost first, as a caller can tell which function it calls. */
static void expand_chain(json_t *holder, void *release)
{
	struct clues clues = { .is_call = strcmp(cqs_string(holder, "source"), "cpu") != 0 };
	json_t *frames = json_object_get(holder, "frames");

	for (size_t at = json_array_size(frames); at--;) {
		const struct site *site;
		json_t *found, *frame;

		if (!needs_line(frames, at)) {
			clues.caller = NULL;
			continue;
		}
		site = site_of(json_array_get(frames, at), release);
		clues.caller = choose(site, &clues);
		found = clues.caller ? clues.caller->frames : common_frames(site);
		if (found)
			json_array_remove(frames, at);
		cqs_for_each(frame, found)
			json_array_insert(frames, at + frame_at, frame);
	}
}

void cqs_symbols_each_chain(json_t *model, void (*visit)(json_t *holder, void *context),
			    void *context)
{
	const char *key;
	json_t *value;

	cqs_for_each(value, model)
		cqs_symbols_each_chain(value, visit, context);
	json_object_foreach(model, key, value) {
		if (!strcmp(key, "frames"))
			visit(model, context);
		else
			cqs_symbols_each_chain(value, visit, context);
	}
}

void cqs_symbols_expand(json_t *model, const char *release)
{
	cqs_symbols_each_chain(model, expand_chain, (void *)release);
}

char *cqs_symbols_advice(const char *release)
{
	const char *obstacle = NULL;
	size_t nr = 0, len;
	char *text;
	FILE *out = cqs_must(open_memstream(&text, &len));

	for (size_t i = 0; i < nr_builds; i++) {
		if (builds[i].binary)
			continue;
		if (nr < MAX_MODULES_NAMED)
			fprintf(out, "%s%s", nr ? ", " : "no source lines for ", builds[i].module);
		obstacle = obstacle ?: builds[i].obstacle;
		nr++;
	}
	if (nr > MAX_MODULES_NAMED)
		fprintf(out, " and %zu more", nr - MAX_MODULES_NAMED);
	if (obstacle)
		fprintf(out, " (%s)", obstacle);
	fprintf(out, ": install the debug package of Linux %s, give --debug-dir DIR or set %s",
		release, "DEBUGINFOD_URLS");
	fclose(out);
	if (nr)
		return text;
	free(text);
	return NULL;
}
