// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "capture/capture.h"
#include "cmd/command.h"
#include "cmd/keeper.h"
#include "cmd/source.h"
#include "live/evidence.h"
#include "util/units.h"
#include "util/wait.h"

#define LOOK_EVERY (2 * NSEC_PER_SEC)
#define LOOK_BACK (120 * NSEC_PER_SEC)

/* Documentation/why.md states these. */
#define BETWEEN_CAPTURES (10 * NSEC_PER_SEC)
#define BETWEEN_REPEATS (600 * NSEC_PER_SEC)
#define MOST_FILES 32
#define MOST_BYTES (256 << 20)

/* Such names sort by time. */
#define PATTERN "cqscope-[0-9]*T[0-9]*Z-*.json"

/* When a cause was last saved, by both clocks. */
struct saved {
	u64 monotonic_ns, wall_ns;
};

struct keeper {
	const char *folder;
	struct cqs_pool *causes;
	u64 since_ns;
	u64 next_capture_ns;
};

struct line {
	const char *file;
	struct cqs_findings findings;
	struct cqs_texts removed;
};

static const struct cqs_type line_type =
	CQS_TYPE(line, CQS_VALUE(line, file, "file", 0),
		 CQS_LIST(line, findings, "findings", 0, cqs_finding),
		 CQS_VALUE(line, removed, "removed", 0));

void cqs_keeper_prepare(const char *folder)
{
	char *inside = cqs_format("%s/.", folder);

	if ((mkdir(folder, 0700) && errno != EEXIST) || access(inside, W_OK | X_OK))
		cqs_die("captures cannot be saved in %s: %m\ngive a folder that you may write to",
			folder);
	free(inside);
}

static int is_ours(const struct dirent *entry)
{
	return !fnmatch(PATTERN, entry->d_name, 0);
}

/* The first stays, since it is nearest to how the trouble began, and so do the latest that fit. */
static struct cqs_texts make_room(struct cqs_pool *pool, const char *folder)
{
	struct cqs_texts removed = {};
	struct dirent **entries = NULL;
	int nr = scandir(folder, &entries, is_ours, alphasort);
	u64 bytes = 0;

	for (int rank = 0; rank < nr; rank++) {
		struct dirent *entry = entries[rank ? nr - rank : 0];
		const char *path = cqs_pool_format(pool, "%s/%s", folder, entry->d_name);
		struct stat file;

		bytes += lstat(path, &file) ? 0 : file.st_size;
		if (rank > 1 && (rank >= MOST_FILES || bytes > MOST_BYTES) && !unlink(path))
			*cqs_list_add(pool, &removed) = path;
		free(entry);
	}
	free(entries);
	return removed;
}

static struct saved **slot_of(const struct keeper *keeper, const struct cqs_finding *finding)
{
	char *cause = cqs_format("%s %s", finding->code, finding->signature);
	void **slot = cqs_pool_slot(keeper->causes, keeper, cause, strlen(cause));

	free(cause);
	return (struct saved **)slot;
}

static bool is_new(const struct keeper *keeper, const struct cqs_finding *finding)
{
	const struct saved *saved = *slot_of(keeper, finding);

	if (!cqs_finding_is_failure(finding))
		return false;
	/* One that has gone on since it was saved is the same failure. */
	return !saved || (finding->details.last_time_ns > saved->wall_ns &&
			  (!finding->details.ongoing || finding->time_ns > saved->wall_ns) &&
			  cqs_now_ns() >= saved->monotonic_ns + BETWEEN_REPEATS);
}

static void print_line(const struct line *line)
{
	cqs_list_for_each(finding, &line->findings)
		printf("%s: %s\n", finding->code, finding->summary);
	printf("Saved %s\n", line->file);
	cqs_list_for_each(path, &line->removed)
		printf("Removed %s, to make room\n", *path);
}

static void save(struct keeper *keeper, struct cqs_pool *pool, struct cqs_findings findings)
{
	struct cqs_recording *whole = cqs_live_new();
	struct line line = { .findings = findings };
	time_t now = time(NULL);
	char when[32], *host = cqs_format("%s", whole->host);

	cqs_live_everything(whole);
	cqs_source_name_whole(whole);
	for (char *slash = host; (slash = strchr(slash, '/'));)
		*slash = '_';
	strftime(when, sizeof(when), "%Y%m%dT%H%M%SZ", gmtime_r(&now, &(struct tm){}));
	line.file = cqs_pool_format(pool, "%s/cqscope-%s-%s-%s.json", keeper->folder, when, host,
				    findings.at->code);
	cqs_capture_write(whole, line.file);
	cqs_recording_free(whole);
	free(host);
	line.removed = make_room(pool, keeper->folder);

	cqs_list_for_each(finding, &findings) {
		struct saved **slot = slot_of(keeper, finding);

		*slot = *slot ?: cqs_pool_alloc(keeper->causes, sizeof(**slot));
		**slot = (struct saved){ cqs_now_ns(), cqs_wall_ns() };
	}
	keeper->next_capture_ns = cqs_now_ns() + BETWEEN_CAPTURES;
	if (cqs_wants_json)
		cqs_print_json_line(&line_type, &line);
	else
		print_line(&line);
	cqs_flush();
}

static void look(struct keeper *keeper)
{
	struct cqs_recording *now = cqs_live_new();
	u64 since_ns = MAX(keeper->since_ns, cqs_wall_ns() - LOOK_BACK);
	struct cqs_findings findings;

	cqs_live_pending(now, 0);
	cqs_live_stat(now);
	cqs_live_telling_incidents(now, since_ns);
	findings = cqs_live_verdict(now, since_ns).findings;
	cqs_list_keep(finding, &findings, is_new(keeper, finding));
	if (findings.nr)
		save(keeper, now->pool, findings);
	cqs_recording_free(now);
}

/* A failure that comes too soon after a capture is saved when the pause is over. */
void cqs_keeper_run(const char *folder)
{
	struct keeper keeper = { folder, cqs_pool_new(), cqs_wall_ns() };
	bool goes_on;

	cqs_wait_catch_signals();
	if (!cqs_wants_json)
		printf("Saving a capture in %s at each new failure, until interrupted.\n", folder);
	cqs_flush();
	do {
		goes_on = cqs_wait(-1, MAX(cqs_now_ns() + LOOK_EVERY, keeper.next_capture_ns));
		look(&keeper);
	} while (goes_on);
	cqs_pool_free(keeper.causes);
}
