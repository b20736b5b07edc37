// SPDX-License-Identifier: GPL-2.0
/* The file is read and never mapped, since its owner could shorten it under us. */
#include <malloc.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "segment/copy.h"
#include "segment/queue.h"
#include "segment/writer.h"
#include "util/must.h"

#define MAX_COPIES 3

void *cqs_segment_alloc(size_t nr, size_t size)
{
	return memset(cqs_must(memalign(__alignof__(struct cqs_block), nr * size ?: 1)), 0,
		      nr * size);
}

/* Returns false if the file ends before. */
static bool read_at(int fd, void *to, size_t size, size_t offset)
{
	while (size) {
		ssize_t len = pread(fd, to, size, (off_t)offset);

		if (len <= 0)
			return false;
		to += len;
		offset += len;
		size -= len;
	}
	return true;
}

bool cqs_segment_is_running(int fd)
{
	if (flock(fd, LOCK_SH | LOCK_NB))
		return errno == EWOULDBLOCK;
	flock(fd, LOCK_UN);
	return false;
}

static bool read_header(int fd, struct cqs_segment_header *header, const char **complaint)
{
	struct stat file;

	*complaint = NULL;
	if (!read_at(fd, header, sizeof(*header), 0) || !header->magic)
		return false;
	if (header->magic != CQS_SEGMENT_MAGIC)
		*complaint = "it does not begin as a program's records do";
	else if (header->shape != CQS_SEGMENT_SHAPE)
		*complaint = "another version of cqscope wrote it";
	else if (fstat(fd, &file) || header->nr_cqs > CQS_MAX_CQS ||
		 header->heap_size > CQS_MAX_SEGMENT_SIZE ||
		 CQS_HEAP_AT + header->heap_size > (u64)file.st_size ||
		 /* All of the heap has been written to, so this is no hole that costs only us. */
		 header->heap_size > (u64)file.st_blocks * 512 + CQS_MIN_SEGMENT_SIZE)
		*complaint = "it has been cut short or overwritten";
	return !*complaint;
}

static size_t samples_size(u32 nr_cqs)
{
	return offsetof(struct cqs_cq_samples, at) + nr_cqs * sizeof(struct cqs_cq_sample);
}

static void *copy_part(int fd, size_t size, size_t offset, bool *is_whole)
{
	void *part = cqs_segment_alloc(1, size);

	*is_whole &= read_at(fd, part, size, offset);
	return part;
}

void cqs_segment_sample(int fd)
{
	struct cqs_segment_header header;
	struct cqs_cq_samples *samples;
	struct cqs_shared_cq *cqs;
	const char *complaint;
	bool is_whole = true;

	if (!read_header(fd, &header, &complaint) || !header.nr_cqs)
		return;
	samples = copy_part(fd, samples_size(header.nr_cqs), CQS_SAMPLES_AT, &is_whole);
	cqs = copy_part(fd, header.nr_cqs * sizeof(*cqs), CQS_CQS_AT, &is_whole);
	samples->sampled_ns = cqs_clock_ns();
	for (u32 i = 0; i < header.nr_cqs; i++) {
		struct cqs_cq_sample *sample = &samples->at[i];

		if (sample->serial != cqs[i].serial || sample->nr_polls != cqs[i].nr_polls)
			*sample = (struct cqs_cq_sample){ cqs[i].serial, cqs[i].nr_polls,
							  samples->sampled_ns };
	}
	/* If this fails, readers see that the samples are old. */
	if (is_whole)
		(void)!pwrite(fd, samples, samples_size(header.nr_cqs), CQS_SAMPLES_AT);
	free(samples);
	free(cqs);
}

void cqs_segment_free(struct cqs_segment *segment)
{
	if (!segment)
		return;
	free(segment->cq_entries);
	free(segment->samples);
	free(segment->stacks);
	free(segment->heap);
	free(segment->cqs.at);
	free(segment->queues.at);
	free(segment->incidents.at);
	free(segment->events.at);
	free(segment);
}

/* The chains come last, so that they hold each one that a record names. */
static struct cqs_segment *copy_bytes(int fd, const char **complaint)
{
	struct cqs_segment *segment = cqs_segment_alloc(1, sizeof(*segment));
	const struct cqs_segment_header *header = &segment->header;
	bool is_whole = read_header(fd, &segment->header, complaint);

	if (is_whole) {
		segment->heap = copy_part(fd, header->heap_size, CQS_HEAP_AT, &is_whole);
		segment->samples =
			copy_part(fd, samples_size(header->nr_cqs), CQS_SAMPLES_AT, &is_whole);
		segment->cq_entries = copy_part(fd, header->nr_cqs * sizeof(struct cqs_shared_cq),
						CQS_CQS_AT, &is_whole);
		segment->stacks = copy_part(fd, CQS_STACKS_SIZE, CQS_STACKS_AT, &is_whole);
		if (is_whole)
			return segment;
		*complaint = "it was cut short while it was read";
	}
	cqs_segment_free(segment);
	return NULL;
}

