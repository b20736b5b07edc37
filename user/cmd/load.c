// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include "cmd/job.h"
#include "model/load.h"
#include "output/load.h"
#include "util/units.h"
#include "util/wait.h"

#define MAX_RUNS 1000
#define POLL_NS (100 * NSEC_PER_MSEC)
#define DEFAULT_DURATION (10 * NSEC_PER_SEC)

enum {
	RW = CQS_FIRST_FREE_KEY,
	RANDOM,
	INTERVAL,
	RUNS
};
enum rw {
	READ,
	WRITE,
	MIX
};

static const char *const rw_names[] = { "read", "write", "mix" };

struct load {
	struct cqs_job job;
	enum rw rw;
	u64 interval_ns;
	u64 runs;
	bool interrupted;
	json_t *settings;
};

static const struct argp_option options[] = {
	{ .doc = "Where:", .group = 1 },
	{ "address", CQS_SETS(ADDRESS), "ADDRESS[:PORT]", 0,
	  "The target's address; without --target, a local one" },
	{ "target", CQS_SETS(TARGET_NAME), "IQN", 0,
	  "The target (default: a private one, on RAM)" },
	{ "lun", CQS_SETS(LUN), "N", 0, "Its logical unit (default 0)" },
	{ "initiator", CQS_SETS(INITIATOR_NAME), "IQN", 0, "The name to log in with" },
	{ "overwrite", CQS_SETS(OVERWRITE), NULL, 0,
	  "Allow writes to --target, destroying its data" },
	{ "size", CQS_SETS(SIZE), "SIZE", 0,
	  "Use so much of the disk (default: all; 16MiB if private or verified)" },
	{ .doc = "What:", .group = 2 },
	{ "rw", RW, "read|write|mix", 0, "Default: read" },
	{ "read-percent", CQS_SETS(READ_PERCENT), "N", 0,
	  "The share of reads in a mix (default 50)" },
	{ "bs", CQS_SETS(BLOCK_SIZE), "SIZE", 0, "Bytes in each I/O (default 4k)" },
	{ "depth", CQS_SETS(DEPTH), "N", 0, "I/Os in flight on each connection (default 16)" },
	{ "connections", CQS_SETS(CONNECTIONS), "N", 0, "Default: 1" },
	{ "sequential", CQS_SETS(SEQUENTIAL), NULL, 0, "Sequential offsets" },
	{ "random", RANDOM, NULL, 0, "Random offsets (the default)" },
	{ "seed", CQS_SETS(SEED), "N", 0,
	  "For offsets, the mix and the data (default: a new one)" },
	{ "rate", CQS_SETS(RATE), "IOPS", 0,
	  "An open loop: latency counts from when each was due" },
	{ "verify", CQS_SETS(VERIFY), NULL, 0, "Fill the disk first, and check every byte read" },
	{ "local-invalidate", CQS_SETS(LOCAL_INVALIDATE), NULL, 0, "Decline Send with Invalidate" },
	{ .doc = "How long:", .group = 3 },
	{ "ios", CQS_SETS(IOS), "N", 0, "So many I/Os, over all connections" },
	{ "time", CQS_SETS(DURATION), "TIME", 0, "Or so long (default 10s)" },
	{ "warmup", CQS_SETS(WARMUP), "TIME", 0, "First run so long without measuring" },
	{ "timeout", CQS_SETS(TIMEOUT), "TIME", 0,
	  "Fail if the target is silent so long (default 30s)" },
	{ "interval", INTERVAL, "TIME", 0, "Print IOPS and latency this often" },
	{ "runs", RUNS, "N", 0, "Repeat it all, and keep each run's figures for 'compare'" },
	{},
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct load *load = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &load->job;
	else if (key == RW)
		load->rw = cqs_command_choice("--rw", text, rw_names, ARRAY_SIZE(rw_names));
	else if (key == RANDOM)
		cqs_request_set(&load->job.request, CQS_A_SEQUENTIAL, false);
	else if (key == INTERVAL)
		load->interval_ns = cqs_command_interval(text);
	else if (key == RUNS)
		load->runs = cqs_units_argument(CQS_COUNT, "runs", text, 1, MAX_RUNS);
	else
		return cqs_job_parse(&load->job, options, key, text);
	return 0;
}

