// SPDX-License-Identifier: GPL-2.0
/* The same snapshots as text, for a machine that has only cat. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "callchain/names.h"
#include "control/control.h"
#include "control/tables.h"
#include "lib/status.h"

struct view {
	const char *name;
	cqs_table_fn *table;
	void (*show)(struct seq_file *file, const struct cqs_cursor *cursor);
};

struct reader {
	const struct view *view;
	struct cqs_cursor cursor;
};

static struct dentry *folder;

/* Each "name value" is followed by @gap, and the last by a newline. */
static void show_totals(struct seq_file *file, const struct cqs_totals *totals, char gap)
{
	const struct cqs_histogram *latency = &totals->latency;

	seq_printf(file, "posted %llu%c", cqs_counters_posted(&totals->counters), gap);
	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++) {
		if (totals->counters.posted[i])
			seq_printf(file, "posted.%s %llu%c", cqs_opcode_names[i],
				   totals->counters.posted[i], gap);
	}
	for (unsigned int i = 0; i < CQS_NR_COUNTERS; i++)
		seq_printf(file, "%s %llu%c", cqs_counter_names[i], totals->counters.count[i], gap);
	seq_printf(file, "latency_ns.count %llu%c", cqs_histogram_count(latency), gap);
	seq_printf(file, "latency_ns.p50 %llu%c", cqs_histogram_quantile(latency, 500), gap);
	seq_printf(file, "latency_ns.p99 %llu%c", cqs_histogram_quantile(latency, 990), gap);
	seq_printf(file, "latency_ns.p999 %llu%c", cqs_histogram_quantile(latency, 999), gap);
	seq_printf(file, "latency_ns.max %llu\n", latency->max);
}

static void show_side(struct seq_file *file, const char *side, const struct cqs_side_stats *stats)
{
	seq_printf(file, "%s.commands %llu\n", side, stats->commands);
	seq_printf(file, "%s.completions %llu\n", side, stats->completions);
	for (unsigned int i = 0; i < CQS_NR_BRANCHES; i++)
		seq_printf(file, "%s.%s %llu\n", side, cqs_branch_names[i], stats->errors[i]);
}

static bool table_of_totals(struct cqs_cursor *cursor)
{
	if (cursor->index)
		return false;
	cqs_watch_totals(&cursor->row.counts.totals);
	return true;
}

static void show_counters(struct seq_file *file, const struct cqs_cursor *cursor)
{
	struct cqs_status status;

	cqs_table_status(&status);
	show_totals(file, &cursor->row.counts.totals, '\n');
	for (enum cqs_side side = 0; side < CQS_NR_SIDES; side++)
		show_side(file, cqs_side_names[side], &status.iser[side]);
	seq_printf(file, "store.chains %llu\n", status.chains);
	seq_printf(file, "store.capacity %llu\n", status.capacity);
	seq_printf(file, "store.dropped %llu\n", status.dropped);
	seq_printf(file, "store.remembered %llu\n", status.captures.remembered);
	seq_printf(file, "store.walked %llu\n", status.captures.walked);
	seq_printf(file, "store.verified %llu\n", status.captures.verified);
	seq_printf(file, "store.disagreements %llu\n", status.captures.disagreements);
	seq_printf(file, "missed %llu\n", status.missed);
	seq_printf(file, "strays %llu\n", status.strays);
	seq_printf(file, "incidents.lost %llu\n", status.lost);
	seq_printf(file, "resets %llu\n", status.resets);
}

static void show_identity(struct seq_file *file, const struct cqs_identity *who)
{
	seq_printf(file, "device %s %s %u owner %s ", who->device, who->is_srq ? "srq" : "qpn",
		   who->is_srq ? who->serial : who->qpn, who->owner);
}

static void show_qp(struct seq_file *file, const struct cqs_cursor *cursor)
{
	show_identity(file, &cursor->row.counts.who);
	show_totals(file, &cursor->row.counts.totals, ' ');
}

static void show_frames(struct seq_file *file, u32 id)
{
	struct cqs_chain *chain = id ? cqs_store_chain(&cqs_chains, id) : NULL;

	for (unsigned int i = 0; chain && i < chain->nr; i++) {
		const struct cqs_frame *frame = cqs_names_frame(chain, i);

		seq_putc(file, '\t');
		seq_escape_str(file, frame->function, CQS_ESCAPES, NULL);
		seq_printf(file, "+0x%x [", frame->offset);
		seq_escape_str(file, frame->module, CQS_ESCAPES, NULL);
		seq_puts(file, "]\n");
	}
	if (chain && chain->truncated)
		seq_puts(file, "\t(truncated)\n");
}

