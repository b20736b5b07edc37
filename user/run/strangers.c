// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>

#include "kernel/machine.h"
#include "kernel/ports.h"
#include "kernel/resources.h"
#include "run/folder.h"
#include "run/strangers.h"
#include "util/wait.h"

#define MOST_GENERATIONS 64

/* 0 if it has gone. The file begins "PID (NAME) STATE PARENT", and a name may hold anything. */
static long parent_of(long pid)
{
	char *path = cqs_format("/proc/%ld/stat", pid), *line = cqs_machine_line(path);
	const char *rest = line ? strrchr(line, ')') : NULL;
	long parent = rest && strlen(rest) > strlen(") S ") ? strtol(rest + 4, NULL, 10) : 0;

	free(line);
	free(path);
	return parent;
}

static bool descends(long pid, pid_t root)
{
	for (int i = 0; i < MOST_GENERATIONS && pid > 1 && pid != root; i++)
		pid = parent_of(pid);
	return pid == root;
}

static int by_pid(const void *left, const void *right)
{
	const struct cqs_glanced_qp *a = left, *b = right;

	return cqs_compare_numbers(a->id.pid.value, b->id.pid.value);
}

/* An inner 'run' may just have taken the segment of one that has ended. */
static bool is_stranger(u64 pid, pid_t root)
{
	return descends((long)pid, root) && !cqs_process_has_segment(pid) && parent_of((long)pid);
}

/* One that starts to use verbs meanwhile has its segment before its first QP. */
struct cqs_processes cqs_find_strangers(struct cqs_pool *pool, pid_t root)
{
	struct cqs_texts devices = cqs_sysfs_devices(pool);
	struct cqs_processes owners = {};
	struct cqs_glance glance = {};
	u64 now_ns = cqs_wall_ns();

	cqs_list_for_each(device, &devices)
		cqs_resources_read_qps(pool, *device, &glance);
	cqs_list_sort(&glance.qps, by_pid);
	cqs_list_for_each(qp, &glance.qps) {
		struct cqs_process *last = owners.nr ? &owners.at[owners.nr - 1] : NULL;
		u64 pid = qp->id.pid.value;

		if (last && last->pid == pid)
			last->qps++;
		else if (pid)
			*cqs_list_add(pool, &owners) = (struct cqs_process){
				.id = pid,
				.pid = pid,
				.program = qp->id.owner,
				.state = "running",
				.started_ns = now_ns,
				.read_ns = now_ns,
				.qps = 1,
				.unrecorded = "not_preloaded",
			};
	}
	cqs_list_keep(owner, &owners, is_stranger(owner->pid, root));
	return owners;
}
