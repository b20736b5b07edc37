// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "output/commands.h"
#include "output/devices.h"
#include "output/frames.h"
#include "output/keys.h"
#include "output/pending.h"
#include "output/ports.h"
#include "output/processes.h"
#include "output/qps.h"
#include "util/units.h"

struct posters {
	struct cqs_caller *at;
	size_t nr;
};

/* The index of the first of @posters that has the chain of @poster, which is added if none has. */
static size_t poster_number(struct cqs_pool *pool, struct posters *posters,
			    const struct cqs_caller *poster)
{
	cqs_list_for_each(known, posters) {
		if (known->chain == poster->chain)
			return known - posters->at;
	}
	*cqs_list_add(pool, posters) = *poster;
	return posters->nr - 1;
}

const char *cqs_pending_none_text(const struct cqs_pending *pending)
{
	return pending->partial.nr ? "No request that was seen is waiting for its completion." :
				     "No request is waiting for its completion.";
}

/* True only the first time for each @use and @serial. */
static bool is_new(struct cqs_pool *pool, const void *use, u64 serial)
{
	void **slot = cqs_pool_slot(pool, use, &serial, sizeof(serial));
	bool is_first = !*slot;

	*slot = slot;
	return is_first;
}

struct cqs_cqs cqs_pending_cqs(struct cqs_pool *pool, const struct cqs_pending *pending)
{
	struct cqs_cqs *cqs = cqs_pool_alloc(pool, sizeof(*cqs));

	cqs_list_for_each(each, &pending->pending) {
		if (each->cq && is_new(pool, cqs, each->cq->serial))
			*cqs_list_add(pool, cqs) = *each->cq;
	}
	return *cqs;
}

static void print_due(struct cqs_pool *pool, const struct cqs_pending *pending)
{
	struct cqs_cqs cqs = cqs_pending_cqs(pool, pending);
	struct cqs_grid grid = cqs_cqs_grid(pool, &cqs);
	struct posters posters = {};
	struct cqs_table table;

	cqs_table_begin(&table, (const char *[]){ "DEVICE", ">QP", "OWNER", "OPCODE", "SIGNALLED",
						  ">COUNT", ">AGE", "POSTER", NULL });
	if (cqs.nr)
		cqs_table_column(&table, ">CQ");
	if (pending->commands.at)
		cqs_table_column(&table, "OLDEST");
	cqs_list_for_each(each, &pending->pending) {
		if (each->group.idle)
			continue;
		cqs_table_cell(&table, "%s", each->queue.device);
		cqs_table_cell(&table, "%llu", each->queue.qpn.value);
		cqs_table_cell(&table, "%s", each->queue.owner);
		cqs_table_cell(&table, "%s", each->group.opcode);
		cqs_table_cell(&table, "%s", each->group.signalled ? "yes" : "no");
		cqs_table_cell(&table, "%llu", each->group.count);
		cqs_table_cell(&table, "%s", cqs_time_text(each->group.age_ns));
		cqs_table_cell(&table, "[%zu]",
			       poster_number(pool, &posters, &each->group.poster) + 1);
		if (cqs.nr)
			cqs_table_cell(&table, "%s",
				       each->cq ? cqs_count_text(each->cq->serial) : "-");
		if (pending->commands.at)
			cqs_table_cell(&table, "%s",
				       cqs_transfer_text(pool, &each->group.oldest) ?: "-");
	}
	cqs_table_end(&table);
	if (!posters.nr)
		puts(cqs_pending_none_text(pending));
	if (cqs.nr) {
		putchar('\n');
		cqs_grid_print(&grid);
	}
	for (size_t i = 0; i < posters.nr; i++) {
		printf("\n[%zu] posted by\n", i + 1);
		cqs_frames_print(4, &posters.at[i].stack);
	}
}

static const char *qp_name(struct cqs_pool *pool, const struct cqs_queue_id *qp)
{
	return cqs_pool_format(pool, "%s on %s QP %llu", qp->owner, qp->device, qp->qpn.value);
}

static const char *starvation_text(const struct cqs_starved_queue *starved)
{
	if (starved->evidence && !strcmp(starved->evidence, "device"))
		return "has no receives left, it seems: its peer's send is stuck, and its device keeps answering \"receiver not ready\".";
	/* The first release named each QP that had none. */
	if (!starved->witness)
		return "has no receive posted, which is a fault only if its peer is sending.";
	if (!strcmp(starved->witness, "peer"))
		return "has no receives left, and its peer's send is stuck.";
	return "has no receives left, and its device keeps answering \"receiver not ready\", to this QP's peer or to another's.";
}

