// SPDX-License-Identifier: GPL-2.0
/* The tables as text, for a machine that has only cat. */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "control/chains.h"
#include "control/control.h"
#include "control/events.h"
#include "control/hints.h"
#include "control/incidents.h"
#include "control/ports.h"
#include "control/queues.h"
#include "control/status.h"

static const struct {
	const char *name;
	const struct cqs_table *table;
} files[] = {
	{ "counters", &cqs_table_status }, { "qps", &cqs_table_qps },
	{ "chains", &cqs_table_chains },   { "incidents", &cqs_table_incidents },
	{ "hints", &cqs_table_hints },	   { "events", &cqs_table_events },
	{ "ports", &cqs_table_ports },	   { "port_counters", &cqs_table_port_counters },
};

struct reader {
	const struct cqs_table *table;
	struct cqs_cursor cursor;
	u64 row[];
};

static struct dentry *folder;

static void *rows_start(struct seq_file *file, loff_t *position)
{
	struct reader *reader = file->private;

	reader->cursor.index = *position;
	if (!*position && reader->table->start) {
		int err = reader->table->start(&reader->cursor);

		if (err)
			return ERR_PTR(err);
	}
	if (!reader->table->read(&reader->cursor, reader->row))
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

	reader->table->show(file, reader->row);
	return 0;
}

static const struct seq_operations rows = {
	.start = rows_start,
	.next = rows_next,
	.stop = rows_stop,
	.show = rows_show,
};

static int table_open(struct inode *inode, struct file *file)
{
	const struct cqs_table *table = inode->i_private;
	struct reader *reader = __seq_open_private(file, &rows, sizeof(*reader) + table->row_size);

	if (!reader)
		return -ENOMEM;
	reader->table = table;
	return 0;
}

static int table_release(struct inode *inode, struct file *file)
{
	const struct reader *reader = ((struct seq_file *)file->private_data)->private;

	kvfree(reader->cursor.snapshot);
	return seq_release_private(inode, file);
}

static const struct file_operations table_ops = {
	.owner = THIS_MODULE,
	.open = table_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = table_release,
};

void cqs_debugfs_init(void)
{
	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (unsigned int i = 0; i < ARRAY_SIZE(files); i++)
		debugfs_create_file(files[i].name, 0400, folder, (void *)files[i].table,
				    &table_ops);
}

void cqs_debugfs_exit(void)
{
	debugfs_remove(folder);
}
