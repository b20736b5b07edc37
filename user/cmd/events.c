// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "cmd/filter.h"
#include "cmd/source.h"
#include "live/news.h"
#include "live/work.h"
#include "model/join.h"
#include "output/events.h"
#include "output/machines.h"
#include "output/trace.h"
#include "util/units.h"
#include "util/wait.h"

#define MAX_QPN 0xffffff
#define FOLLOW_INTERVAL (200 * NSEC_PER_MSEC)

enum {
	SINCE = CQS_LONG_ONLY,
	TYPE,
	OWNER,
	DEVICE,
	HOST,
	QP,
	FORMAT
};

struct options {
	bool follows;
	bool has_since;
	bool wants_trace;
	struct cqs_since since;
	struct cqs_filter types, owners, devices, hosts, qpns;
};

/* Replaces each name by the one that events have. */
static void add_types(struct cqs_filter *types, char *list)
{
	for (char *dash = list; (dash = strchr(dash, '-'));)
		*dash = '_';
	cqs_filter_add(types, "type", list);
	cqs_list_for_each(name, types)
		*name = cqs_event_type_names[cqs_command_choice(
			"--type", *name, cqs_event_type_names, CQS_NR_EVENT_TYPES)];
}

/* perftest and drivers' logs write these numbers in hexadecimal. */
static u64 parse_qpn(const char *text)
{
	char *end;
	u64 qpn = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);

	if (end == text || *end || qpn > MAX_QPN)
		cqs_die_usage("--qp cannot be '%s'\ngive a QP's number, such as 17 or 0x11", text);
	return qpn;
}

static void add_qpns(struct cqs_filter *qpns, char *list)
{
	cqs_filter_add(qpns, "qp", list);
	cqs_list_for_each(text, qpns)
		parse_qpn(*text);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
	static const char *const formats[] = { "text", "json", "trace" };
	struct options *options = state->input;
	const char *format;

	switch (key) {
	case 'f':
		options->follows = true;
		break;
	case SINCE:
		options->since = cqs_since_parse(text);
		options->has_since = true;
		break;
	case TYPE:
		add_types(&options->types, text);
		break;
	case OWNER:
		cqs_filter_add(&options->owners, "owner", text);
		break;
	case DEVICE:
		cqs_filter_add(&options->devices, "device", text);
		break;
	case HOST:
		cqs_filter_add(&options->hosts, "host", text);
		break;
	case QP:
		add_qpns(&options->qpns, text);
		break;
	case FORMAT:
		format =
			formats[cqs_command_choice("--format", text, formats, ARRAY_SIZE(formats))];
		cqs_wants_json = !strcmp(format, "json");
		options->wants_trace = !strcmp(format, "trace");
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "follow", 'f', NULL, 0,
			  "Print new events as they come, until interrupted; with --since, older ones first" },
			{ "since", SINCE, "TIME", 0, CQS_SINCE_HELP },
			{ "type", TYPE, "TYPE", 0,
			  "Only events of these types, such as rejected,port_down" },
			{ "owner", OWNER, "OWNER", 0, "Only those of these modules or programs" },
			{ "device", DEVICE, "DEVICE", 0, "Only those on these devices" },
			{ "host", HOST, "HOST", 0, "Only those of these machines" },
			{ "qp", QP, "NUMBER", 0, "Only those of these QPs" },
			{ "format", FORMAT, "text|json|trace", 0,
			  "Text is the default. A trace, which also has the history, is for Perfetto" },
			{},
		},
	.parser = parse,
	.args_doc = "[CAPTURE...]",
	.doc = "Show what happened, in order of time: each step of each connection, QP states, verbs "
	       "and posts that the driver refused, and what happened to ports and devices. "
	       "Several captures, or a folder of them, are joined.\v"
	       "Examples:\n"
	       "  cqscope events --since 10min --owner nvme_rdma\n"
	       "  cqscope events --follow --type rejected,no_route,unreachable\n"
	       "  cqscope events --format trace >trace.json\n"
	       "  cqscope events host.json target.json\n"
	       "  cqscope events capture.json --json | jq '.events[] | select(.ongoing)'",
	.children = (const struct argp_child[]){ { &cqs_source_several_argp }, {} },
};

static bool has_qpn(const struct cqs_filter *qpns, struct cqs_optional_number qpn)
{
	cqs_list_for_each(text, qpns) {
		if (qpn.is_known && qpn.value == parse_qpn(*text))
			return true;
	}
	return !qpns->nr;
}

