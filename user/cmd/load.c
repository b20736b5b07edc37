// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cmd/adapter.h"
#include "cmd/load_run.h"
#include "output/load.h"
#include "output/sweep.h"
#include "util/units.h"
#include "util/wait.h"

#define MAX_RUNS 1000
#define DEFAULT_DURATION (10 * NSEC_PER_SEC)

enum {
	RW = CQS_FIRST_FREE_KEY,
	RANDOM,
	INTERVAL,
	RUNS,
	SOFT,
	CSV
};
enum rw {
	READ,
	WRITE,
	MIX
};

static const char *const rw_names[] = { "read", "write", "mix" };

struct load {
	struct cqs_load_plan plan;
	enum rw rw;
};

static const struct argp_option options[] = {
	{ .doc = "Where:", .group = 1 },
	{ "address", CQS_SETS(ADDRESS), "ADDRESS[:PORT]", 0,
	  "The target's address; without --target, a local one (default: the only RDMA device's)" },
	{ "device", CQS_SETS(DEVICE), "DEVICE", 0, "Send from this RDMA device" },
	{ "source", CQS_SETS(SOURCE_ADDRESS), "ADDRESS", 0, "Send from this local address" },
	{ "soft", SOFT, NULL, 0,
	  "Make a Soft-RoCE device for this load, and remove it afterwards" },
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
	{ "bs", CQS_SETS(BLOCK_SIZE), "SIZE[,...]", 0, "Bytes in each I/O (default 4k)" },
	{ "depth", CQS_SETS(DEPTH), "N[,...]", 0,
	  "I/Os in flight on each connection (default 16)" },
	{ "connections", CQS_SETS(CONNECTIONS), "N[,...]", 0, "Default: 1" },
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
	{ "csv", CSV, NULL, 0, "Print CSV, with a row for each load", -1 },
	{},
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct load *load = state->input;
	struct cqs_load_plan *plan = &load->plan;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &plan->job;
	else if (key == CQS_SETS(BLOCK_SIZE))
		plan->axes[CQS_AXIS_BLOCK_SIZE] =
			cqs_job_parse_values(CQS_A_BLOCK_SIZE, "bs", text);
	else if (key == CQS_SETS(CONNECTIONS))
		plan->axes[CQS_AXIS_CONNECTIONS] =
			cqs_job_parse_values(CQS_A_CONNECTIONS, "connections", text);
	else if (key == CQS_SETS(DEPTH))
		plan->axes[CQS_AXIS_DEPTH] = cqs_job_parse_values(CQS_A_DEPTH, "depth", text);
	else if (key == RW)
		load->rw = cqs_command_choice("--rw", text, rw_names, ARRAY_SIZE(rw_names));
	else if (key == RANDOM)
		cqs_request_set(&plan->job.request, CQS_A_SEQUENTIAL, false);
	else if (key == INTERVAL)
		plan->interval_ns = cqs_command_interval(text);
	else if (key == RUNS)
		plan->runs = cqs_units_argument(CQS_COUNT, "runs", text, 1, MAX_RUNS);
	else if (key == SOFT)
		plan->job.soft = true;
	else if (key == CSV)
		plan->is_csv = true;
	else
		return cqs_job_parse(&plan->job, options, key, text);
	return 0;
}

static const struct argp argp = {
	.options = options,
	.parser = parse,
	.doc = "Run an iSER load from the kernel, and report IOPS and latency. Ctrl-C ends it "
	       "early, with its result. A list for --bs, --depth or --connections makes a sweep: a load "
	       "for every combination, which 'report' can draw.\v"
	       "Examples:\n"
	       "  cqscope load\n"
	       "  cqscope load --soft --rw mix --ios 20k --verify\n"
	       "  cqscope load --device mlx5_0 --bs 4k,64k --depth 1,4,16,64 --time 5s\n"
	       "  cqscope load --address 192.0.2.2 --target iqn.2026-12.com.example:disk \\\n"
	       "          --rate 50k --warmup 5s --time 1min --interval 1s\n"
	       "  cqscope load --address 192.0.2.1 --fault bad-rkey --fault-at 1000",
	.children = (const struct argp_child[]){ { &cqs_fault_argp, 0, "Faults:", 4 }, {} },
};