/* If a QP went meanwhile, its counts may be in the copy twice, or not at all. */
static bool is_torn(int fd, const struct cqs_segment *segment)
{
	u32 nr_moves;

	return read_at(fd, &nr_moves, sizeof(nr_moves),
		       offsetof(struct cqs_segment_header, nr_moves)) &&
	       (nr_moves % 2 || nr_moves != segment->header.nr_moves);
}

static u64 latest_record_ns(const struct cqs_segment *segment)
{
	u64 latest_ns = segment->header.started_ns - segment->wall_offset_ns;

	cqs_array_for_each(event, segment->events)
		latest_ns = max(latest_ns, event->last_ns - segment->wall_offset_ns);
	cqs_array_for_each(cq, segment->cqs)
		latest_ns = max(latest_ns, cq->polled_ns);
	cqs_array_for_each(queue, segment->queues) {
		for (const struct cqs_copy *copy = queue->requests;
		     copy < queue->requests + CQS_NR_DIRECTIONS; copy++) {
			if (copy->nr_outstanding)
				latest_ns = max(
					latest_ns,
					copy->slots[copy->nr_outstanding - 1].request.posted_ns);
		}
	}
	return latest_ns;
}

static void note_end(struct cqs_segment *segment, u64 ended_ns)
{
	u64 end_ns = segment->header.exited_ns;

	segment->summary.life = end_ns ? CQS_SEGMENT_EXITED : CQS_SEGMENT_VANISHED;
	if (!end_ns)
		end_ns = ended_ns ? ended_ns - segment->wall_offset_ns : latest_record_ns(segment);
	segment->now_ns = min(segment->now_ns, end_ns);
}

static void state_facts(struct cqs_segment *segment)
{
	struct cqs_segment_header *header = &segment->header;
	struct cqs_segment_summary *summary = &segment->summary;

	header->program[sizeof(header->program) - 1] = '\0';
	cqs_escape(summary->program, sizeof(summary->program),
		   header->program[0] ? header->program : "unnamed");
	summary->pid = header->pid;
	summary->abstention = header->abstention < CQS_NR_ABSTENTIONS ? header->abstention :
									CQS_UNKNOWN_VERBS;
	summary->now_ns = segment->now_ns + segment->wall_offset_ns;
	summary->started_ns = min(header->started_ns, summary->now_ns);
	summary->memory = CQS_HEAP_AT + header->heap_size;
	summary->memory_limit = min(header->limit, CQS_MAX_SEGMENT_SIZE);
	summary->is_full = header->is_full;
	summary->nr_qps = min(header->nr_qps, U32_MAX);
	summary->nr_silent_qps = min(header->nr_silent_qps, U32_MAX);
	summary->nr_qps_polled_unseen = min(header->nr_qps_polled_unseen, U32_MAX);
	summary->nr_forgotten_teardowns = min(header->nr_forgotten_teardowns, U32_MAX);
	cqs_array_for_each(queue, segment->queues) {
		const struct cqs_copied_cq *cq = queue->cqs[CQS_SENDS];

		summary->nr_silent_qps +=
			cqs_shared_queue_is_silent(queue->shared, &cqs_receiver_of(queue)->recv);
		summary->nr_qps_polled_unseen +=
			cq && cqs_shared_queue_is_polled_unseen(queue->shared, cq->shared);
	}
}

struct cqs_segment *cqs_segment_copy(int fd, __u64 ended_ns, const char **complaint)
{
	bool is_running = cqs_segment_is_running(fd);
	struct cqs_segment *segment = copy_bytes(fd, complaint);

	for (int nr = 1; segment && is_running && nr < MAX_COPIES && is_torn(fd, segment); nr++) {
		cqs_segment_free(segment);
		segment = copy_bytes(fd, complaint);
	}
	if (!segment)
		return NULL;
	segment->now_ns = cqs_clock_ns();
	segment->wall_offset_ns = cqs_wall_ns() - segment->now_ns;
	cqs_segment_index(segment);
	if (!is_running)
		note_end(segment, ended_ns);
	state_facts(segment);
	return segment;
}

const struct cqs_segment_summary *cqs_segment_summary(const struct cqs_segment *segment)
{
	return &segment->summary;
}

const void *cqs_segment_stacks(const struct cqs_segment *segment)
{
	return segment->stacks;
}

const char *cqs_segment_device_name(const struct cqs_segment *segment, __u32 tag)
{
	return tag < CQS_MAX_DEVICES && segment->devices[tag] ? segment->devices[tag]->name : NULL;
}