struct cqs_texts cqs_pending_warnings(struct cqs_pool *pool, const struct cqs_pending *pending)
{
	struct cqs_texts *warnings = cqs_pool_alloc(pool, sizeof(*warnings)), failed = {};
	bool has_marker = false;

	cqs_list_for_each(each, &pending->pending) {
		if (cqs_state_is_error(each->state) &&
		    is_new(pool, warnings, each->queue.serial.value))
			*cqs_list_add(pool, &failed) = qp_name(pool, &each->queue);
		has_marker |= cqs_opcode_is_drain_marker(each->group.opcode);
	}
	if (failed.nr)
		cqs_texts_add(
			pool, warnings,
			"In the error state: %s. That flushes every request, so these completions have not been polled, or the device has not made them.",
			cqs_texts_sample(pool, &failed));
	if (has_marker)
		*cqs_list_add(pool, warnings) = CQS_DRAIN_REMARK;
	cqs_list_for_each(starved, &pending->no_receives)
		cqs_texts_add(pool, warnings, "%s %s", qp_name(pool, &starved->queue),
			      starvation_text(starved));
	return *warnings;
}

static void doubt_unpolled(struct cqs_pool *pool, const struct cqs_pending *pending,
			   struct cqs_texts *doubts)
{
	struct cqs_texts *qps = cqs_pool_alloc(pool, sizeof(*qps));
	u64 count = 0;

	cqs_list_for_each(each, &pending->pending) {
		if (!each->group.unpolled)
			continue;
		count += each->group.count;
		if (is_new(pool, qps, each->queue.serial.value))
			*cqs_list_add(pool, qps) = qp_name(pool, &each->queue);
	}
	if (count)
		cqs_texts_add(
			pool, doubts,
			"Not polled yet: %llu requests of %s. Their owner polls only when it needs to, so they may have completed long ago.",
			count, cqs_texts_sample(pool, qps));
}

struct cqs_texts cqs_pending_doubts(struct cqs_pool *pool, const struct cqs_recording *recording)
{
	const struct cqs_status *status = &recording->stat.status;
	struct cqs_texts of_processes = cqs_processes_remarks(pool, &status->processes);
	const char *of_users = cqs_user_qps_remark(pool, &status->user_qps_seen);
	struct cqs_texts doubts = {}, partial = {};

	doubt_unpolled(pool, &recording->pending, &doubts);
	cqs_list_for_each(qp, &recording->pending.partial)
		*cqs_list_add(pool, &partial) = qp_name(pool, qp);
	if (partial.nr)
		cqs_texts_add(
			pool, &doubts,
			"Not known: whether %s still %s sends that were posted before watching began, or for which there was no room.",
			cqs_texts_sample(pool, &partial), partial.nr > 1 ? "hold" : "holds");
	if (of_users)
		*cqs_list_add(pool, &doubts) = of_users;
	cqs_list_for_each(remark, &of_processes)
		*cqs_list_add(pool, &doubts) = *remark;
	if (!cqs_is_recording(status))
		*cqs_list_add(pool, &doubts) = CQS_NOT_WATCHING;
	return doubts;
}

static void print_idle(const struct cqs_pending *pending)
{
	u64 receives = 0, sends = 0;

	cqs_list_for_each(each, &pending->pending) {
		if (!each->group.idle || each->group.unpolled)
			continue;
		if (cqs_opcode_is_receive(each->group.opcode))
			receives += each->group.count;
		else
			sends += each->group.count;
	}
	if (receives || sends)
		printf("\nIdle: %llu posted receives, and %llu unsignalled requests that\nonly wait for a later completion.\n",
		       receives, sends);
}

static void print_counters(struct cqs_pool *pool, const struct cqs_moved_counters *counters)
{
	if (counters->nr)
		puts("\n" CQS_MOVED_MEANWHILE);
	cqs_list_for_each(moved, counters)
		printf("    %s\n", cqs_moved_counter_text(pool, moved));
}

static void print_paragraphs(struct cqs_texts paragraphs)
{
	cqs_list_for_each(paragraph, &paragraphs) {
		putchar('\n');
		cqs_paragraph(0, *paragraph);
	}
}

void cqs_pending_print(const struct cqs_recording *recording)
{
	struct cqs_pool *pool = cqs_pool_new();

	if (cqs_commands_print(&recording->pending))
		putchar('\n');
	print_due(pool, &recording->pending);
	print_paragraphs(cqs_pending_warnings(pool, &recording->pending));
	print_counters(pool, &recording->pending.port_counters);
	print_idle(&recording->pending);
	print_paragraphs(cqs_commands_remarks(pool, &recording->pending));
	print_paragraphs(cqs_pending_doubts(pool, recording));
	cqs_pool_free(pool);
}