static void set_defaults(struct load *load)
{
	struct cqs_request *request = &load->plan.job.request;
	const struct {
		enum cqs_attribute type;
		u64 value;
	} defaults[] = {
		{ CQS_A_READ_PERCENT, load->rw == MIX ? 50 : 100 * (load->rw == READ) },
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
	load->plan.rw = rw_names[load->rw];
}

static void complete_axes(struct cqs_load_plan *plan)
{
	static const u64 defaults[CQS_NR_AXES] = {
		[CQS_AXIS_BLOCK_SIZE] = 4096,
		[CQS_AXIS_CONNECTIONS] = 1,
		[CQS_AXIS_DEPTH] = 16,
	};

	for (int axis = 0; axis < CQS_NR_AXES; axis++) {
		if (!plan->axes[axis].nr)
			plan->axes[axis] = (struct cqs_job_values){ { defaults[axis] }, 1 };
		plan->is_sweep |= plan->axes[axis].is_list;
	}
}

static void check_plan(const struct cqs_load_plan *plan)
{
	u64 in_flight = 1;

	for (int axis = 0; axis < CQS_NR_AXES; axis++)
		in_flight *= plan->axes[axis].at[plan->axes[axis].nr - 1];
	if (in_flight > CQS_MAX_IN_FLIGHT)
		cqs_die_usage("--bs times --depth times --connections is %s%s\nlower it to %s",
			      plan->is_sweep ? "up to " : "", cqs_size_text(in_flight),
			      cqs_size_text(CQS_MAX_IN_FLIGHT));
	if (plan->is_csv && cqs_wants_json)
		cqs_die_usage("--csv and --json both say what to print\ngive one of them");
	if (plan->interval_ns && (plan->is_sweep || plan->is_csv))
		cqs_die_usage("--interval cannot go with %s\nleave out one of them",
			      plan->is_csv ? "--csv" : "a sweep");
}

static void check_request(const struct cqs_value *at)
{
	bool is_foreign = at[CQS_A_TARGET_NAME].given, writes = at[CQS_A_READ_PERCENT].number < 100;

	if (at[CQS_A_IOS].given && at[CQS_A_DURATION].given)
		cqs_die_usage("--ios and --time both say when to end\ngive one of them");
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

static void print(const struct cqs_load_plan *plan, const struct cqs_sweep *sweep)
{
	if (plan->is_csv)
		cqs_sweep_print_csv(sweep);
	else if (plan->is_sweep)
		cqs_command_print(&cqs_sweep_type, sweep, cqs_sweep_print);
	else if (plan->interval_ns && cqs_wants_json)
		cqs_print_json_line(&cqs_load_result_type, sweep->points.at);
	else
		cqs_command_print(&cqs_load_result_type, sweep->points.at, cqs_load_print);
}

int cqs_cmd_load(int argc, char **argv)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct load load = {};
	struct cqs_load_plan *plan = &load.plan;
	struct cqs_sweep sweep;

	cqs_command_parse(&argp, argc, argv, &load);
	set_defaults(&load);
	complete_axes(plan);
	cqs_adapter_check(&plan->job);
	check_request(plan->job.request.at);
	check_plan(plan);

	cqs_wait_catch_signals();
	cqs_adapter_choose(pool, &plan->job);
	sweep = cqs_load_run(pool, plan);
	print(plan, &sweep);
	if (sweep.failure)
		cqs_warn("the load failed: %s", sweep.failure);
	cqs_pool_free(pool);
	return sweep.failure ? CQS_EXIT_FAILED : 0;
}
