// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "cmd/command.h"
#include "cmd/filter.h"
#include "cmd/source.h"
#include "kernel/family.h"
#include "live/evidence.h"
#include "live/work.h"
#include "model/interval.h"
#include "output/history.h"
#include "output/ports.h"
#include "output/qps.h"
#include "output/stat.h"
#include "util/units.h"
#include "util/wait.h"

/* For so long after its last sign, a finding is among the metrics. */
#define FINDINGS_LAST (600 * NSEC_PER_SEC)

enum {
	PROMETHEUS = CQS_LONG_ONLY,
	QPS,
	HISTORY,
	SINCE,
	OWNER
};

struct options {
	u64 interval_ns;
	u64 count;
	bool prometheus;
	bool qps;
	bool history;
	struct cqs_since since;
	struct cqs_filter owners;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == 'i')
		options->interval_ns = cqs_command_interval(text);
	else if (key == 'n')
		options->count = cqs_units_argument(CQS_COUNT, "count", text, 1, UINT32_MAX);
	else if (key == PROMETHEUS)
		options->prometheus = true;
	else if (key == QPS)
		options->qps = true;
	else if (key == HISTORY)
		options->history = true;
	else if (key == SINCE)
		options->since = cqs_since_parse(text);
	else if (key == OWNER)
		cqs_filter_add(&options->owners, "owner", text);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "interval", 'i', "TIME", 0, "Print rates this often, until interrupted" },
			{ "count", 'n', "N", 0, "Stop after so many intervals" },
			{ "prometheus", PROMETHEUS, NULL, 0, "Print metrics for Prometheus" },
			{ "qps", QPS, NULL, 0,
			  "List each QP with its state and both addresses, and each CQ" },
			{ "history", HISTORY, NULL, 0,
			  "Print a row for each second and owner, of the last 17 minutes or more" },
			{ "since", SINCE, "TIME", 0, "With --history. " CQS_SINCE_HELP },
			{ "owner", OWNER, "OWNER", 0, "With --history. Only these modules" },
			{},
		},
	.parser = parse,
	.args_doc = "[FILE]",
	.doc = "Show counters, bytes, memory regions, and the latency of requests and commands, by owner and by QP.\v"
	       "Examples:\n"
	       "  cqscope stat\n"
	       "  cqscope stat --qps\n"
	       "  cqscope stat --interval 1s\n"
	       "  cqscope stat --history --since 2min\n"
	       "  cqscope stat --prometheus >cqscope.tmp && mv cqscope.tmp cqscope.prom",
	.children = (const struct argp_child[]){ { &cqs_source_argp }, {} },
};

struct line {
	struct cqs_stat stat;
	struct cqs_interval interval;
};

static const struct cqs_type line_type =
	CQS_TYPE(line, CQS_INLINE(line, stat, 0, cqs_stat),
		 CQS_OBJECT(line, interval, "interval", 0, cqs_interval));

static void show_interval(const struct cqs_recording *now, const struct cqs_recording *before,
			  u64 elapsed_ns)
{
	struct line line = { now->stat };

	line.interval.traffic = cqs_stat_since(now->pool, &now->stat, &before->stat);
	line.interval.seconds = (double)elapsed_ns / NSEC_PER_SEC;
	if (cqs_wants_json) {
		cqs_print_json_line(&line_type, &line);
		return;
	}
	cqs_stat_print_owners(&line.interval.traffic, line.interval.seconds);
	cqs_stat_print_losses(&now->stat.status);
	putchar('\n');
	cqs_flush();
}

static void show_rates(const struct options *options)
{
	struct cqs_recording *before = cqs_source_open(cqs_live_stat);
	u64 then = cqs_now_ns();

	if (!cqs_is_recording(&before->stat.status))
		cqs_warn("no device is being watched\n'cqscope watch' starts recording");
	cqs_wait_catch_signals();
	for (u64 i = 0; i < (options->count ?: UINT64_MAX); i++) {
		struct cqs_recording *now;
		u64 time;

		if (!cqs_wait(-1, then + options->interval_ns))
			break;
		now = cqs_source_open(cqs_live_stat);
		time = cqs_now_ns();
		show_interval(now, before, time - then);
		cqs_recording_free(before);
		before = now;
		then = time;
	}
	cqs_recording_free(before);
}

