// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/wait.h>

#include "model/json.h"
#include "output/findings.h"
#include "output/processes.h"
#include "output/stat.h"
#include "run/summary.h"
#include "util/units.h"

#define MOST_PROCESSES_SHOWN 10

/* What is younger may only have been on its way. */
#define STILL_WAITING NSEC_PER_SEC

#define NO_VERBS                                                                                  \
	"cqscope: no process was seen to use verbs, so nothing was recorded. It cannot see a "    \
	"program that is linked statically, is setuid, or was started without this environment, " \
	"as on another machine. For the kernel's QPs, use 'cqscope watch'."

struct summary {
	struct cqs_stat stat;
	struct cqs_incident_list incidents;
	struct cqs_verdict verdict;
	u64 status;
};

static const struct cqs_type summary_type = CQS_TYPE(
	summary, CQS_INLINE(summary, stat, 0, cqs_stat),
	CQS_LIST(summary, incidents, "incidents", 0, cqs_incident),
	CQS_INLINE(summary, verdict, 0, cqs_verdict), CQS_VALUE(summary, status, "status", 0));

void cqs_run_print_json(const struct cqs_run_result *result, const struct cqs_verdict *verdict)
{
	struct summary summary = { result->whole->stat, result->whole->incidents.incidents,
				   *verdict };
	int status = result->command.status;

	summary.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	summary.stat.status.iser = NULL;
	summary.stat.status.processes.at = summary.stat.status.processes.at ?:
						   cqs_pool_alloc(result->whole->pool, 0);
	cqs_print_json_line(&summary_type, &summary);
}

static void print_processes(const struct cqs_run_result *result)
{
	const struct cqs_processes *processes = &result->whole->stat.status.processes;
	struct cqs_pool *pool = result->whole->pool;
	struct cqs_grid grid = cqs_processes_grid(pool, processes, MOST_PROCESSES_SHOWN);
	u64 nr = processes->nr + result->nr_only_counted;

	printf("\ncqscope: %s %s used verbs.\n", cqs_count_text(nr),
	       nr == 1 ? "process" : "processes");
	cqs_grid_print(&grid);
	if (nr > MOST_PROCESSES_SHOWN)
		printf("and %s more\n", cqs_count_text(nr - MOST_PROCESSES_SHOWN));
	putchar('\n');
}

static void print_traffic(const struct cqs_stat *stat)
{
	bool has_requests = cqs_counts_sum(&stat->traffic.totals.counters.posted) ||
			    cqs_counter(&stat->traffic.totals.counters, CQS_REJECTED);
	u64 nr_qps = 0, nr_unrecorded = 0;

	cqs_list_for_each(process, &stat->status.processes) {
		nr_qps += process->qps;
		nr_unrecorded += !!process->unrecorded;
	}
	if (has_requests)
		cqs_stat_print_owners(&stat->traffic, 0);
	else
		puts(nr_qps || nr_unrecorded ? "No work request was seen." : "No QP was created.");
}

static void print_waiting(const struct cqs_recording *whole)
{
	u64 requests = 0, commands = 0, oldest_ns = 0;

	cqs_list_for_each(each, &whole->pending.pending) {
		if (!each->group.idle && each->group.age_ns >= STILL_WAITING) {
			requests += each->group.count;
			oldest_ns = MAX(oldest_ns, each->group.age_ns);
		}
	}
	cqs_list_for_each(each, &whole->pending.commands) {
		if (!each->command.idle && each->command.age_ns >= STILL_WAITING) {
			commands++;
			oldest_ns = MAX(oldest_ns, each->command.age_ns);
		}
	}
	if (requests || commands)
		printf("Still waiting at the end: %s and %s, the oldest for %s.\n",
		       cqs_counted(whole->pool, requests, "request"),
		       cqs_counted(whole->pool, commands, "command"), cqs_time_text(oldest_ns));
}

static bool has_survivors(const struct cqs_processes *processes)
{
	cqs_list_for_each(process, processes) {
		if (!cqs_process_has_ended(process))
			return true;
	}
	return false;
}

static bool has_recorded_any(const struct cqs_processes *processes)
{
	cqs_list_for_each(process, processes) {
		if (!process->unrecorded || cqs_text_is(process->unrecorded, "too_many_devices"))
			return true;
	}
	return false;
}

static void print_saved(const struct cqs_run_result *result)
{
	const char *path = result->first_saved;

	if (result->nr_saved == 1)
		printf("Saved %s.\n", path);
	else if (result->nr_saved)
		printf("Saved %s captures in %.*s.\n", cqs_count_text(result->nr_saved),
		       (int)(strrchr(path, '/') - path), path);
}

void cqs_run_print(const struct cqs_run_result *result, const struct cqs_verdict *verdict)
{
	const struct cqs_recording *whole = result->whole;
	const struct cqs_status *status = &whole->stat.status;

	if (!status->processes.nr) {
		cqs_paragraph(0, NO_VERBS);
		return;
	}
	print_processes(result);
	print_traffic(&whole->stat);
	cqs_stat_print_losses(status);
	cqs_processes_print_remarks(&status->processes);
	if (has_survivors(&status->processes))
		cqs_paragraph(
			0,
			"What still runs is no longer recorded: keep it in the foreground, or wait for it.");
	if (result->nr_only_counted)
		printf("Of %s later processes, only the counts were looked at together with the rest.\n",
		       cqs_count_text(result->nr_only_counted));
	putchar('\n');
	cqs_list_for_each(finding, &verdict->findings)
		cqs_finding_print(finding);
	if (!verdict->findings.nr && has_recorded_any(&status->processes))
		puts("Findings: none in what was recorded.");
	print_waiting(whole);
	print_saved(result);
}

const char *cqs_run_blind_spot(const struct cqs_run_result *result)
{
	const struct cqs_recording *whole = result->whole;
	const struct cqs_status *status = &whole->stat.status;

	if (!status->processes.nr)
		return "no process was seen to use verbs";
	cqs_list_for_each(process, &status->processes) {
		if (cqs_process_has_gap(process))
			return cqs_pool_format(whole->pool, "%s was not fully recorded",
					       cqs_process_text(whole->pool, process));
	}
	if (status->missed)
		return "some queues could not be followed";
	if (status->lost || whole->events->lost)
		return "records were lost";
	return NULL;
}
