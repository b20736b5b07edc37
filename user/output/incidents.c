// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "model/repeats.h"
#include "output/commands.h"
#include "output/devices.h"
#include "output/frames.h"
#include "output/incidents.h"
#include "output/keys.h"
#include "output/ports.h"
#include "output/qps.h"
#include "util/units.h"

#define INDENT 2
#define LABEL_WIDTH 11

static const char *failed_request(struct cqs_pool *pool, const struct cqs_cause *cause)
{
	struct cqs_texts opcodes = {};

	if (!cause->ambiguous)
		return cause->opcode ?: "a request from before the watch";
	cqs_list_for_each(candidate, &cause->candidates)
		cqs_texts_add_once(pool, &opcodes, candidate->opcode);
	return cqs_pool_format(pool, "%s (ambiguous)",
			       cqs_texts_join(pool, &opcodes, " or ") ?: "?");
}

static const char *what_happened(struct cqs_pool *pool, const struct cqs_incident *incident)
{
	const struct cqs_cause *cause = incident->cause;

	if (cqs_incident_is(incident, "error") && cause)
		return cqs_pool_format(pool, "error: %s on %s", cause->status,
				       failed_request(pool, cause));
	if (cqs_incident_is(incident, "event"))
		return cqs_pool_format(pool, "event: %s", incident->event ?: "");
	return cqs_incident_is(incident, "unknown") ? "unknown: no local cause seen" :
						      incident->kind;
}

char *cqs_incident_headline(const struct cqs_incident *incident)
{
	struct cqs_pool *pool = cqs_pool_new();
	char *line = cqs_format("%s on %s QP %llu: %s%s, %llu flushed", incident->queue.owner,
				incident->queue.device, incident->queue.qpn.value,
				what_happened(pool, incident),
				cqs_qp_never_connected(&incident->info) ? ", never connected" : "",
				incident->flushed);

	cqs_pool_free(pool);
	return line;
}

const char *cqs_incident_name(struct cqs_pool *pool, const struct cqs_incident *incident)
{
	return cqs_pool_format(pool, "Incident %llu%s%s", incident->id,
			       incident->host ? " on " : "", incident->host ?: "");
}

static const char *fate_text(struct cqs_pool *pool, const struct cqs_incident *incident)
{
	const struct cqs_other_end *other = incident->other_end;
	u64 own_ns = incident->aligned_ns.value, other_ns = other->aligned_ns.value;

	if (!other->incident.is_known)
		return cqs_pool_format(pool, "no incident is in its log, and its state is %s",
				       other->state ?: "not known");
	if (!other->order)
		return cqs_pool_format(pool, "%s, and the clocks cannot tell which came first",
				       other->kind ?: "?");
	return cqs_pool_format(pool, "%s, %s %s", other->kind ?: "?",
			       cqs_time_text(MAX(own_ns, other_ns) - MIN(own_ns, other_ns)),
			       other->order);
}

const char *cqs_other_end_text(struct cqs_pool *pool, const struct cqs_incident *incident)
{
	const struct cqs_other_end *other = incident->other_end;

	if (!other)
		return incident->host && !incident->peer_incident.value &&
				       !cqs_qp_never_connected(&incident->info) ?
			       "not found in these captures" :
			       NULL;
	return cqs_pool_format(pool, "%s, %s on %s QP %llu: %s", other->host, other->queue.owner,
			       other->queue.device, other->queue.qpn.value,
			       fate_text(pool, incident));
}

u64 cqs_incident_shown_ns(const struct cqs_incident *incident)
{
	return incident->aligned_ns.is_known ? incident->aligned_ns.value : incident->time_ns;
}

static const char *repeats_text(struct cqs_pool *pool, const struct cqs_incident *incident)
{
	struct cqs_texts ids = {};
	u64 last_ns = 0;

	cqs_list_for_each(repeat, &incident->repeats) {
		cqs_texts_add(pool, &ids, "%llu", repeat->id);
		last_ns = MAX(last_ns, repeat->time_ns);
	}
	if (!ids.nr)
		return NULL;
	return cqs_pool_format(pool, "%zu times in all, until %s; also as %s", ids.nr + 1,
			       cqs_date_text(last_ns), cqs_texts_sample(pool, &ids));
}

