// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/source.h"
#include "kernel/family.h"
#include "output/incidents.h"
#include "util/wait.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key != 'f')
		return ARGP_ERR_UNKNOWN;
	*(bool *)state->input = true;
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "follow", 'f', NULL, 0,
			  "Print new records as they come, until interrupted" },
			{},
		},
	.parser = parse,
	.args_doc = "[FILE]",
	.doc = "Show one record for each QP that went to the error state: what failed first, who "
	       "posted it, and what that usually means.\v"
	       "Examples:\n"
	       "  cqscope incidents\n"
	       "  cqscope incidents --follow --json | jq 'select(.kind == \"error\")'",
	.children = (const struct argp_child[]){ { &cqs_source_argp }, {} },
};

static u64 last_sequence(void)
{
	struct cqs_recording *recording = cqs_source_open(cqs_live_status);
	u64 sequence = recording->stat.status.sequence;

	cqs_recording_free(recording);
	return sequence;
}

/* Events up to @sequence have been sent. Tells of those among them that never came. */
static void catch_up(u64 *seen, u64 sequence)
{
	if (sequence <= *seen)
		return;
	if (cqs_wants_json)
		printf("{\"missed\":%llu}\n", sequence - *seen);
	else
		printf("Missed %llu records by reading too slowly; 'cqscope incidents' may have them.\n\n",
		       sequence - *seen);
	*seen = sequence;
}

static void show_event(struct cqs_recording *recording, struct cqs_incident *incident, u64 *seen)
{
	catch_up(seen, incident->sequence - 1);
	*seen = MAX(*seen, incident->sequence);
	cqs_live_explain(recording, incident);
	cqs_source_name_frames(recording, &cqs_incident_type, incident);
	if (cqs_wants_json)
		cqs_print_json_line(&cqs_incident_type, incident);
	else
		cqs_incident_print(incident);
}

/* It wakes each second too: no event tells that the module has gone, or that the last was lost. */
static void follow(void)
{
	u64 seen = last_sequence();
	int fd = cqs_kernel_subscribe(CQS_GENL_INCIDENTS);
	bool goes_on;

	cqs_wait_catch_signals();
	do {
		struct cqs_recording *recording = cqs_live_new();
		struct cqs_incident_list events = {};
		u64 sent;

		goes_on = cqs_wait(fd, cqs_now_ns() + NSEC_PER_SEC);
		sent = last_sequence();
		cqs_kernel_take_events(recording->pool, &cqs_incident_type, &events);
		cqs_list_for_each(event, &events)
			show_event(recording, event, &seen);
		catch_up(&seen, sent);
		cqs_flush();
		cqs_recording_free(recording);
	} while (goes_on);
}

static void show_log(void)
{
	struct cqs_recording *recording = cqs_source_open(cqs_live_incidents);

	cqs_source_name_frames(recording, &cqs_incidents_type, &recording->incidents);
	cqs_command_print(&cqs_incidents_type, &recording->incidents, cqs_incidents_print);
	cqs_recording_free(recording);
}

int cqs_cmd_incidents(int argc, char **argv)
{
	bool follows = false;

	cqs_command_parse(&argp, argc, argv, &follows);
	if (follows && !cqs_source_is_live())
		cqs_die_usage("a capture gets no new records, so there is nothing to --follow");
	if (follows)
		follow();
	else
		show_log();
	return 0;
}