static const struct argp argp = {
	.options = options,
	.parser = parse,
	.doc = "Run an iSER load from the kernel, and report IOPS and latency. Ctrl-C ends it "
	       "early, with its result.\v"
	       "Examples:\n"
	       "  cqscope load --address 192.0.2.1 --rw mix --ios 20k --verify\n"
	       "  cqscope load --address 192.0.2.2 --target iqn.2026-12.com.example:disk \\\n"
	       "          --rate 50k --warmup 5s --time 1min --interval 1s\n"
	       "  cqscope load --address 192.0.2.1 --fault bad-rkey --fault-at 1000",
	.children = (const struct argp_child[]){ { &cqs_fault_argp, 0, "Faults:", 4 }, {} },
};

static void set_defaults(struct load *load)
{
	struct cqs_request *request = &load->job.request;
	const struct {
		enum cqs_attribute type;
		u64 value;
	} defaults[] = {
		{ CQS_A_READ_PERCENT, load->rw == MIX ? 50 : 100 * (load->rw == READ) },
		{ CQS_A_BLOCK_SIZE, 4096 },
		{ CQS_A_DEPTH, 16 },
		{ CQS_A_CONNECTIONS, 1 },
		{ CQS_A_SEED, arc4random() },
		{ CQS_A_SEQUENTIAL, false },
		{ CQS_A_VERIFY, false },
		{ request->at[CQS_A_IOS].given ? CQS_A_IOS : CQS_A_DURATION, DEFAULT_DURATION },
	};

	if (request->at[CQS_A_READ_PERCENT].given && load->rw != MIX)
		cqs_die_usage("--read-percent is for a mix\nadd --rw mix");
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++) {
		if (!request->at[defaults[i].type].given)
			cqs_request_set(request, defaults[i].type, defaults[i].value);
	}
	request->at[CQS_A_WARMUP].given = request->at[CQS_A_WARMUP].number;
}

static void check(const struct cqs_value *at)
{
	u64 in_flight =
		at[CQS_A_BLOCK_SIZE].number * at[CQS_A_DEPTH].number * at[CQS_A_CONNECTIONS].number;
	bool is_foreign = at[CQS_A_TARGET_NAME].given, writes = at[CQS_A_READ_PERCENT].number < 100;

	if (!at[CQS_A_ADDRESS].given)
		cqs_die_usage(
			"--address is missing\ngive an address of a local RDMA device, or a target's");
	if (at[CQS_A_IOS].given && at[CQS_A_DURATION].given)
		cqs_die_usage("--ios and --time both say when to end\ngive one of them");
	if (in_flight > CQS_MAX_IN_FLIGHT)
		cqs_die_usage("--bs times --depth times --connections is %s\nlower it to %s",
			      cqs_size_text(in_flight), cqs_size_text(CQS_MAX_IN_FLIGHT));
	if (is_foreign && !at[CQS_A_OVERWRITE].given && (writes || at[CQS_A_VERIFY].number))
		cqs_die_usage(
			"%s would destroy the data on %s\nif that is what you want, add --overwrite",
			writes ? "writing" : "--verify fills the disk first, which",
			(const char *)at[CQS_A_TARGET_NAME].bytes);
	if (is_foreign && !writes && at[CQS_A_FAULT].number == CQS_FAULT_CORRUPT_DATA)
		cqs_die_usage("an initiator can only corrupt what it writes\nadd --rw mix");
	if (at[CQS_A_FAULT_AT].number > at[CQS_A_IOS].number && at[CQS_A_IOS].given &&
	    !at[CQS_A_WARMUP].given)
		cqs_die_usage(
			"the load would end before its fault\nraise --ios, or lower --fault-at");
}

