// SPDX-License-Identifier: GPL-2.0
/*
 * Damages a real segment, and reads it as 'run' does: into a recording, its findings and a capture,
 * which must open. The segments are the files in $SEGMENTS. An input is a plan and a list of edits.
 * The file can also change or shrink between any two reads of the reader.
 */
#include <fcntl.h>
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/capture.h"
#include "live/programs.h"
#include "output/findings.h"
#include "segment_fuzz.h"
#include "util/wait.h"
#include "why/why.h"

#define MAX_SEGMENTS 16
#define MAX_EDITS 64
#define LINE 64
#define MAX_ALIKE 8

struct plan {
	u8 segment;
	u8 is_running : 1, has_ended : 1, shrinks : 1;
	u8 reads_before_change; /* the first edit, or the shrinking, waits for so many; 0 for none */
};

struct edit {
	u16 line; /* among those that are in use */
	u8 offset;
	u8 width : 2, adds : 1;
	s64 value;
} __attribute__((packed));

struct segment {
	u8 *bytes;
	size_t size;
	u32 lines[1 << 16];
	size_t nr_lines;
	int fd, holder; /* two descriptions of one file, so that one can lock out the other */
};

static struct segment segments[MAX_SEGMENTS], *segment;
static size_t nr_segments;
static struct edit edits[MAX_EDITS];
static struct plan plan;

static void require(bool condition)
{
	if (!condition)
		abort();
}

/* Which of its words are set. */
static u16 shape_of(const u32 *line)
{
	u16 shape = 0;

	for (size_t i = 0; i < LINE / sizeof(*line); i++)
		shape |= !!line[i] << i;
	return shape;
}

/* Most lines are empty, or are one of a thousand vacant slots. So only some of each shape are taken. */
static void choose_lines(struct segment *next)
{
	u8 nr_alike[1 << 16] = { MAX_ALIKE };

	for (size_t at = 0; at < next->size && next->nr_lines < ARRAY_SIZE(next->lines);
	     at += LINE) {
		u8 *nr = &nr_alike[shape_of((const u32 *)(next->bytes + at))];

		if (*nr < MAX_ALIKE) {
			++*nr;
			next->lines[next->nr_lines++] = at;
		}
	}
}

static void load(struct segment *next, const char *path)
{
	int fd = open(path, O_RDONLY);
	char name[32];

	next->size = lseek(fd, 0, SEEK_END);
	next->bytes = mmap(NULL, next->size, PROT_READ, MAP_PRIVATE, fd, 0);
	next->fd = memfd_create("segment", 0);
	require(write(next->fd, next->bytes, next->size) == (ssize_t)next->size);
	snprintf(name, sizeof(name), "/proc/self/fd/%d", next->fd);
	next->holder = open(name, O_RDONLY);
	choose_lines(next);
	close(fd);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	glob_t found;

	require(getenv("SEGMENTS") && !glob(getenv("SEGMENTS"), 0, NULL, &found));
	while (nr_segments < MIN(found.gl_pathc, MAX_SEGMENTS)) {
		load(&segments[nr_segments], found.gl_pathv[nr_segments]);
		nr_segments++;
	}
	globfree(&found);
	require(freopen("/dev/null", "w", stdout));
	return 0;
}

static size_t place_of(const struct edit *edit)
{
	return segment->lines[edit->line % segment->nr_lines] +
	       (edit->offset % LINE & -(1 << edit->width));
}

static void apply(const struct edit *edit)
{
	u64 value = 0;

	if (edit->adds)
		memcpy(&value, segment->bytes + place_of(edit), 1 << edit->width);
	value += edit->adds ? (int8_t)edit->value : edit->value;
	require(pwrite(segment->fd, &value, 1 << edit->width, (off_t)place_of(edit)) > 0);
}

static void restore(size_t at, size_t size)
{
	require(pwrite(segment->fd, segment->bytes + at, size, (off_t)at) == (ssize_t)size);
}

ssize_t __wrap_pread(int fd, void *to, size_t size, off_t offset)
{
	if (plan.reads_before_change && !--plan.reads_before_change) {
		if (plan.shrinks)
			require(!ftruncate(segment->fd, (off_t)place_of(edits)));
		else
			apply(edits);
	}
	return __real_pread(fd, to, size, offset);
}

static void ask_everything(u64 ended_ns)
{
	struct cqs_why_options options = { .stuck_ns = 1 };
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_recording *recording = cqs_program_read(pool, segment->fd, "1.XXXXXX", ended_ns,
							   &(struct cqs_recordings){});
	int capture = memfd_create("capture", 0);
	struct cqs_verdict verdict;

	require(recording && cqs_capture_try_write(recording, dup(capture), UINT64_MAX));
	verdict = cqs_why(cqs_fleet_of(recording), &options);
	cqs_verdict_print(&verdict);
	cqs_recording_free(cqs_capture_read(cqs_pool_format(pool, "/proc/self/fd/%d", capture)));
	close(capture);
	cqs_pool_free(pool);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	size_t nr_edits;

	if (size < sizeof(plan) + sizeof(*edits))
		return 0;
	nr_edits = MIN((size - sizeof(plan)) / sizeof(*edits), MAX_EDITS);
	memcpy(&plan, bytes, sizeof(plan));
	memcpy(edits, bytes + sizeof(plan), nr_edits * sizeof(*edits));
	segment = &segments[plan.segment % nr_segments];
	plan.reads_before_change %= 8;
	plan.shrinks &= plan.reads_before_change > 0;

	flock(segment->holder, plan.is_running ? LOCK_EX : LOCK_UN);
	for (size_t i = plan.reads_before_change > 0; i < nr_edits; i++)
		apply(&edits[i]);
	ask_everything(plan.has_ended ? cqs_wall_ns() : 0);

	if (plan.shrinks)
		restore(0, segment->size);
	for (size_t i = 0; i < nr_edits; i++)
		restore(place_of(&edits[i]), 1 << edits[i].width);
	return 0;
}

static struct edit any_edit(void)
{
	static const s64 edges[] = { 0,		1,	   2,	      -1,	INT8_MAX,
				     INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN };
	struct edit edit = { mrand48(), mrand48(), lrand48() % 4, lrand48() % 4 == 0 };

	if (lrand48() % 2)
		edit.value = edges[lrand48() % ARRAY_SIZE(edges)];
	else
		edit.value = (s64)((u64)mrand48() << 32 | lrand48()) >> lrand48() % 64;
	return edit;
}

/* A run takes milliseconds, so each gets many new edits. */
size_t LLVMFuzzerCustomMutator(u8 *bytes, size_t size, size_t most, unsigned int seed)
{
	struct edit *all = (struct edit *)(bytes + sizeof(plan));
	size_t room = MIN((most - sizeof(plan)) / sizeof(*all), MAX_EDITS);
	size_t nr = size > sizeof(plan) ? (size - sizeof(plan)) / sizeof(*all) : 0;

	srand48(seed);
	if (!room || lrand48() % 4 == 0)
		return LLVMFuzzerMutate(bytes, size, most);
	if (!nr || lrand48() % 2) {
		*(struct plan *)bytes = (struct plan){ lrand48(), lrand48() % 2, lrand48() % 2,
						       lrand48() % 2,
						       lrand48() % 8 ? 0 : lrand48() };
		nr = 0;
	}
	for (long more = 1 + lrand48() % 48; more; more--)
		all[nr < room ? nr++ : lrand48() % room] = any_edit();
	return sizeof(plan) + nr * sizeof(*all);
}