static bool passes(const struct options *options, const struct cqs_event *event)
{
	return cqs_filter_passes(&options->types, event->type) &&
	       cqs_filter_passes_owner(&options->owners, event->owner) &&
	       cqs_filter_passes(&options->devices, event->device) &&
	       cqs_filter_passes(&options->hosts, event->host) &&
	       has_qpn(&options->qpns, event->qpn);
}

static bool is_filtering(const struct options *options)
{
	return options->has_since || options->types.nr || options->owners.nr ||
	       options->devices.nr || options->hosts.nr || options->qpns.nr;
}

static struct cqs_events *log_of(const struct cqs_recording *recording)
{
	if (recording->events)
		return recording->events;
	if (recording->is_live)
		cqs_die("the module that is loaded is too old to keep events\n"
			"load the one that came with this command: rmmod cqscope; cqscope watch");
	cqs_die("%s has no event log: the cqscope that saved it kept none\n"
		"'cqscope incidents' shows what it has",
		cqs_source_path());
}

/* Leaves in the log only what was asked for. */
static void select_events(const struct options *options, struct cqs_recording *recording,
			  u64 since_ns)
{
	struct cqs_events *log = log_of(recording);

	cqs_list_keep(event, &log->events,
		      (event->last_time_ns >= since_ns || event->ongoing) &&
			      passes(options, event));
	cqs_source_name_frames(recording, &cqs_events_type, log);
}

static void read_log(const struct options *options, struct cqs_recording *recording)
{
	u64 since_ns = cqs_since_time(&options->since, recording);

	if (recording->is_live)
		cqs_live_events_since(recording, since_ns);
	select_events(options, recording, since_ns);
}

static void print_events(const struct options *options, const struct cqs_events *log,
			 int host_width)
{
	cqs_list_for_each(event, &log->events)
		cqs_event_print(event, host_width);
	if (!log->events.nr)
		puts(is_filtering(options) ? "No event matches." : "No event has been recorded.");
}

/* The history is not kept by QP or type, so those filters leave it whole. */
static void select_history(const struct options *options, const struct cqs_machine *machine)
{
	u64 since_ns = cqs_since_time_on(&options->since, machine);
	struct cqs_recording *recording = machine->recording;

	if (recording->is_live)
		cqs_live_history(recording);
	cqs_list_keep(second, &recording->history,
		      second->time_ns + NSEC_PER_SEC > since_ns &&
			      cqs_filter_passes_owner(&options->owners, second->owner) &&
			      cqs_filter_passes(&options->devices, second->device) &&
			      cqs_filter_passes(&options->hosts, machine->name));
}

static void print_trace(const struct options *options, struct cqs_recording *recording)
{
	struct cqs_machine *machine = &(struct cqs_machine){ recording, recording->host };

	select_history(options, machine);
	cqs_trace_print(&machine, 1);
	if (recording->events->lost)
		cqs_warn("%llu events were lost, and are not in the trace",
			 recording->events->lost);
}

static void show_log(const struct options *options, struct cqs_recording *recording)
{
	read_log(options, recording);
	if (options->wants_trace) {
		print_trace(options, recording);
		return;
	}
	if (cqs_wants_json) {
		cqs_print_json(&cqs_events_type, recording->events);
		return;
	}
	print_events(options, recording->events, 0);
	cqs_events_print_gaps(recording->events, &recording->stat.status);
	if (recording->is_live && !cqs_is_recording(&recording->stat.status))
		puts("No device is being watched: 'cqscope watch' starts recording.");
}

static void show_merged(const struct options *options, const struct cqs_fleet *fleet)
{
	struct cqs_merged_events merged;

	cqs_merge_label(fleet);
	cqs_list_for_each(machine, &fleet->machines) {
		if ((*machine)->recording->events)
			select_events(options, (*machine)->recording,
				      cqs_since_time_on(&options->since, *machine));
		select_history(options, *machine);
	}
	merged = cqs_merge_events(fleet);
	merged.notes.remarks = cqs_clock_remarks(fleet);
	cqs_remark_on_events(fleet, &merged.notes.remarks);
	if (options->wants_trace) {
		cqs_trace_print(fleet->machines.at, fleet->machines.nr);
		cqs_list_for_each(remark, &merged.notes.remarks)
			cqs_warn("%s", *remark);
	} else if (cqs_wants_json) {
		cqs_print_json(&cqs_merged_events_type, &merged);
	} else {
		print_events(options, &merged.log, cqs_host_width(fleet));
		cqs_remarks_print(&merged.notes.remarks);
	}
}

