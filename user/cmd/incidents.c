// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "kernel/family.h"
#include "model/live.h"
#include "model/source.h"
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
	.doc = "Show one record for each QP that went to the error state: what failed first, who "
	       "posted it, and what that usually means.\v"
	       "Examples:\n"
	       "  cqscope incidents\n"
	       "  cqscope incidents --follow --json | jq 'select(.kind == \"error\")'",
	.children = (const struct argp_child[]){ { &cqs_source_argp }, {} },
};

static u64 last_sequence(void)
{
	json_t *status = cqs_kernel_call(CQS_CMD_STATUS, NULL);
	u64 sequence = cqs_number(status, "sequence");

	json_decref(status);
	return sequence;
}

/* Events up to @sequence have been sent. Tells of those among them that never came. */
static void catch_up(u64 *seen, u64 sequence)
{
	if (sequence <= *seen)
		return;
	if (cqs_wants_json) {
		json_t *line = json_pack("{sI}", "missed", sequence - *seen);

		cqs_json_print_line(line);
		json_decref(line);
	} else {
		printf("Missed %llu records by reading too slowly; 'cqscope incidents' may have them.\n\n",
		       sequence - *seen);
	}
	*seen = sequence;
}

static void show_event(json_t *incident, u64 *seen)
{
	u64 sequence = cqs_number(incident, "sequence");

	catch_up(seen, sequence - 1);
	*seen = MAX(*seen, sequence);
	cqs_live_complete_incident(incident);
	cqs_source_name_frames(incident);
	if (cqs_wants_json)
		cqs_json_print_line(incident);
	else
		cqs_incident_print(incident);
}

/* It wakes each second too: no event tells that the module has gone, or that the last was lost. */
static void follow(void)
{
	u64 seen = last_sequence();
	int fd = cqs_kernel_subscribe();
	bool goes_on;

	cqs_wait_catch_signals();
	do {
		json_t *events = json_array(), *event;
		u64 sent;

		goes_on = cqs_wait(fd, cqs_now_ns() + NSEC_PER_SEC);
		sent = last_sequence();
		cqs_kernel_take_events(events);
		cqs_for_each(event, events)
			show_event(event, &seen);
		catch_up(&seen, sent);
		cqs_flush();
		json_decref(events);
	} while (goes_on);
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
		cqs_command_show(cqs_source_incidents(), cqs_incidents_print);
	return 0;
}
