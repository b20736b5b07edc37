// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "capture/capture.h"
#include "kernel/build_id.h"
#include "model/live.h"
#include "model/source.h"
#include "symbols/locate.h"
#include "symbols/symbols.h"

enum {
	FROM = 0x300,
	DEBUG_DIR,
	NO_LINES
};

static const char *from;
static json_t *capture;
static bool no_lines;

void cqs_source_choose(const char *path)
{
	if (from)
		cqs_die_usage("only one capture can be read at a time");
	from = path;
}

const char *cqs_source_path(void)
{
	return from;
}

static void add_debug_dir(const char *path)
{
	if (access(path, R_OK))
		cqs_die_usage("--debug-dir %s: %m\ngive a folder that has the modules or vmlinux",
			      path);
	cqs_locate_add(path);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key == FROM)
		cqs_source_choose(text);
	else if (key == DEBUG_DIR)
		add_debug_dir(text);
	else if (key == NO_LINES)
		no_lines = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

const struct argp cqs_source_lines_argp = {
	.options =
		(const struct argp_option[]){
			{ "debug-dir", DEBUG_DIR, "DIR", 0,
			  "Look for debug files here first; may be repeated" },
			{ "no-lines", NO_LINES, NULL, 0, "Look for no debug files" },
			{},
		},
	.parser = parse,
};

const struct argp cqs_source_argp = {
	.options =
		(const struct argp_option[]){
			{ "from", FROM, "FILE", 0,
			  "Read a capture of 'cqscope save', and not the module" },
			{},
		},
	.parser = parse,
	.children = (const struct argp_child[]){ { &cqs_source_lines_argp }, {} },
};

static json_t *whole_capture(void)
{
	if (!capture)
		capture = cqs_capture_read(from);
	return capture;
}

static json_t *part(const char *key)
{
	return json_deep_copy(json_object_get(whole_capture(), key));
}

static const char *release(void)
{
	static struct utsname names;

	if (from)
		return cqs_string(json_object_get(whole_capture(), "kernel"), "release");
	uname(&names);
	return names.release;
}

void cqs_source_advise(void)
{
	static bool has_advised;
	char *advice = has_advised ? NULL : cqs_symbols_advice(release());

	if (!advice)
		return;
	cqs_warn("%s", advice);
	has_advised = true;
	free(advice);
}

static json_t *with_lines(json_t *model)
{
	static bool will_advise;

	if (no_lines)
		return model;
	cqs_symbols_expand(model, release());
	if (!will_advise)
		will_advise = !atexit(cqs_source_advise);
	return model;
}

/* What is loaded now under the name of a module that has gone may be another build. */
static void add_build_ids(json_t *holder, void *known)
{
	json_t *frame;

	cqs_for_each(frame, json_object_get(holder, "frames")) {
		const char *module = cqs_string(frame, "module");

		if (cqs_flag(frame, "gone") || json_object_get(frame, "build_id"))
			continue;
		if (!json_object_get(known, module))
			json_object_set_new(known, module, cqs_build_id(module) ?: json_null());
		if (*cqs_string(known, module))
			json_object_set(frame, "build_id", json_object_get(known, module));
	}
}

void cqs_source_name_frames(json_t *model)
{
	json_t *known = json_object();

	cqs_symbols_each_chain(model, add_build_ids, known);
	json_decref(known);
	with_lines(model);
}

static json_t *named(json_t *model)
{
	cqs_source_name_frames(model);
	return model;
}

static int by_text(const json_t *a, const json_t *b)
{
	return strcmp(json_string_value(a), json_string_value(b));
}

static void sort_keys(json_t *object)
{
	json_t *keys = json_array(), *unsorted = json_copy(object), *value;
	const char *key;

	json_object_foreach(object, key, value)
		json_array_append_new(keys, json_string(key));
	cqs_json_sort(keys, by_text);
	json_object_clear(object);
	cqs_for_each(value, keys) {
		key = json_string_value(value);
		json_object_set(object, key, json_object_get(unsorted, key));
	}
	json_decref(unsorted);
	json_decref(keys);
}

/* These are printed in the order of their keys, which whatever reformats a capture may change. */
static json_t *with_maps_sorted(json_t *value)
{
	const char *key;
	json_t *member;

	cqs_for_each(member, value)
		with_maps_sorted(member);
	json_object_foreach(value, key, member) {
		if (!strcmp(key, "posted") || !strcmp(key, "iser") || !strcmp(key, "errors"))
			sort_keys(member);
		with_maps_sorted(member);
	}
	return value;
}

json_t *cqs_source_stat(void)
{
	return with_maps_sorted(from ? part("stat") : cqs_live_stat());
}

json_t *cqs_source_chains(void)
{
	return from ? with_lines(part("chains")) : named(cqs_live_chains());
}

json_t *cqs_source_incidents(void)
{
	return from ? with_lines(part("incidents")) : named(cqs_live_incidents());
}

/* A capture has only the age of each group's oldest request, so a group stays or goes whole. */
static json_t *captured_pending(u64 min_age_ns)
{
	json_t *model = part("pending"), *older = json_array(), *group;

	cqs_for_each(group, json_object_get(model, "pending")) {
		if (cqs_number(group, "age_ns") >= min_age_ns)
			json_array_append(older, group);
	}
	json_object_set_new(model, "pending", older);
	return model;
}

json_t *cqs_source_pending(u64 min_age_ns)
{
	return from ? with_lines(captured_pending(min_age_ns)) :
		      named(cqs_live_pending(min_age_ns));
}

json_t *cqs_source_capture(void)
{
	json_t *whole = from ? with_lines(json_deep_copy(whole_capture())) :
			       named(cqs_capture_take());

	with_maps_sorted(json_object_get(whole, "stat"));
	return whole;
}
