// SPDX-License-Identifier: GPL-2.0
#include "output/processes.h"
#include "util/units.h"

static void add_row(struct cqs_pool *pool, struct cqs_texts *cells,
		    const struct cqs_process *process)
{
	cqs_texts_add(pool, cells, "%llu", process->pid);
	cqs_texts_add(pool, cells, "%s", process->program);
	cqs_texts_add(pool, cells, "%s",
		      process->unrecorded && !process->qps ? "?" : cqs_count_text(process->qps));
	cqs_texts_add(pool, cells, "%s", process->memory ? cqs_size_text(process->memory) : "-");
	cqs_texts_add(pool, cells, "%s", cqs_process_fate(pool, process));
}

struct cqs_grid cqs_processes_grid(struct cqs_pool *pool, const struct cqs_processes *processes,
				   size_t most)
{
	static const char *const headings[] = {
		">PID", "PROGRAM", ">QPS", ">RECORDS", "STATE", NULL
	};
	struct cqs_grid grid = { headings };

	for (int is_plain = 0; is_plain < 2; is_plain++) {
		cqs_list_for_each(process, processes) {
			if (most && cqs_text_is(process->state, "exited") == is_plain) {
				add_row(pool, &grid.cells, process);
				most--;
			}
		}
	}
	return grid;
}

struct cqs_texts cqs_processes_remarks(struct cqs_pool *pool, const struct cqs_processes *processes)
{
	struct cqs_texts remarks = cqs_processes_unseen(pool, processes);

	cqs_list_for_each(remark, &remarks)
		*remark = cqs_pool_format(pool, "Could not see %s.", *remark);
	return remarks;
}

void cqs_processes_print_remarks(const struct cqs_processes *processes)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_texts remarks = cqs_processes_remarks(pool, processes);

	cqs_list_for_each(remark, &remarks)
		cqs_paragraph(0, *remark);
	cqs_pool_free(pool);
}
