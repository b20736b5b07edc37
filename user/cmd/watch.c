// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "cmd/keeper.h"
#include "cmd/source.h"
#include "kernel/family.h"
#include "kernel/sysfs.h"
#include "live/evidence.h"
#include "model/repeats.h"
#include "model/summary.h"
#include "output/devices.h"
#include "output/findings.h"
#include "output/incidents.h"
#include "output/stat.h"
#include "util/child.h"
#include "util/units.h"
#include "util/wait.h"

#define MAX_NAME_LEN 63

/* What is younger may only be on its way. */
#define STILL_WAITING NSEC_PER_SEC

enum {
	FAIL_ON_ERROR = CQS_LONG_ONLY,
	STRICT,
	SAVE
};

struct options {
	char *devices[CQS_MAX_WATCHED_NAMES + 1];
	size_t nr_devices;
	bool fail_on_error;
	bool is_strict;
	const char *folder;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == FAIL_ON_ERROR)
		options->fail_on_error = true;
	else if (key == STRICT)
		options->is_strict = true;
	else if (key == SAVE)
		options->folder = text;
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
			{ "strict", STRICT, NULL, 0,
			  "Exit 1 if COMMAND succeeds, but 'why' finds a failure, or too much was lost to tell" },
			{ "save", SAVE, "DIR", 0,
			  "Stay, and save a capture in DIR at each new failure" },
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
	       "  cqscope watch --strict -- fio job.fio\n"
	       "  cqscope watch --save /var/lib/cqscope",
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
	recording = cqs_live_new();
	cqs_live_status(recording);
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

static struct cqs_summary summarize(struct cqs_recording *now, const struct cqs_stat *before,
				    u64 since_ns)
{
	u64 last_id = before->status.last_incident.value;
	struct cqs_summary summary;

	cqs_live_pending(now, STILL_WAITING);
	/* First, so that the counts hold all that the incidents show. */
	cqs_live_some_incidents(now, last_id + 1, is_later, &last_id);
	cqs_live_stat(now);
	summary = cqs_summarize(now->pool, &now->stat, before, &now->incidents.incidents);
	summary.findings = cqs_live_verdict(now, since_ns).findings;
	cqs_source_name_parties(&summary.findings);
	return summary;
}

/* What has waited too briefly to be a finding yet is named too. */
static void print_waiting(const struct cqs_recording *now)
{
	u64 requests = 0, commands = 0, oldest_ns = 0;

	cqs_list_for_each(each, &now->pending.pending) {
		requests += each->group.idle ? 0 : each->group.count;
		oldest_ns = MAX(oldest_ns, each->group.idle ? 0 : each->group.age_ns);
	}
	cqs_list_for_each(each, &now->pending.commands) {
		commands += !each->command.idle;
		oldest_ns = MAX(oldest_ns, each->command.idle ? 0 : each->command.age_ns);
	}
	if (requests || commands)
		printf("Still waiting: %s and %s, the oldest for %s. 'cqscope pending' lists them.\n",
		       cqs_counted(now->pool, requests, "request"),
		       cqs_counted(now->pool, commands, "command"), cqs_time_text(oldest_ns));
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
	if (summary->findings.nr)
		putchar('\n');
	cqs_list_for_each(finding, &summary->findings)
		cqs_finding_print(finding);
	if (!summary->findings.nr)
		puts("Findings: none in what was recorded.");
	print_waiting(now);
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

static const char *find_loss(const struct cqs_recording *now, const struct cqs_recording *before,
			     const struct cqs_summary *summary)
{
	if (summary->was_reset)
		return "the record was reset";
	if (now->stat.status.lost > before->stat.status.lost)
		return "incidents were lost: raise incident_capacity";
	if (!now->events || !before->events)
		return "the module that is loaded keeps no events";
	if (now->events->lost > before->events->lost)
		return "events were lost: raise event_capacity";
	return summary->blind_spot;
}

static int strict_verdict(const struct cqs_summary *summary, const char *loss)
{
	if (summary->findings.nr && cqs_finding_is_failure(summary->findings.at))
		return CQS_EXIT_FAILED;
	if (loss)
		cqs_warn("a failure cannot be ruled out, since %s", loss);
	return loss ? CQS_EXIT_FAILED : 0;
}

static int watch_command(const struct options *options, char *const *command)
{
	struct cqs_recording *before = start(options, true), *after;
	struct cqs_summary summary;
	u64 since_ns;
	int status;

	/* Queried, so that a QP which had failed unnoticed is not charged to the command. */
	cqs_live_stat_queried(before);
	cqs_live_stat(before);
	cqs_live_event_status(before);
	since_ns = cqs_wall_ns();
	status = cqs_child_run(command);
	after = cqs_live_new();
	summary = summarize(after, &before->stat, since_ns);
	summary.status = status;
	show_summary(after, &summary);
	if (options->fail_on_error && !status)
		status = verdict(&summary);
	if (options->is_strict && !status)
		status = strict_verdict(&summary, find_loss(after, before, &summary));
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
	if (options.folder && (own < argc || options.fail_on_error || options.is_strict))
		cqs_die_usage(
			"--save goes with no command\nto save after one: cqscope watch; COMMAND; cqscope save FILE");
	if (options.folder) {
		cqs_keeper_prepare(options.folder);
		cqs_recording_free(start(&options, true));
		cqs_keeper_run(options.folder);
		return 0;
	}
	if (own + 1 < argc)
		return watch_command(&options, argv + own + 1);
	if (own < argc || options.fail_on_error || options.is_strict)
		cqs_die_usage("a command is missing\nfor example: cqscope watch -- fio job.fio");
	recording = start(&options, false);
	cqs_command_print(&cqs_status_devices_type, &recording->stat.status, cqs_devices_print);
	cqs_recording_free(recording);
	return 0;
}
