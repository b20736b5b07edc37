// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/incident_filter.h"
#include "cmd/source.h"
#include "kernel/family.h"
#include "live/news.h"
#include "model/repeats.h"
#include "output/incidents.h"
#include "output/machines.h"
#include "util/wait.h"

enum {
	ONELINE = CQS_LONG_ONLY,
	EACH
};

static bool follows, is_brief, wants_each;

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key == 'f')
		follows = true;
	else if (key == ONELINE)
		is_brief = true;
	else if (key == EACH)
		wants_each = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "follow", 'f', NULL, 0,
			  "Print new records as they come, until interrupted" },
			{ "oneline", ONELINE, NULL, 0,
			  "One line for each: id, time, count, and what happened" },
			{ "each", EACH, NULL, 0, "Do not group repeats, as JSON never does" },
			{},
		},
	.parser = parse,
	.args_doc = "[CAPTURE...]",
	.doc = "Show one record for each QP that went to the error state: what failed first, who "
	       "posted it, and what that usually means. Repeats are grouped under the first. "
	       "Several captures, or a folder of them, are joined.\v"
	       "Examples:\n"
	       "  cqscope incidents\n"
	       "  cqscope incidents --oneline --since 10min\n"
	       "  cqscope incidents capture.json --id 3\n"
	       "  cqscope incidents host.json target.json --oneline\n"
	       "  cqscope incidents --follow --json --kind error,event",
	.children = (const struct argp_child[]){ { &cqs_incident_filter_argp },
						 { &cqs_source_several_argp },
						 {} },
};

/* By itself, or as a line of a stream. */
static void show(struct cqs_recording *recording, struct cqs_incident *incident)
{
	if (is_brief) {
		cqs_source_fetch_frames(recording, &cqs_incident_type, incident);
		cqs_incident_print_line(incident, 0);
		return;
	}
	cqs_source_complete_incident(recording, incident, cqs_wants_json);
	if (cqs_wants_json)
		cqs_print_json_line(&cqs_incident_type, incident);
	else
		cqs_incident_print(incident);
}

struct selection {
	struct cqs_recording *recording;
	size_t nr_seen;
};

static bool is_kept(const void *incident, void *context)
{
	struct selection *selection = context;
	struct cqs_recording *recording = selection->recording;

	selection->nr_seen++;
	if (!cqs_incident_filter_passes(incident))
		return false;
	return cqs_wants_json || wants_each || cqs_incident_filter_has_ids() ||
	       !cqs_repeats_absorb(recording->pool, &recording->incidents.incidents, incident);
}

/* Leaves only what is wanted in the recording's log. Returns how many there were in all. */
static size_t select_incidents(struct cqs_recording *recording)
{
	struct cqs_incident_list *kept = &recording->incidents.incidents, all = *kept;
	struct selection selection = { recording };

	*kept = (struct cqs_incident_list){};
	if (recording->is_live)
		cqs_live_some_incidents(recording, 0, is_kept, &selection);
	cqs_list_for_each(incident, &all) {
		if (is_kept(incident, &selection))
			*cqs_list_add(recording->pool, kept) = *incident;
	}
	return selection.nr_seen;
}

static void print_none_passes(size_t nr_seen)
{
	printf("None of the %zu incidents in the log passes the filters.\n", nr_seen);
}

static void show_log(struct cqs_recording *recording)
{
	struct cqs_incident_list *incidents = &recording->incidents.incidents;
	size_t nr_seen;

	cqs_incident_filter_start(recording);
	nr_seen = select_incidents(recording);
	if (cqs_wants_json) {
		cqs_list_for_each(incident, incidents)
			cqs_source_complete_incident(recording, incident, true);
		cqs_print_json(&cqs_incidents_type, &recording->incidents);
		return;
	}
	cqs_list_for_each(incident, incidents)
		show(recording, incident);
	if (!nr_seen)
		puts(cqs_incidents_none_text(recording));
	else if (!incidents->nr)
		print_none_passes(nr_seen);
	cqs_incidents_print_ending(recording);
}

static void print_merged(const struct cqs_fleet *fleet, const struct cqs_merged_incidents *merged,
			 size_t nr_seen)
{
	int host_width = cqs_host_width(fleet);

	cqs_list_for_each(incident, &merged->log.incidents) {
		if (is_brief)
			cqs_incident_print_line(incident, host_width);
		else
			cqs_incident_print(incident);
	}
	if (!nr_seen)
		puts(CQS_NO_INCIDENT_ANYWHERE);
	else if (!merged->log.incidents.nr)
		print_none_passes(nr_seen);
	cqs_incidents_print_census(&merged->log.incidents);
	cqs_remarks_print(&merged->notes.remarks);
}