static void show_interval(const json_t *status, const json_t *before)
{
	json_t *figures = cqs_load_figures(status, before);
	double elapsed = (double)cqs_number(status, "duration_ns") / NSEC_PER_SEC;
	char *label = cqs_format("%.1f s", elapsed);

	json_object_set_new(figures, "elapsed", json_real(elapsed));
	cqs_load_show_progress(NULL, NULL);
	if (cqs_wants_json)
		cqs_json_print_line(figures);
	else
		cqs_load_print_line(label, figures);
	free(label);
	json_decref(figures);
}

static void pause_for(struct load *load, u64 ns)
{
	if (load->interrupted) {
		usleep(ns / 1000);
	} else if (!cqs_wait(-1, cqs_now_ns() + ns)) {
		load->interrupted = true;
		cqs_kernel_call(CQS_CMD_LOAD_STOP, NULL);
	}
}

/* Returns the final status. Intervals are of the load's own clock, which starts after the warm-up. */
static json_t *run(struct load *load)
{
	u64 interval_ns = load->interval_ns ?: CQS_FOR_EVER, next_ns = interval_ns;
	json_t *status, *before = json_object();

	cqs_job_start(&load->job, CQS_CMD_LOAD_START);
	while (!cqs_flag(status = cqs_kernel_call(CQS_CMD_LOAD_STATUS, NULL), "done")) {
		u64 elapsed_ns = cqs_number(status, "duration_ns");

		if (elapsed_ns >= next_ns) {
			show_interval(status, before);
			json_decref(before);
			before = json_incref(status);
			next_ns = roundup(elapsed_ns + 1, interval_ns);
		}
		cqs_load_show_progress(status, load->settings);
		json_decref(status);
		pause_for(load, MIN(POLL_NS, next_ns - elapsed_ns));
	}
	cqs_load_show_progress(NULL, NULL);
	json_decref(before);
	cqs_kernel_disconnect();
	return status;
}

static json_t *run_all(struct load *load)
{
	json_t *sum = json_object(), *runs = json_array(), *result;

	for (u64 i = 1; i <= (load->runs ?: 1) && !load->interrupted && !cqs_load_failed(sum);
	     i++) {
		json_t *status = run(load), *figures = cqs_load_figures(status, NULL);
		char *label = cqs_format("run %llu", i);

		if (load->runs && !cqs_wants_json)
			cqs_load_print_line(label, figures);
		json_array_append_new(runs, figures);
		cqs_load_add(sum, status);
		json_decref(status);
		free(label);
	}
	result = cqs_load_figures(sum, NULL);
	json_object_update_new(result, json_pack("{sssbsO}", "device", cqs_string(sum, "device"),
						 "interrupted", load->interrupted, "settings",
						 load->settings));
	if (load->runs)
		json_object_set(result, "runs", runs);
	json_decref(runs);
	json_decref(sum);
	return result;
}

int cqs_cmd_load(int argc, char **argv)
{
	struct load load = {};
	json_t *result;
	bool failed;

	cqs_command_parse(&argp, argc, argv, &load);
	set_defaults(&load);
	check(load.job.request.at);
	load.settings = cqs_job_settings(&load.job);
	json_object_set_new(load.settings, "rw", json_string(rw_names[load.rw]));

	cqs_wait_catch_signals();
	result = run_all(&load);
	if (!cqs_wants_json)
		cqs_load_print(result);
	else if (load.interval_ns)
		cqs_json_print_line(result);
	else
		cqs_json_print(result);
	failed = cqs_load_failed(result);
	if (failed)
		cqs_warn("the load failed: %s", *cqs_string(result, "failure") ?
							cqs_string(result, "failure") :
							"some I/Os never ended");
	json_decref(result);
	json_decref(load.settings);
	return failed ? CQS_EXIT_FAILED : 0;
}
