// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "capture/capture.h"
#include "cmd/chain_options.h"
#include "cmd/command.h"
#include "cmd/source.h"
#include "kernel/family.h"
#include "live/profile.h"
#include "util/child.h"
#include "util/replace.h"
#include "util/units.h"
#include "util/wait.h"

enum {
	COMM = CQS_LONG_ONLY,
	CAPACITY,
	SAVE,
};

struct options {
	struct cqs_request request;
	const char *source;
	char comm[CQS_MAX_COMM_LEN + 1];
	u64 time_ns;
	const char *capture;
	char *const *command;
};

static void set_count(struct options *options, enum cqs_attribute type, const char *option,
		      const char *text, u64 max)
{
	cqs_request_set(&options->request, type,
			cqs_units_argument(CQS_COUNT, option, text, 1, max));
}

/* The kernel cuts a task's name short in the same way. */
static void set_comm(struct options *options, const char *text)
{
	if (!*text)
		cqs_die_usage(
			"--comm cannot be empty\ngive a task's name, as 'ps -eo comm' shows it");
	snprintf(options->comm, sizeof(options->comm), "%s", text);
	options->request.at[CQS_A_COMM] = (struct cqs_value){ true, 0, options->comm };
}

static void set_source(struct options *options, const char *text)
{
	static const char *const sources[] = { "cpu", "offwake" };

	options->source =
		sources[cqs_command_choice("the profile", text, sources, ARRAY_SIZE(sources))];
	options->request.at[CQS_A_SOURCE] = (struct cqs_value){ true, 0, options->source };
}

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == 't')
		options->time_ns =
			cqs_units_argument(CQS_TIME, "time", text, NSEC_PER_MSEC, CQS_MAX_DURATION);
	else if (key == 'p')
		set_count(options, CQS_A_PID, "pid", text, INT_MAX);
	else if (key == 'F')
		set_count(options, CQS_A_FREQUENCY, "frequency", text, CQS_MAX_FREQUENCY);
	else if (key == CAPACITY)
		set_count(options, CQS_A_CAPACITY, "capacity", text, CQS_MAX_PROFILE_CAPACITY);
	else if (key == COMM)
		set_comm(options, text);
	else if (key == SAVE)
		options->capture = text;
	else if (key == ARGP_KEY_ARG && !options->source)
		set_source(options, text);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_list[] = {
	{ "time", 't', "TIME", 0, "For so long (default: until interrupted)" },
	{ "pid", 'p', "PID", 0, "Only this process, with all its threads, or only this thread" },
	{ "comm", COMM, "NAME", 0, "Only tasks of this name" },
	{ "frequency", 'F', "N", 0, "For cpu: samples a second on each CPU (default 99)" },
	{ "capacity", CAPACITY, "N", 0, "Keep so many different chains (default 16384)" },
	{ "save", SAVE, "FILE", 0,
	  "Also keep it in a capture, with all that was recorded, for 'chains' and 'report'" },
	{},
};

static const struct argp argp = {
	.options = option_list,
	.parser = parse,
	.args_doc = "cpu|offwake [-- COMMAND...]",
	.doc = "Show where the kernel runs (cpu), or where tasks wait and who wakes them (offwake). "
	       "With a COMMAND, profile the machine while it runs, and exit with its status.\v"
	       "Examples:\n"
	       "  cqscope profile cpu --time 10\n"
	       "  cqscope profile cpu --time 10 --format folded | flamegraph.pl >cpu.svg\n"
	       "  cqscope profile offwake --comm fio -- fio job.fio\n"
	       "  cqscope profile cpu --time 10 --save capture.json",
	.children = (const struct argp_child[]){ { &cqs_chains_format_argp },
						 { &cqs_source_lines_argp },
						 {} },
};

static bool is_cpu(const struct options *options)
{
	return !strcmp(options->source, "cpu");
}

/* A mistyped name should not cost the time of a profile. */
static void check_capture(const char *path)
{
	char *copy = cqs_format("%s", path);

	if (!*path)
		cqs_die_usage("--save needs a file's name\nfor example: --save capture.json");
	if (!cqs_is_stdout(path) && access(path, W_OK) && access(dirname(copy), W_OK))
		cqs_die("%s could not be written: %m", path);
	free(copy);
}

