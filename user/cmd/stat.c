// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "cmd/command.h"
#include "model/live.h"
#include "model/source.h"
#include "model/stat.h"
#include "output/stat.h"
#include "util/units.h"
#include "util/wait.h"

enum {
	PROMETHEUS = CQS_LONG_ONLY
};

struct options {
	u64 interval_ns;
	u64 count;
	bool prometheus;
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
			{},
		},
	.parser = parse,
	.doc = "Show counters, and latency from post to completion, by owner and by QP.\v"
	       "Examples:\n"
	       "  cqscope stat\n"
	       "  cqscope stat --interval 1s\n"
	       "  cqscope stat --prometheus >cqscope.tmp && mv cqscope.tmp cqscope.prom",
	.children = (const struct argp_child[]){ { &cqs_source_argp }, {} },
};

static void show_interval(const json_t *now, const json_t *before, u64 elapsed_ns)
{
	json_t *change = cqs_stat_since(now, before);

	json_object_set_new(change, "seconds", json_real((double)elapsed_ns / NSEC_PER_SEC));
	if (cqs_wants_json) {
		json_t *line = json_deep_copy(now);

		cqs_stat_drop_histograms(line);
		cqs_stat_drop_histograms(change);
		json_object_set(line, "interval", change);
		cqs_json_print_line(line);
		json_decref(line);
	} else {
		cqs_stat_print_owners(change);
		cqs_stat_print_losses(now);
		putchar('\n');
		cqs_flush();
	}
	json_decref(change);
}

static void show_rates(const struct options *options)
{
	json_t *before = cqs_source_stat();
	u64 then = cqs_now_ns();

	if (!cqs_stat_is_watching(before))
		cqs_warn("no device is being watched\n'cqscope watch' starts recording");
	cqs_wait_catch_signals();
	for (u64 i = 0; i < (options->count ?: UINT64_MAX); i++) {
		json_t *now;
		u64 time;

		if (!cqs_wait(-1, then + options->interval_ns))
			break;
		now = cqs_source_stat();
		time = cqs_now_ns();
		show_interval(now, before, time - then);
		json_decref(before);
		before = now;
		then = time;
	}
	json_decref(before);
}

static void show_metrics(void)
{
	json_t *stat = cqs_source_stat();
	json_t *incidents = cqs_source_is_live() ? cqs_live_incidents() : cqs_source_incidents();
	json_t *pending = cqs_source_is_live() ? cqs_live_pending_quickly(0) :
						 cqs_source_pending(0);

	cqs_prometheus_print(stat, incidents, pending);
	json_decref(pending);
	json_decref(incidents);
	json_decref(stat);
}

int cqs_cmd_stat(int argc, char **argv)
{
	struct options options = {};
	json_t *stat;

	cqs_command_parse(&argp, argc, argv, &options);
	if (options.prometheus && (options.interval_ns || cqs_wants_json))
		cqs_die_usage("--prometheus goes with neither --interval nor --json");
	if (options.count && !options.interval_ns)
		cqs_die_usage("--count needs --interval");
	if (options.interval_ns && !cqs_source_is_live())
		cqs_die_usage("a capture holds one moment, so it has no --interval");

	if (options.prometheus) {
		show_metrics();
	} else if (options.interval_ns) {
		show_rates(&options);
	} else {
		stat = cqs_source_stat();
		cqs_stat_drop_histograms(stat);
		cqs_command_show(stat, cqs_stat_print);
	}
	return 0;
}