static void read_metrics(struct cqs_recording *recording)
{
	/* First, as it finds the QPs that have gone to the error state unnoticed. */
	cqs_live_pending_quickly(recording, 0);
	cqs_live_stat(recording);
	cqs_live_region_totals(recording);
	if (!recording->lacks_module && cqs_kernel_is_first_release())
		cqs_live_incidents(recording);
	else
		cqs_live_telling_incidents(recording, cqs_wall_ns() - FINDINGS_LAST);
}

static void show_metrics(void)
{
	struct cqs_recording *recording = cqs_source_open(read_metrics);
	struct cqs_verdict verdict = {};

	cqs_prometheus_print(recording);
	if (recording->is_live)
		verdict = cqs_live_verdict(recording, cqs_wall_ns() - FINDINGS_LAST);
	else if (recording->events)
		verdict = cqs_why(cqs_fleet_of(recording),
				  &(struct cqs_why_options){ CQS_DEFAULT_STUCK_NS });
	if (recording->events)
		cqs_prometheus_print_findings(&verdict.findings);
	cqs_recording_free(recording);
}

static const struct cqs_type counts_type =
	CQS_TYPE(cqs_recording, CQS_INLINE(cqs_recording, stat, 0, cqs_stat),
		 CQS_LIST(cqs_recording, ports, "ports", 0, cqs_port, CQS_OPTIONAL));

static void print_counts(const struct cqs_recording *recording)
{
	cqs_stat_print(&recording->stat);
	cqs_ports_print(&recording->ports);
}

static void print_qps(const struct cqs_recording *recording)
{
	cqs_qps_print(&recording->stat);
}

static void show_counts(const struct options *options)
{
	bool shows_states = options->qps || cqs_wants_json;
	struct cqs_recording *recording =
		cqs_source_open(shows_states ? cqs_live_stat_queried : cqs_live_stat);

	if (recording->is_live) {
		cqs_live_ports(recording);
		cqs_live_region_totals(recording);
	}
	cqs_command_print(&counts_type, recording, options->qps ? print_qps : print_counts);
	cqs_recording_free(recording);
}

static const struct cqs_type history_type =
	CQS_TYPE(cqs_recording, CQS_LIST(cqs_recording, history, "history", 0, cqs_second));

static void show_history(const struct options *options)
{
	struct cqs_recording *recording = cqs_source_open(cqs_live_history);
	u64 since_ns = cqs_since_time(&options->since, recording);
	struct cqs_seconds *history = &recording->history;

	if (recording->lacks_module)
		cqs_die("programs under 'run' keep no history\n"
			"for their rates as they go: cqscope stat --interval 1s");
	if (recording->programs.nr || recording->stat.status.processes.nr)
		cqs_warn("programs under 'run' keep no history, so only the kernel's is shown");
	if (!history->at)
		cqs_die("%s has no history: it is of a cqscope that kept none",
			cqs_source_path() ?: "the module that is loaded");
	cqs_list_keep(second, history,
		      second->time_ns + NSEC_PER_SEC > since_ns &&
			      cqs_filter_passes(&options->owners, second->owner));
	if (cqs_wants_json)
		cqs_print_json(&history_type, recording);
	else
		cqs_history_print(history);
	cqs_recording_free(recording);
}

int cqs_cmd_stat(int argc, char **argv)
{
	static struct options options;

	cqs_command_parse(&argp, argc, argv, &options);
	if (options.prometheus && (options.interval_ns || cqs_wants_json))
		cqs_die_usage("--prometheus goes with neither --interval nor --json");
	if (options.qps && (options.interval_ns || options.prometheus))
		cqs_die_usage(
			"--qps goes with neither --interval nor --prometheus\n'cqscope top' shows each QP's rates");
	if (options.history && (options.interval_ns || options.prometheus || options.qps))
		cqs_die_usage("--history goes with none of --interval, --prometheus and --qps");
	if ((options.since.ns || options.owners.nr) && !options.history)
		cqs_die_usage("--since and --owner need --history");
	if (options.count && !options.interval_ns)
		cqs_die_usage("--count needs --interval");
	if (options.interval_ns && !cqs_source_is_live())
		cqs_die_usage("a capture holds one moment, so it has no --interval");

	if (options.prometheus)
		show_metrics();
	else if (options.history)
		show_history(&options);
	else if (options.interval_ns)
		show_rates(&options);
	else
		show_counts(&options);
	return 0;
}
