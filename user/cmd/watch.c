// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "kernel/family.h"
#include "kernel/sysfs.h"
#include "model/live.h"
#include "model/source.h"
#include "model/stat.h"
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

static __noreturn void die_of_unknown_device(const struct options *options)
{
	json_t *model = cqs_live_devices(), *device;
	char *names = cqs_devices_text(model, false);
	const char *unknown = options->devices[0];

	for (size_t i = options->nr_devices; i--;) {
		bool exists = false;

		cqs_for_each(device, json_object_get(model, "devices"))
			exists |= !strcmp(cqs_string(device, "device"), options->devices[i]);
		unknown = exists ? unknown : options->devices[i];
	}
	cqs_die("no RDMA device is named '%s'\n%s%s", unknown,
		*names ? "this machine has: " : CQS_HOW_TO_MAKE_A_DEVICE, names);
}

static json_t *start(const struct options *options, bool is_temporary)
{
	struct cqs_request request = { .devices = options->nr_devices ? options->devices : NULL };
	json_t *devices;
	int err;

	cqs_request_set(&request, CQS_A_TEMPORARY, is_temporary);
	err = cqs_kernel_try(CQS_CMD_WATCH, &request);
	if (err == ENODEV)
		die_of_unknown_device(options);
	if (err)
		cqs_die("%s", cqs_kernel_complaint());
	devices = cqs_live_devices();
	if (!json_array_size(json_object_get(devices, "devices")))
		cqs_warn("there is no RDMA device yet; one that comes will be watched\n%s",
			 CQS_HOW_TO_MAKE_A_DEVICE);
	return devices;
}

static bool has_cause(const json_t *incident)
{
	return !strcmp(cqs_string(incident, "kind"), "error") ||
	       !strcmp(cqs_string(incident, "kind"), "event");
}

static json_t *incidents_after(u64 last_id)
{
	json_t *model = cqs_live_incidents(), *newer = json_array(), *incident;

	cqs_for_each(incident, json_object_get(model, "incidents")) {
		if (cqs_number(incident, "id") > last_id)
			json_array_append(newer, incident);
	}
	json_decref(model);
	cqs_source_name_frames(newer);
	return newer;
}

static json_t *summarize(const json_t *before, int status)
{
	json_t *summary = cqs_live_stat();

	if (cqs_stat_was_reset(summary, before))
		cqs_warn("the record was reset while the command ran\n"
			 "the summary lacks the counts and incidents from before that");
	json_object_update_new(summary, cqs_stat_since(summary, before));
	cqs_stat_drop_histograms(summary);
	json_object_del(summary, "iser");
	json_object_set_new(summary, "incidents",
			    incidents_after(cqs_number(before, "last_incident")));
	cqs_set_number(summary, "status", status);
	return summary;
}

static void print_summary(const json_t *summary)
{
	const json_t *incidents = json_object_get(summary, "incidents"), *incident;
	size_t teardowns = 0;

	putchar('\n');
	cqs_stat_print_owners(summary);
	putchar('\n');
	cqs_for_each(incident, incidents) {
		if (!strcmp(cqs_string(incident, "kind"), "teardown"))
			teardowns++;
		else
			cqs_incident_print(incident);
	}
	printf("Incidents: %zu, of which %zu orderly teardowns.\n", json_array_size(incidents),
	       teardowns);
	cqs_stat_print_losses(summary);
}

static int watch_command(const struct options *options, char *const *command)
{
	json_t *before, *summary, *incident;
	int status;

	json_decref(start(options, true));
	before = cqs_live_stat();
	status = cqs_child_run(command);
	summary = summarize(before, status);
	json_decref(before);
	cqs_for_each(incident, json_object_get(summary, "incidents")) {
		if (options->fail_on_error && has_cause(incident))
			status = status ?: CQS_EXIT_FAILED;
	}
	cqs_command_show(summary, print_summary);
	return status;
}

int cqs_cmd_watch(int argc, char **argv)
{
	struct options options = {};
	int own = 1;

	while (own < argc && strcmp(argv[own], "--") != 0)
		own++;
	cqs_command_parse(&argp, own, argv, &options);
	if (own + 1 < argc)
		return watch_command(&options, argv + own + 1);
	if (own < argc || options.fail_on_error)
		cqs_die_usage("a command is missing\nfor example: cqscope watch -- fio job.fio");
	cqs_command_show(start(&options, false), cqs_devices_print);
	return 0;
}