static void show_chain(struct seq_file *file, const struct cqs_cursor *cursor)
{
	const struct cqs_chain_row *row = &cursor->row.chain;

	seq_printf(file, "id %u source %s count %llu ", row->id, row->source, row->count);
	if (row->side)
		seq_printf(file, "side %s branch %s\n", row->side, row->branch);
	else
		seq_printf(file, "device %s owner %s\n", row->who.device, row->who.owner);
	show_frames(file, row->id);
}

static void show_incident(struct seq_file *file, const struct cqs_cursor *cursor)
{
	const struct cqs_incident *incident = &cursor->row.incident;
	const struct cqs_connection *connection = &incident->connection;
	const struct cqs_story *story = &incident->story;
	time64_t seconds = div_u64(story->time_ns, NSEC_PER_SEC);

	seq_printf(file, "id %llu time %ptTZ ", story->id, &seconds);
	show_identity(file, &incident->who);
	seq_printf(file, "kind %s flushed %llu", cqs_kind_names[story->kind], story->flushed);
	if (story->kind == CQS_KIND_ERROR)
		seq_printf(file, " status %s opcode %s vendor_err %u",
			   cqs_status_name(story->cause.status).text,
			   story->cause.opcode ?: "unknown", story->cause.vendor_err);
	if (story->event)
		seq_printf(file, " event %s", story->event);
	if (connection->known)
		seq_printf(file, " local_address %s remote_address %s peer_qpn %u",
			   connection->local, connection->remote, connection->peer_qpn);
	if (incident->peer)
		seq_printf(file, " peer_incident %llu", incident->peer);
	seq_putc(file, '\n');
	if (story->kind == CQS_KIND_ERROR)
		show_frames(file, story->cause.chain);
	else if (story->kind == CQS_KIND_TEARDOWN)
		show_frames(file, story->closed_by);
}

static void show_hint(struct seq_file *file, const struct cqs_cursor *cursor)
{
	const struct cqs_hint_row *row = &cursor->row.hint;
	const struct cqs_hint *site = row->site;

	seq_printf(file, "%s:%u %s %s right %llu wrong %llu%s\n", site->file, site->line,
		   site->function, site->expected ? "likely" : "unlikely", row->right, row->wrong,
		   row->right || row->wrong ? "" : " (never reached)");
}

static const struct view views[] = {
	{ "counters", table_of_totals, show_counters },
	{ "qps", cqs_table_qps, show_qp },
	{ "chains", cqs_table_chains, show_chain },
	{ "incidents", cqs_table_incidents, show_incident },
	{ "hints", cqs_table_hints, show_hint },
};

static void *rows_start(struct seq_file *file, loff_t *position)
{
	struct reader *reader = file->private;

	reader->cursor.index = *position;
	if (!reader->view->table(&reader->cursor))
		return NULL;
	*position = reader->cursor.index;
	return reader;
}

static void *rows_next(struct seq_file *file, void *reader, loff_t *position)
{
	++*position;
	return rows_start(file, position);
}

static void rows_stop(struct seq_file *file, void *reader)
{
}

static int rows_show(struct seq_file *file, void *data)
{
	const struct reader *reader = data;

	reader->view->show(file, &reader->cursor);
	return 0;
}

static const struct seq_operations rows = {
	.start = rows_start,
	.next = rows_next,
	.stop = rows_stop,
	.show = rows_show,
};

static int view_open(struct inode *inode, struct file *file)
{
	struct reader *reader = __seq_open_private(file, &rows, sizeof(*reader));

	if (!reader)
		return -ENOMEM;
	reader->view = inode->i_private;
	return 0;
}

static const struct file_operations view_ops = {
	.owner = THIS_MODULE,
	.open = view_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = seq_release_private,
};

void cqs_debugfs_init(void)
{
	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (unsigned int i = 0; i < ARRAY_SIZE(views); i++)
		debugfs_create_file(views[i].name, 0400, folder, (void *)&views[i], &view_ops);
}

void cqs_debugfs_exit(void)
{
	debugfs_remove(folder);
}