/* An attempt lasts 4.096 us times two to the power of the QP's timeout. */
static const char *retries_text(struct cqs_pool *pool, const struct cqs_connection *connection)
{
	u64 timeout = connection->timeout.value % 32;
	struct cqs_texts parts = {};

	if (connection->retry_cnt.is_known)
		cqs_texts_add(pool, &parts, "retry_cnt %llu", connection->retry_cnt.value);
	if (connection->timeout.is_known)
		cqs_texts_add(pool, &parts, "timeout %llu (%s)", timeout,
			      timeout ? cqs_time_text(4096ULL << timeout) : "none");
	if (connection->rnr_retry.is_known)
		cqs_texts_add(pool, &parts, "rnr_retry %llu%s", connection->rnr_retry.value,
			      connection->rnr_retry.value == 7 ? " (for ever)" : "");
	if (connection->min_rnr_timer.is_known)
		cqs_texts_add(pool, &parts, "min_rnr_timer %llu", connection->min_rnr_timer.value);
	return cqs_texts_join(pool, &parts, ", ");
}

/* The first release did not try to know, and kept no type. */
static const char *established_text(const struct cqs_qp_info *info)
{
	if (info->established.is_known)
		return info->established.value ? "yes" : "never";
	return info->type ? "not known" : NULL;
}

static const char *backlog_text(struct cqs_pool *pool, const struct cqs_backlog *backlog)
{
	const char *age = "";

	if (backlog->sends && backlog->age_ns.is_known)
		age = cqs_pool_format(pool, " (the oldest for %s)",
				      cqs_time_text(backlog->age_ns.value));
	return cqs_pool_format(pool, "%llu in the send queue%s, %llu in the receive queue",
			       backlog->sends, age, backlog->receives);
}

static void add_fact(struct cqs_pool *pool, struct cqs_facts *facts, const char *label,
		     const char *text)
{
	if (text)
		*cqs_list_add(pool, facts) = (struct cqs_fact){ label, cqs_pool_text(pool, text) };
}

static void add_cause(struct cqs_pool *pool, struct cqs_facts *facts,
		      const struct cqs_incident *incident)
{
	const struct cqs_cause *cause = incident->cause;

	add_fact(pool, facts, "Event", incident->event);
	add_fact(pool, facts, "Request", cqs_transfer_text(pool, &cause->transfer));
	if (cause->vendor_err)
		add_fact(pool, facts, "Vendor code",
			 cqs_pool_format(pool, "%#llx", cause->vendor_err));
	if (cause->nr_candidates.value > cause->candidates.nr)
		add_fact(pool, facts, "Candidates",
			 cqs_pool_format(pool, "%llu, of which %zu are listed",
					 cause->nr_candidates.value, cause->candidates.nr));
}

static const char *event_text(struct cqs_pool *pool, const struct cqs_event *event, u64 time_ns)
{
	s64 lead_us = (s64)(time_ns / 1000) - (s64)(event->time_ns / 1000);
	const char *repeats = "";

	if (event->count > 1)
		repeats = cqs_pool_format(pool, " [%llu times, on this QP or others, until %s]",
					  event->count, cqs_date_text(event->last_time_ns));
	return cqs_pool_format(pool, "%s %s: %s%s", cqs_time_text(1000ULL * llabs(lead_us)),
			       lead_us < 0 ? "later" : "earlier", event->text, repeats);
}

/* Only the first line has the label. */
static void add_lines(struct cqs_pool *pool, struct cqs_facts *facts, const char *label,
		      struct cqs_texts lines)
{
	cqs_list_for_each(line, &lines)
		add_fact(pool, facts, line == lines.at ? label : "", *line);
}

static void add_context(struct cqs_pool *pool, struct cqs_facts *facts,
			const struct cqs_incident *incident)
{
	struct cqs_texts events = {}, counters = {};

	cqs_list_for_each(event, &incident->just_before)
		*cqs_list_add(pool, &events) = event_text(pool, event, incident->time_ns);
	cqs_list_for_each(moved, &incident->port_counters)
		*cqs_list_add(pool, &counters) = cqs_moved_counter_text(pool, moved);
	add_lines(pool, facts, "Just before", events);
	add_lines(pool, facts, "Whole port", counters);
}