static void check(const struct options *options)
{
	if (!options->source)
		cqs_die_usage("which profile?\ngive cpu or offwake: cqscope profile cpu --time 10");
	if (options->request.at[CQS_A_FREQUENCY].given && !is_cpu(options))
		cqs_die_usage("offwake sees every wait, so it has no --frequency");
	if (options->command && !*options->command)
		cqs_die_usage(
			"a command is missing\nfor example: cqscope profile cpu -- fio job.fio");
	if (options->command && options->time_ns)
		cqs_die_usage("give either --time or a command");
	if (options->capture)
		check_capture(options->capture);
}

static void start(const struct options *options)
{
	int err = cqs_kernel_try(CQS_CMD_PROFILE_START, &options->request);

	if (err == ESRCH)
		cqs_die("no process or thread has id %llu\n"
			"for one that does not exist yet, give --comm",
			options->request.at[CQS_A_PID].number);
	if (err == ENOMEM)
		cqs_die("there is not enough memory for the profile\ngive a lower --capacity");
	if (err)
		cqs_die("%s", cqs_kernel_complaint());
}

/* What the command prints goes to stderr, since stdout is for the profile. */
static int run_command(char *const *command)
{
	int kept = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), status;

	dup2(STDERR_FILENO, STDOUT_FILENO);
	status = cqs_child_run(command);
	dup2(kept, STDOUT_FILENO);
	close(kept);
	return status;
}

static int let_run(const struct options *options)
{
	u64 deadline = options->time_ns ? cqs_now_ns() + options->time_ns : CQS_FOR_EVER;

	if (options->command)
		return run_command(options->command);
	if (!options->time_ns)
		cqs_warn("profiling; Ctrl-C ends it and prints the result");
	while (cqs_wait(-1, deadline) && cqs_now_ns() < deadline)
		continue;
	return 0;
}

/* Adds what the printers need to know of the request. */
static void describe(struct cqs_pool *pool, struct cqs_profile *profile,
		     const struct options *options)
{
	u64 frequency = options->request.at[CQS_A_FREQUENCY].number ?: CQS_DEFAULT_FREQUENCY;
	const struct cqs_value *pid = &options->request.at[CQS_A_PID];
	struct cqs_chains *chains = &profile->chains;
	char *comm = cqs_printable(options->comm);

	profile->only_pid = (struct cqs_optional_number){ pid->number, pid->given };
	profile->only_comm = *comm ? cqs_pool_text(pool, comm) : NULL;
	free(comm);
	if (is_cpu(options))
		chains->period_ns = cqs_known(NSEC_PER_SEC / frequency);
	if (chains->dropped)
		chains->dropped_advice = "raise --capacity, or give --pid or --comm";
}

static void warn_of_gaps(const struct cqs_profile *profile, const struct options *options)
{
	bool is_empty = !profile->chains.chains.nr && !profile->chains.dropped;

	if (is_empty && is_cpu(options))
		cqs_warn(
			"no sample is of work in the kernel: %llu were in user space, and %llu idle",
			profile->user_samples.value, profile->idle_samples.value);
	else if (is_empty)
		cqs_warn(
			"no such task left a CPU; a wait that began before the profile is not seen");
	if (profile->missed_cpus.value)
		cqs_warn("%llu CPUs were not sampled: the kernel refused their perf events",
			 profile->missed_cpus.value);
}

int cqs_cmd_profile(int argc, char **argv)
{
	struct cqs_recording *recording = cqs_live_new();
	struct options options = {};
	struct cqs_profile profile;
	int own = 1, status;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;
	options.command = own < argc ? argv + own + 1 : NULL;
	cqs_command_parse(&argp, own, argv, &options);
	check(&options);

	cqs_wait_catch_signals();
	start(&options);
	status = let_run(&options);
	profile = cqs_profile_finish(recording->pool);
	describe(recording->pool, &profile, &options);
	recording->profile = &profile;
	if (options.capture)
		cqs_live_everything(recording);
	else
		cqs_kernel_disconnect();
	cqs_source_name_frames(recording, &cqs_recording_type, recording);
	warn_of_gaps(&profile, &options);
	if (!options.capture || !cqs_is_stdout(options.capture))
		cqs_chains_show(&profile.chains, &cqs_profile_type, &profile);
	if (options.capture)
		cqs_capture_write(recording, options.capture);
	cqs_recording_free(recording);
	return status;
}
