// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture/capture.h"
#include "cmd/source.h"
#include "live/programs.h"
#include "model/context.h"
#include "symbols/locate.h"
#include "symbols/symbols.h"

enum {
	FROM = 0x300,
	DEBUG_DIR,
	NO_LINES
};

#define MOST_CAPTURES 100000

static const char *from;
static struct cqs_pool *pool;
static struct cqs_texts paths; /* where several may be given; the first is @from too */
static struct cqs_recordings opened;
static bool has_debug_dir;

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
	has_debug_dir = true;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key == FROM || key == ARGP_KEY_ARG)
		cqs_source_choose(text);
	else if (key == DEBUG_DIR)
		add_debug_dir(text);
	else if (key == NO_LINES)
		cqs_symbols_disable();
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

/* Not what an editor or an unfinished save leaves behind. */
static int is_capture(const struct dirent *entry)
{
	const char *name = entry->d_name;

	return name[0] != '.' && strcasestr(name, ".json") && name[strlen(name) - 1] != '~';
}

static void add_capture(const char *path)
{
	if (paths.nr >= MOST_CAPTURES)
		cqs_die_usage("more than %d captures are given", MOST_CAPTURES);
	*cqs_list_add(pool, &paths) = path;
	from = paths.at[0];
}

void cqs_source_choose_another(const char *path)
{
	struct dirent **entries;
	int nr = scandir(path, &entries, is_capture, alphasort);

	pool = pool ?: cqs_pool_new();
	if (nr < 0) {
		add_capture(path);
		return;
	}
	if (!nr)
		cqs_die_usage("the folder %s holds no capture\ntheir names must have .json in them",
			      path);
	for (int i = 0; i < nr; i++) {
		add_capture(cqs_pool_format(pool, "%s/%s", path, entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
}

static error_t parse_several(int key, char *text, struct argp_state *state)
{
	if (key != FROM && key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	cqs_source_choose_another(text);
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
			  "Read a capture of 'cqscope save', and not what is recorded now" },
			{},
		},
	.parser = parse,
	.children = (const struct argp_child[]){ { &cqs_source_lines_argp }, {} },
};

const struct argp cqs_source_several_argp = {
	.options =
		(const struct argp_option[]){
			{ "from", FROM, "FILE", 0,
			  "Read a capture of 'cqscope save', and not what is recorded now; may be repeated" },
			{},
		},
	.parser = parse_several,
	.children = (const struct argp_child[]){ { &cqs_source_lines_argp }, {} },
};

struct cqs_recording *cqs_source_open(cqs_part_fn *read)
{
	struct cqs_recording *recording = from ? cqs_capture_read(from) :
						 cqs_live_new_with_programs();

	if (recording->is_live && read)
		read(recording);
	return recording;
}

const struct cqs_texts *cqs_source_paths(void)
{
	return &paths;
}

void cqs_source_hand_over(struct cqs_recording *recording)
{
	*cqs_list_add(pool, &opened) = recording;
}

struct cqs_fleet *cqs_source_open_fleet(cqs_part_fn *read)
{
	pool = pool ?: cqs_pool_new();
	if (!opened.nr)
		*cqs_list_add(pool, &opened) = cqs_source_open(read);
	for (size_t i = opened.nr; i < paths.nr; i++)
		*cqs_list_add(pool, &opened) = cqs_capture_read(paths.at[i]);
	return cqs_fleet_join(&opened);
}

void cqs_source_close_fleet(struct cqs_fleet *fleet)
{
	cqs_fleet_free(fleet);
	cqs_list_for_each(recording, &opened)
		cqs_recording_free(*recording);
	cqs_pool_free(pool);
}

void cqs_source_name_parties(const struct cqs_findings *findings)
{
	cqs_list_for_each(finding, findings) {
		cqs_list_for_each(party, &finding->details.parties)
			cqs_symbols_expand(party->recording, &cqs_party_type, party);
	}
}

void cqs_source_fetch_frames(struct cqs_recording *recording, const struct cqs_type *type,
			     void *object)
{
	if (recording->is_live)
		cqs_live_frames(recording, type, object);
}

void cqs_source_name_frames(struct cqs_recording *recording, const struct cqs_type *type,
			    void *object)
{
	cqs_source_fetch_frames(recording, type, object);
	cqs_symbols_expand(recording, type, object);
}

void cqs_source_complete_incident(struct cqs_recording *recording, struct cqs_incident *incident,
				  bool for_json)
{
	if (recording->is_live)
		cqs_live_context(recording);
	cqs_incident_add_context(recording, incident);
	cqs_source_fetch_frames(recording, &cqs_incident_type, incident);
	if (for_json)
		cqs_symbols_expand(recording, &cqs_incident_type, incident);
	if (incident->cause)
		cqs_symbols_expand(recording, &cqs_cause_type, incident->cause);
	if (incident->closed_by)
		cqs_symbols_expand(recording, &cqs_caller_type, incident->closed_by);
}

/* Advice on source lines belongs beside frames, unless the user is looking for those lines. */
void cqs_source_name_whole(struct cqs_recording *recording)
{
	if (!has_debug_dir)
		cqs_symbols_never_advise();
	cqs_source_name_frames(recording, &cqs_recording_type, recording);
}

struct cqs_recording *cqs_source_open_whole(void)
{
	struct cqs_recording *recording = cqs_source_open(cqs_live_everything);

	cqs_source_name_whole(recording);
	return recording;
}