static struct cqs_texts dead_commands(struct cqs_pool *pool, const struct cqs_dead_commands *dead)
{
	struct cqs_texts lines = {};

	cqs_list_for_each(command, &dead->oldest)
		*cqs_list_add(pool, &lines) = cqs_unanswered_text(pool, command);
	if (dead->count > lines.nr)
		cqs_texts_add(pool, &lines, "and %llu younger", dead->count - dead->oldest.nr);
	return lines;
}

struct cqs_facts cqs_incident_facts(struct cqs_pool *pool, const struct cqs_incident *incident,
				    const struct cqs_key_story *key)
{
	const struct cqs_qp_info *info = &incident->info;
	struct cqs_facts facts = {};

	add_fact(pool, &facts, "Time", cqs_date_text(incident->time_ns));
	if (cqs_incident_shown_ns(incident) != incident->time_ns)
		add_fact(pool, &facts, "Aligned", cqs_date_text(incident->aligned_ns.value));
	add_fact(pool, &facts, "Repeated", repeats_text(pool, incident));
	add_fact(pool, &facts, "Connection", cqs_qp_ends_text(pool, info));
	add_fact(pool, &facts, "Established", established_text(info));
	add_fact(pool, &facts, "QP", cqs_qp_shape_text(pool, info));
	if (info->connection)
		add_fact(pool, &facts, "Retries", retries_text(pool, info->connection));
	if (incident->outstanding)
		add_fact(pool, &facts, "Outstanding", backlog_text(pool, incident->outstanding));
	if (incident->cause)
		add_cause(pool, &facts, incident);
	add_lines(pool, &facts, "Key", key->lines);
	if (incident->commands)
		add_lines(pool, &facts, "Unanswered", dead_commands(pool, incident->commands));
	add_context(pool, &facts, incident);
	return facts;
}

const char *cqs_candidate_title(struct cqs_pool *pool, const struct cqs_candidate *candidate)
{
	return cqs_pool_format(pool, "Candidate: %s %s, posted %s before by",
			       candidate->signalled ? "signalled" : "unsignalled",
			       candidate->opcode, cqs_time_text(candidate->age_ns));
}

static void print_last_requests(struct cqs_pool *pool, const struct cqs_incident *incident)
{
	if (incident->last_requests.nr)
		puts("  Last requests, oldest first (* is signalled)");
	cqs_list_for_each(request, &incident->last_requests) {
		const char *transfer = cqs_transfer_text(pool, &request->transfer);

		printf("    %9s before  %c%-14s %-10s %s%s%s\n", cqs_time_text(request->age_ns),
		       request->signalled ? '*' : ' ', request->opcode, request->outcome,
		       cqs_frames_poster(&request->poster.stack), transfer ? ": " : "",
		       transfer ?: "");
	}
}

static void print_chain(const char *title, const struct cqs_caller *caller)
{
	printf("  %s\n", title);
	cqs_frames_print(2 * INDENT, &caller->stack);
}

static void print_posters(struct cqs_pool *pool, const struct cqs_cause *cause)
{
	if (cause->opcode && !cause->ambiguous)
		print_chain("Posted by", &cause->poster);
	cqs_list_for_each(candidate, &cause->candidates)
		print_chain(cqs_candidate_title(pool, candidate), &candidate->poster);
}

static void print_other_end(struct cqs_pool *pool, const struct cqs_incident *incident)
{
	const struct cqs_other_end *other = incident->other_end;
	const char *text = cqs_other_end_text(pool, incident);

	if (other && other->incident.is_known)
		text = cqs_pool_format(pool, "incident %llu on %s", other->incident.value, text);
	if (text)
		printf("  %-*s %s\n", LABEL_WIDTH, "Other end", text);
}

