// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "cmd/source.h"
#include "kernel/family.h"
#include "kernel/sysfs.h"
#include "output/devices.h"
#include "output/incidents.h"
#include "output/stat.h"
#include "util/child.h"

#define MAX_NAME_LEN 63

enum {
	FAIL_ON_ERROR = CQS_LONG_ONLY
};

struct options {
	char *devices[CQS_MAX_WATCHED_NAMES + 1];
	size_t nr_devices;
	bool fail_on_error;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == FAIL_ON_ERROR)
		options->fail_on_error = true;
	else if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	else if (options->nr_devices == CQS_MAX_WATCHED_NAMES)
		cqs_die_usage("more than %d devices are named\nname none to watch them all",
			      CQS_MAX_WATCHED_NAMES);
	else if (strlen(text) > MAX_NAME_LEN)
		cqs_die_usage("no device has a name of more than %d bytes", MAX_NAME_LEN);
	else
		options->devices[options->nr_devices++] = text;
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "fail-on-error", FAIL_ON_ERROR, NULL, 0,
			  "Exit 1 if COMMAND succeeds, but there was an incident of kind error or event" },
			{},
		},
	.parser = parse,
	.args_doc = "[DEVICE...]\n[DEVICE...] -- COMMAND...",
	.doc = "Record the work requests of the kernel's RDMA consumers, on the devices named or on "
	       "all, later ones too. With a COMMAND, record only while it runs, print a summary, "
	       "and exit with its status.\v"
	       "Examples:\n"
	       "  cqscope watch\n"
	       "  cqscope watch mlx5_0\n"
	       "  cqscope watch --fail-on-error -- fio job.fio",
	.children = (const struct argp_child[]){ { &cqs_source_lines_argp }, {} },
};

/* What happened while a command ran. */
struct summary {
	struct cqs_stat stat;
	struct cqs_incident_list incidents;
	u64 status;
};

static const struct cqs_type summary_type =
	CQS_TYPE(summary, CQS_INLINE(summary, stat, 0, cqs_stat),
		 CQS_LIST(summary, incidents, "incidents", 0, cqs_incident),
		 CQS_VALUE(summary, status, "status", 0));

static __noreturn void die_of_unknown_device(const struct options *options,
					     const struct cqs_status *status)
{
	char *names = cqs_devices_text(status, false);
	const char *unknown = options->devices[0];

	for (size_t i = options->nr_devices; i--;) {
		bool exists = false;

		cqs_list_for_each(device, &status->devices)
			exists |= !strcmp(device->name, options->devices[i]);
		unknown = exists ? unknown : options->devices[i];
	}
	cqs_die("no RDMA device is named '%s'\n%s%s", unknown,
		*names ? "this machine has: " : CQS_HOW_TO_MAKE_A_DEVICE, names);
}

/* Returns a recording that has the status. */
static struct cqs_recording *start(const struct options *options, bool is_temporary)
{
	struct cqs_request request = { .devices = options->nr_devices ? options->devices : NULL };
	struct cqs_recording *recording;
	int err;

	cqs_request_set(&request, CQS_A_TEMPORARY, is_temporary);
	err = cqs_kernel_try(CQS_CMD_WATCH, &request);
	if (err && err != ENODEV)
		cqs_die("%s", cqs_kernel_complaint());
	recording = cqs_source_open(cqs_live_status);
	if (err)
		die_of_unknown_device(options, &recording->stat.status);
	if (!recording->devices.nr)
		cqs_warn("there is no RDMA device yet; one that comes will be watched\n%s",
			 CQS_HOW_TO_MAKE_A_DEVICE);
	return recording;
}

static struct summary summarize(struct cqs_recording *now, const struct cqs_stat *before)
{
	struct summary summary = { .stat.status = now->stat.status };

	if (cqs_stat_was_reset(&now->stat, before))
		cqs_warn("the record was reset while the command ran\n"
			 "the summary lacks the counts and incidents from before that");
	summary.stat.traffic = cqs_stat_since(now->pool, &now->stat, before);
	summary.stat.status.iser = NULL;
	cqs_live_incidents(now);
	summary.incidents = now->incidents.incidents;
	cqs_list_keep(incident, &summary.incidents,
		      incident->id > before->status.last_incident.value);
	cqs_source_name_frames(now, &summary_type, &summary);
	return summary;
}

static void print_summary(const struct summary *summary)
{
	size_t teardowns = 0;

	putchar('\n');
	cqs_stat_print_owners(&summary->stat.traffic, 0);
	putchar('\n');
	cqs_list_for_each(incident, &summary->incidents) {
		if (cqs_incident_is(incident, "teardown"))
			teardowns++;
		else
			cqs_incident_print(incident);
	}
	printf("Incidents: %zu, of which %zu orderly teardowns.\n", summary->incidents.nr,
	       teardowns);
	cqs_stat_print_losses(&summary->stat.status);
}

static int watch_command(const struct options *options, char *const *command)
{
	struct cqs_recording *before = start(options, true), *after;
	struct summary summary;
	int status;

	cqs_live_stat(before);
	status = cqs_child_run(command);
	after = cqs_source_open(cqs_live_stat);
	summary = summarize(after, &before->stat);
	summary.status = status;
	cqs_list_for_each(incident, &summary.incidents) {
		if (options->fail_on_error && cqs_incident_has_cause(incident))
			status = status ?: CQS_EXIT_FAILED;
	}
	cqs_command_print(&summary_type, &summary, print_summary);
	cqs_recording_free(after);
	cqs_recording_free(before);
	return status;
}

int cqs_cmd_watch(int argc, char **argv)
{
	struct options options = {};
	struct cqs_recording *recording;
	int own = 1;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;
	cqs_command_parse(&argp, own, argv, &options);
	if (own + 1 < argc)
		return watch_command(&options, argv + own + 1);
	if (own < argc || options.fail_on_error)
		cqs_die_usage("a command is missing\nfor example: cqscope watch -- fio job.fio");
	recording = start(&options, false);
	cqs_command_print(&cqs_status_devices_type, &recording->stat.status, cqs_devices_print);
	cqs_recording_free(recording);
	return 0;
}
