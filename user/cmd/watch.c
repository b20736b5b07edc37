// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "cmd/source.h"
#include "kernel/family.h"
#include "kernel/sysfs.h"
#include "model/repeats.h"
#include "model/summary.h"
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
			  "Exit 1 if COMMAND succeeds, but a request failed or there was a fatal event, even if its record is gone" },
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

static bool is_later(const void *item, void *last_id)
{
	const struct cqs_incident *incident = item;

	return incident->id > *(const u64 *)last_id;
}

static struct cqs_summary summarize(struct cqs_recording *now, const struct cqs_stat *before)
{
	u64 last_id = before->status.last_incident.value;

	/* First, so that the counts hold all that the incidents show. */
	cqs_live_some_incidents(now, last_id + 1, is_later, &last_id);
	cqs_live_stat(now);
	return cqs_summarize(now->pool, &now->stat, before, &now->incidents.incidents);
}

static void print_summary(struct cqs_recording *now, const struct cqs_summary *summary)
{
	struct cqs_incident_list firsts = cqs_repeats_group(now->pool, &summary->incidents);
	size_t teardowns = 0, unconnected = 0;

	putchar('\n');
	cqs_stat_print_owners(&summary->stat.traffic, 0);
	putchar('\n');
	cqs_list_for_each(first, &firsts) {
		unconnected += cqs_qp_never_connected(&first->info) ? first->repeats.nr + 1 : 0;
		if (cqs_incident_is(first, "teardown")) {
			teardowns += first->repeats.nr + 1;
		} else {
			cqs_source_complete_incident(now, first, false);
			cqs_incident_print(first);
		}
	}
	printf("Incidents: %zu, of which %zu teardowns.\n", summary->incidents.nr, teardowns);
	if (unconnected)
		printf("QPs that never connected: %zu. 'cqscope events' shows why.\n", unconnected);
	if (summary->errors && !cqs_summary_causes(summary))
		printf("Errors: %llu, whose records were lost or reset, or began before the command.\n",
		       summary->errors);
	cqs_stat_print_losses(&summary->stat.status);
	cqs_stat_print_unseen(&summary->stat.status);
}

static void show_summary(struct cqs_recording *now, struct cqs_summary *summary)
{
	if (summary->was_reset)
		cqs_warn("the record was reset while the command ran\n"
			 "the summary lacks the counts and incidents from before that");
	if (!cqs_wants_json) {
		print_summary(now, summary);
		return;
	}
	cqs_list_for_each(incident, &summary->incidents)
		cqs_source_complete_incident(now, incident, true);
	cqs_print_json(&cqs_summary_type, summary);
}

static int verdict(const struct cqs_summary *summary)
{
	if (summary->blind_spot && !summary->errors)
		cqs_warn("an error cannot be ruled out, since %s", summary->blind_spot);
	return summary->errors || summary->blind_spot ? CQS_EXIT_FAILED : 0;
}

static int watch_command(const struct options *options, char *const *command)
{
	struct cqs_recording *before = start(options, true), *after;
	struct cqs_summary summary;
	int status;

	/* Queried, so that a QP which had failed unnoticed is not charged to the command. */
	cqs_live_stat_queried(before);
	cqs_live_stat(before);
	status = cqs_child_run(command);
	after = cqs_live_new();
	summary = summarize(after, &before->stat);
	summary.status = status;
	show_summary(after, &summary);
	if (options->fail_on_error && !status)
		status = verdict(&summary);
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