static void show_merged(const struct cqs_fleet *fleet)
{
	struct cqs_merged_incidents merged;
	size_t nr_seen = 0;

	cqs_merge_label(fleet);
	cqs_list_for_each(machine, &fleet->machines) {
		struct cqs_recording *recording = (*machine)->recording;

		cqs_incident_filter_start_on(*machine);
		nr_seen += select_incidents(recording);
		cqs_list_for_each(incident, &recording->incidents.incidents) {
			if (!is_brief)
				cqs_source_complete_incident(recording, incident, cqs_wants_json);
		}
	}
	merged = cqs_merge_incidents(fleet);
	merged.notes.remarks = cqs_clock_remarks(fleet);
	cqs_remark_on_incidents(fleet, &merged.notes.remarks);
	if (cqs_wants_json)
		cqs_print_json(&cqs_merged_incidents_type, &merged);
	else
		print_merged(fleet, &merged, nr_seen);
}

static void show_captures(void)
{
	struct cqs_fleet *fleet = cqs_source_open_fleet(NULL);

	if (cqs_fleet_is_several(fleet))
		show_merged(fleet);
	else
		show_log(fleet->machines.at[0]->recording);
	cqs_source_close_fleet(fleet);
}

static void show_live(void)
{
	struct cqs_recording *recording = cqs_source_open(cqs_live_status);

	show_log(recording);
	cqs_recording_free(recording);
}

static u64 last_sequence(struct cqs_recording *recording)
{
	cqs_live_status(recording);
	return recording->stat.status.sequence;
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
	if (cqs_incident_filter_passes(incident))
		show(recording, incident);
}

/* Call when subscribed, so that none falls between the log and the stream. */
static void show_backlog(struct cqs_recording *recording)
{
	cqs_incident_filter_start(recording);
	if (cqs_incident_filter_has_since())
		select_incidents(recording);
	cqs_list_for_each(incident, &recording->incidents.incidents)
		show(recording, incident);
	cqs_flush();
}

static void show_programs(struct cqs_recording *recording, struct cqs_pool *told)
{
	struct cqs_incident_list news = cqs_program_news_incidents(recording, told);

	cqs_list_for_each(incident, &news) {
		if (cqs_incident_filter_passes(incident))
			show(recording, incident);
	}
}

/*
 * It wakes by itself too: no event tells that the module has gone, or that the last was lost, and
 * programs must be asked.
 */
static void follow(void)
{
	struct cqs_recording *recording = cqs_source_open(NULL);
	struct cqs_pool *told = cqs_pool_new();
	u64 seen = last_sequence(recording);
	int fd = recording->lacks_module ? -1 : cqs_kernel_subscribe(CQS_GENL_INCIDENTS);
	bool goes_on;

	cqs_wait_catch_signals();
	show_backlog(recording);
	cqs_program_news_incidents(recording, told);
	do {
		struct cqs_incident_list events = {};
		u64 pause_ns = recording->programs.nr ? NSEC_PER_SEC / 5 : NSEC_PER_SEC, sent;

		cqs_recording_free(recording);
		goes_on = cqs_wait(fd, cqs_now_ns() + pause_ns);
		recording = cqs_source_open(NULL);
		if (fd >= 0) {
			sent = last_sequence(recording);
			cqs_kernel_take_events(recording->pool, &cqs_incident_type, &events);
			cqs_list_for_each(event, &events)
				show_event(recording, event, &seen);
			catch_up(&seen, sent);
		}
		show_programs(recording, told);
		cqs_flush();
	} while (goes_on);
	cqs_recording_free(recording);
	cqs_pool_free(told);
}

int cqs_cmd_incidents(int argc, char **argv)
{
	cqs_command_parse(&argp, argc, argv, NULL);
	if (is_brief && cqs_wants_json)
		cqs_die_usage("--oneline does not go with --json");
	if (follows && !cqs_source_is_live())
		cqs_die_usage("a capture gets no new records, so there is nothing to --follow");
	if (follows)
		follow();
	else if (cqs_source_is_live())
		show_live();
	else
		show_captures();
	return 0;
}