static void show_captures(const struct options *options)
{
	struct cqs_fleet *fleet = cqs_source_open_fleet(NULL);

	if (cqs_fleet_is_several(fleet))
		show_merged(options, fleet);
	else
		show_log(options, fleet->machines.at[0]->recording);
	cqs_source_close_fleet(fleet);
}

static void show_live(const struct options *options)
{
	struct cqs_recording *recording = cqs_source_open(cqs_live_status);

	show_log(options, recording);
	cqs_recording_free(recording);
}

static void stream(const struct cqs_event *event)
{
	if (cqs_wants_json)
		cqs_print_json_line(&cqs_event_type, event);
	else
		cqs_event_print(event, 0);
}

static void stream_missed(u64 count)
{
	if (cqs_wants_json)
		printf("{\"missed\":%llu}\n", count);
	else
		printf("Missed %llu events, which were folded or reset before they were read.\n",
		       count);
}

/* Returns the id of the first event that is still to come. */
static u64 begin_following(const struct options *options, struct cqs_pool *seen)
{
	struct cqs_recording *recording = cqs_source_open(cqs_live_status);
	const struct cqs_events *log;
	u64 next_id;

	if (options->has_since)
		read_log(options, recording);
	else
		cqs_live_event_status(recording);
	log = log_of(recording);
	if (!cqs_is_recording(&recording->stat.status))
		cqs_warn("no device is being watched\n'cqscope watch' starts recording");
	cqs_list_for_each(spot, &log->unseen)
		cqs_warn("on this kernel it cannot see %s", spot->what);
	next_id = log->last_id + 1;
	cqs_list_for_each(event, &log->events) {
		if (event->id < next_id || cqs_is_event_of_program(event))
			stream(event);
	}
	cqs_program_news_events(recording, seen);
	cqs_recording_free(recording);
	return next_id;
}

static void stream_programs(const struct options *options, struct cqs_recording *recording,
			    struct cqs_pool *seen)
{
	struct cqs_event_list news = cqs_program_news_events(recording, seen);

	cqs_list_for_each(event, &news) {
		if (!passes(options, event))
			continue;
		cqs_source_name_frames(recording, &cqs_event_type, event);
		stream(event);
	}
}

static u64 stream_from(const struct options *options, u64 next_id, struct cqs_pool *seen)
{
	struct cqs_recording *recording = cqs_source_open(NULL);
	struct cqs_events *log;

	cqs_live_events_from(recording, next_id);
	log = log_of(recording);
	cqs_source_name_frames(recording, &cqs_events_type, log);
	cqs_list_for_each(event, &log->events) {
		if (event->id > next_id)
			stream_missed(event->id - next_id);
		next_id = event->id + 1;
		if (passes(options, event) && !cqs_join_replaces(&recording->programs, event))
			stream(event);
	}
	stream_programs(options, recording, seen);
	/* A reset has cleared the rest before it was read. */
	if (log->first_id > next_id) {
		stream_missed(log->first_id - next_id);
		next_id = log->first_id;
	}
	cqs_recording_free(recording);
	return next_id;
}

/* It asks, where 'incidents' is told: the module sends nothing for each event of a storm. */
static void follow(const struct options *options)
{
	struct cqs_pool *seen = cqs_pool_new();
	bool goes_on;
	u64 next_id;

	cqs_wait_catch_signals();
	next_id = begin_following(options, seen);
	do {
		cqs_flush();
		goes_on = cqs_wait(-1, cqs_now_ns() + FOLLOW_INTERVAL);
		next_id = stream_from(options, next_id, seen);
	} while (goes_on);
	cqs_pool_free(seen);
}

int cqs_cmd_events(int argc, char **argv)
{
	static struct options options;

	cqs_command_parse(&argp, argc, argv, &options);
	if (options.follows && !cqs_source_is_live())
		cqs_die_usage("a capture gets no new events, so there is nothing to --follow");
	if (options.follows && options.wants_trace)
		cqs_die_usage("a trace is one whole file, so it cannot --follow");
	if (options.follows)
		follow(&options);
	else if (cqs_source_is_live())
		show_live(&options);
	else
		show_captures(&options);
	return 0;
}