void cqs_incident_print(const struct cqs_incident *incident)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_key_story key = cqs_key_story(pool, incident);
	struct cqs_facts facts = cqs_incident_facts(pool, incident, &key);
	char *headline = cqs_incident_headline(incident);

	printf("%s: %s\n", cqs_incident_name(pool, incident), headline);
	cqs_list_for_each(fact, &facts)
		printf("  %-*s %s\n", LABEL_WIDTH, fact->label, fact->text);
	print_other_end(pool, incident);
	if (incident->cause)
		print_posters(pool, incident->cause);
	cqs_list_for_each(step, &key.steps)
		print_chain(step->title, step->caller);
	if (incident->closed_by)
		print_chain("Closed by", incident->closed_by);
	else
		print_last_requests(pool, incident);
	cqs_paragraph(INDENT, incident->explanation);
	putchar('\n');
	free(headline);
	cqs_pool_free(pool);
}

/* The connection manager also acts by itself, on what the peer sends. Then it is the one to name. */
static const char *function_of(const struct cqs_caller *caller)
{
	const struct cqs_frame *frame, *named = cqs_stack_consumer(&caller->stack);

	if (!named)
		return cqs_frames_poster(&caller->stack);
	if (!cqs_text_is(named->module, "ib_cm") && !cqs_text_is(named->module, "iw_cm"))
		return named->function;
	for (size_t at = 0; (frame = cqs_stack_frame(&caller->stack, at)); at++) {
		if (!frame->inlined && cqs_text_is(frame->module, "rdma_cm"))
			return frame->function;
	}
	return named->function;
}

void cqs_incident_print_line(const struct cqs_incident *incident, int host_width)
{
	const struct cqs_caller *caller = incident->cause ? &incident->cause->poster :
							    incident->closed_by;
	struct cqs_endpoints ends = cqs_qp_endpoints(&incident->info);
	char *headline = cqs_incident_headline(incident);
	struct cqs_pool *pool = cqs_pool_new();

	if (host_width)
		printf("%-*s ", host_width, incident->host);
	printf("%-5llu %s %4zux %s", incident->id, cqs_date_text(cqs_incident_shown_ns(incident)),
	       incident->repeats.nr + 1, headline);
	if (ends.remote_address)
		printf(", peer %s", cqs_address_text(pool, ends.remote_address, ends.remote_port));
	if (incident->other_end)
		printf(" on %s", incident->other_end->host);
	if (incident->other_end && incident->other_end->incident.is_known)
		printf(" (incident %llu)", incident->other_end->incident.value);
	if (caller && cqs_stack_depth(&caller->stack))
		printf(", %s by %s", incident->cause ? "posted" : "closed", function_of(caller));
	putchar('\n');
	cqs_pool_free(pool);
	free(headline);
}

const char *cqs_incidents_none_text(const struct cqs_recording *recording)
{
	if (recording->incidents.lost)
		return "No incident is in the log.";
	if (recording->stat.status.resets.value)
		return "No incidents since the last reset.";
	if (recording->stat.status.processes.nr)
		return "No incidents: no recorded QP is known to have gone to the error state.";
	return "No incidents: no watched QP has gone to the error state.";
}

void cqs_incidents_print_census(const struct cqs_incident_list *firsts)
{
	const char *gap = ":";

	if (cqs_repeats_count(firsts) == firsts->nr)
		return;
	printf("%zu incidents", cqs_repeats_count(firsts));
	for (size_t i = 0; i < CQS_NR_KINDS; i++) {
		size_t count = cqs_repeats_count_kind(firsts, cqs_incident_kinds[i]);

		if (count)
			printf("%s %zu %s", gap, count, cqs_incident_kinds[i]);
		gap = count ? "," : gap;
	}
	puts(". Repeats are grouped; 'cqscope incidents --each' shows all.");
}

void cqs_incidents_print_ending(const struct cqs_recording *recording)
{
	const struct cqs_incidents *log = &recording->incidents;

	cqs_incidents_print_census(&log->incidents);
	if (log->lost)
		printf("%llu more were lost: %s.\n", log->lost,
		       cqs_room_advice(&recording->stat.status, "incident_capacity").text);
	if (!log->incidents.nr && !cqs_is_recording(&recording->stat.status))
		puts(CQS_NOT_WATCHING);
}
