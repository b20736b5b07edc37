// SPDX-License-Identifier: GPL-2.0
/* Puts each type of event in words. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/event_text.h"
#include "util/units.h"

#define REJECT_NO_LISTENER 8

struct sentence {
	FILE *out;
	const struct cqs_event *event;
	const char *subject, *detail; /* "" if absent */
	const char *local, *remote;
};

static __printf(2, 3) void say(const struct sentence *sentence, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(sentence->out, format, args);
	va_end(args);
}

static bool is(const char *text, const char *word)
{
	return text && !strcmp(text, word);
}

static void say_error(const struct sentence *s, const char *lead)
{
	const char *meaning = strerrordesc_np((int)s->event->error_number.value);

	if (s->event->error)
		say(s, "%s%s", lead, s->event->error);
	if (s->event->error && meaning)
		say(s, " (%s)", meaning);
}

/* @format takes the value. */
static void say_number(const struct sentence *s, enum cqs_event_number number, const char *format)
{
	const struct cqs_amount *amount = cqs_event_amount(s->event, number);

	if (amount)
		say(s, format, amount->value);
}

static bool exceeds(const struct cqs_amount *amount)
{
	return amount->limit.is_known && amount->value > amount->limit.value;
}

static void say_caller(const struct sentence *s, const char *lead)
{
	const struct cqs_frame *frame = cqs_stack_consumer(&s->event->caller.stack);

	if (frame)
		say(s, "%s%s", lead, frame->function);
}

/* @format takes how long it has lasted. */
static void say_ongoing(const struct sentence *s, const char *format)
{
	const struct cqs_silence *silence = s->event->silence;

	if (s->event->ongoing)
		say(s, format, cqs_time_text(s->event->ongoing_ns.value));
	if (silence)
		say(s, "; the port has sent %llu packet%s, and received none for %s",
		    silence->packets_sent, silence->packets_sent == 1 ? "" : "s",
		    cqs_time_text(silence->duration_ns));
}

static void say_no_route(const struct sentence *s)
{
	u64 error = s->event->error_number.value;

	say(s, "no route to %s", s->remote);
	if (is(s->subject, "route"))
		say(s, ": its address was resolved, but no path to it");
	else if (error == ENODEV)
		say(s, " through an interface that has an RDMA device");
	else if (error == ETIMEDOUT)
		say(s, ": the next hop did not answer ARP or neighbour discovery");
	say_error(s, ": ");
}

static void say_reject_reason(const struct sentence *s)
{
	const struct cqs_amount *code = cqs_event_amount(s->event, CQS_NUMBER_REASON);

	if (code && code->value == REJECT_NO_LISTENER && is(s->event->type, "rejected"))
		say(s, ": nobody listens on %s", s->remote);
	else if (s->event->reason)
		say(s, ": %s", s->event->reason);
	else if (s->event->error_number.value == ECONNREFUSED)
		say(s, ": nobody listens there, or the consumer refused it");
	say_number(s, CQS_NUMBER_REASON, " (reason %llu)");
	say_number(s, CQS_NUMBER_NVME_STATUS, " (NVMe status %llu)");
	say_number(s, CQS_NUMBER_SRP_REASON, " (SRP reason %#llx)");
	say_error(s, ": ");
}

static void say_abandoned(const struct sentence *s)
{
	if (is(s->subject, "resolving"))
		say(s, "gave up on %s before its address was resolved", s->remote);
	else if (is(s->subject, "connect_request"))
		say(s, "dropped the request of %s without accepting it", s->remote);
	else
		say(s, "gave up %s %s before it answered",
		    is(s->subject, "accepting") ? "accepting" : "connecting to", s->remote);
}

static void say_disconnected(const struct sentence *s)
{
	if (is(s->subject, "local"))
		say(s, "this end, %s, disconnected from %s%s", s->local, s->remote,
		    is(s->detail, "destroyed") ? " by destroying its id" : "");
	else if (is(s->subject, "peer"))
		say(s, "the peer, %s, %sdisconnected from %s", s->remote,
		    is(s->detail, "or_adapter") ? "or the adapter " : "", s->local);
	else
		say(s, "%s and %s were disconnected; which end began was not seen", s->local,
		    s->remote);
}

static void say_cm_event(const struct sentence *s)
{
	if (is(s->subject, "disconnect_unanswered"))
		say(s, "%s did not answer the disconnect of %s", s->remote, s->local);
	else if (is(s->subject, "device_removal"))
		say(s, "the device of %s is being removed", s->local);
	else if (is(s->subject, "addr_change"))
		say(s, "the address of %s has moved to another port", s->local);
	else
		say(s, "the connection manager reported %s for %s", s->subject, s->local);
	say_error(s, ": ");
}

static void say_cm_failed(const struct sentence *s)
{
	const struct cqs_endpoints *ends = s->event->endpoints;

	say(s, "%s failed", s->subject);
	if (ends && ends->local_address)
		say(s, " on %s", s->local);
	if (ends && ends->remote_address)
		say(s, " for %s", s->remote);
	say_error(s, " with ");
}

/* What was asked for, beside the device's limits. */
static void say_arguments(const struct sentence *s, const char *lead)
{
	cqs_list_for_each(each, &s->event->numbers) {
		const struct cqs_amount *amount = &each->amount;
		bool is_mask = is(each->name, "attr_mask") || is(each->name, "access");

		if (is(each->name, "live") || is(each->name, "worked"))
			continue;
		say(s, is_mask ? "%s%s %#llx" : "%s%s %llu", lead, each->name, amount->value);
		if (amount->limit.is_known)
			say(s, exceeds(amount) ? " (above the limit of %llu)" : " (limit %llu)",
			    amount->limit.value);
		lead = ", ";
	}
}

static void say_verb_failed(const struct sentence *s)
{
	const struct cqs_amount *live = cqs_event_amount(s->event, CQS_NUMBER_LIVE);
	const struct cqs_amount *worked = cqs_event_amount(s->event, CQS_NUMBER_WORKED);

	say(s, "%s", s->subject);
	if (*s->detail)
		say(s, is(s->subject, "modify_qp") ? " to %s" : " of type %s", s->detail);
	say(s, " failed");
	say_error(s, " with ");
	say_caller(s, " for ");
	if (worked && worked->value)
		say(s, ", after %llu that worked", worked->value);
	say_arguments(s, "; it asked for ");
	say_number(s, CQS_NUMBER_LIVE, "; the device has %llu");
	if (live && live->limit.is_known)
		say(s, " of at most %llu", live->limit.value);
}

static void say_post_refused(const struct sentence *s)
{
	const struct cqs_amount *entries = cqs_event_amount(s->event, CQS_NUMBER_NUM_SGE);
	const struct cqs_amount *queued = cqs_event_amount(s->event, CQS_NUMBER_QUEUED);

	say(s, "%s refused the %s", s->subject, *s->detail ? s->detail : "request");
	say_caller(s, " of ");
	say_error(s, " with ");
	if (entries && exceeds(entries))
		say(s, ": it has %llu scatter entries, more than the %s's %llu", entries->value,
		    is(s->subject, "post_srq_recv") ? "SRQ" : "QP", entries->limit.value);
	if (!queued)
		return;
	if (queued->limit.is_known)
		say(s, "; the queue %s %llu of %llu requests",
		    queued->value >= queued->limit.value ? "is full, with" : "holds", queued->value,
		    queued->limit.value);
	else
		say(s, "; the queue holds %llu requests", queued->value);
	if (queued->value)
		say_number(s, CQS_NUMBER_UNSIGNALLED, ", %llu of them unsignalled");
}

static void say_slow_handler(const struct sentence *s)
{
	const struct cqs_amount *nr = cqs_event_amount(s->event, CQS_NUMBER_COMPLETIONS);
	const struct cqs_amount *total = cqs_event_amount(s->event, CQS_NUMBER_DURATION);

	say(s, "the completion handler %s%s took", s->subject, *s->detail ? " and others" : "");
	if (nr && nr->value && total)
		say(s, " %s for each of %llu completions in a row",
		    cqs_time_text(total->value / nr->value), nr->value);
	else
		say(s, " long");
}

static void say_port(const struct sentence *s)
{
	say(s, "port %llu", s->event->port.value);
	if (*s->detail)
		say(s, " (%s)", s->detail);
}

static void say_connection_step(const struct sentence *s, enum cqs_event_type type)
{
	const struct cqs_endpoints *ends = s->event->endpoints ?: &(struct cqs_endpoints){};

	switch (type) {
	case CQS_EVENT_LISTENING:
		say(s, "listening on %s", s->local);
		break;
	case CQS_EVENT_LISTENER_CLOSED:
		say(s, "stopped listening on %s", s->local);
		break;
	case CQS_EVENT_RESOLVING:
		say(s, "resolving %s", s->remote);
		say_ongoing(s, "; no result after %s");
		break;
	case CQS_EVENT_RESOLVED:
		say(s, "resolved the %s %s, from %s",
		    is(s->subject, "route") ? "route to" : "address", s->remote, s->local);
		break;
	case CQS_EVENT_NO_ROUTE:
		say_no_route(s);
		break;
	case CQS_EVENT_CONNECTING:
		say(s, "connecting from %s to %s", s->local, s->remote);
		say_ongoing(s, "; no answer after %s");
		break;
	case CQS_EVENT_CONNECT_REQUEST:
		say(s, "%s asks to connect", s->remote);
		say_number(s, CQS_NUMBER_PEER_QPN, " its QP %llu");
		say(s, " to %s", s->local);
		say_ongoing(s, "; neither accepted nor rejected after %s");
		break;
	case CQS_EVENT_ACCEPTING:
		say(s, "accepting %s on %s", s->remote, s->local);
		say_ongoing(s, "; no answer after %s");
		break;
	case CQS_EVENT_ESTABLISHED:
		if (is(ends->side, "passive"))
			say(s, "established: %s accepted %s", s->local, s->remote);
		else
			say(s, "established: %s is connected to %s", s->local, s->remote);
		break;
	case CQS_EVENT_REJECTED:
		say(s, "rejected by %s", s->remote);
		say_reject_reason(s);
		break;
	case CQS_EVENT_REJECTING:
		say(s, "rejecting %s on %s", s->remote, s->local);
		say_reject_reason(s);
		break;
	case CQS_EVENT_NO_LISTENER:
		if (ends->local_port.is_known)
			say(s, "rejected a request for port %llu, where nobody listens",
			    ends->local_port.value);
		else
			say(s, "rejected a request for a service that nobody offers");
		break;
	case CQS_EVENT_UNREACHABLE:
		say(s, "%s is unreachable from %s", s->remote, s->local);
		say_error(s, ": ");
		break;
	case CQS_EVENT_CONNECT_ERROR:
		say(s, "the connection of %s with %s could not be set up", s->local, s->remote);
		say_error(s, ": ");
		break;
	case CQS_EVENT_ABANDONED:
		say_abandoned(s);
		break;
	case CQS_EVENT_DISCONNECTED:
		say_disconnected(s);
		break;
	case CQS_EVENT_CM_EVENT:
		say_cm_event(s);
		break;
	case CQS_EVENT_CM_FAILED:
		say_cm_failed(s);
		break;
	default:
		/* It comes from a newer module. */
		say(s, "%s%s%s", s->event->type, *s->subject ? " " : "", s->subject);
		say_arguments(s, ": ");
		say_error(s, ": ");
	}
}

static void say_slow(const struct sentence *s, const char *what)
{
	const struct cqs_amount *latency = cqs_event_amount(s->event, CQS_NUMBER_LATENCY);
	const struct cqs_amount *length = cqs_event_amount(s->event, CQS_NUMBER_LENGTH);

	say(s, "the slowest %s of its second took %s", what,
	    latency ? cqs_time_text(latency->value) : "?");
	if (*s->detail)
		say(s, " at the %s", s->detail);
	say(s, ": %s", s->subject);
	if (length && length->value)
		say(s, " of %s", cqs_size_text(length->value));
	say_number(s, CQS_NUMBER_BLOCK, " at block %llu");
	say_number(s, CQS_NUMBER_COMMAND_ID, ", id 0x%llx");
}

static void say_event(const struct sentence *s, enum cqs_event_type type)
{
	switch (type) {
	case CQS_EVENT_QP_CREATED:
		say(s, "created a QP of type %s", s->subject);
		say_arguments(s, ": ");
		break;
	case CQS_EVENT_QP_STATE:
		if (*s->detail && !is(s->detail, s->subject))
			say(s, "moved from %s to %s", s->detail, s->subject);
		else
			say(s, "set to %s", s->subject);
		say_arguments(s, ": ");
		break;
	case CQS_EVENT_QP_DESTROYED:
		say(s, "destroyed the QP");
		break;
	case CQS_EVENT_VERB_FAILED:
		say_verb_failed(s);
		break;
	case CQS_EVENT_POST_REFUSED:
		say_post_refused(s);
		break;
	case CQS_EVENT_ASYNC_EVENT:
		say(s, "the device reported %s", s->subject);
		break;
	case CQS_EVENT_INCIDENT:
		say(s, "incident");
		say_number(s, CQS_NUMBER_INCIDENT, " %llu");
		say(s, ": %s%s%s", s->subject, *s->detail ? ", " : "", s->detail);
		break;
	case CQS_EVENT_PORT_DOWN:
		say_port(s);
		say(s, " went down");
		say_ongoing(s, ", and is still down after %s");
		break;
	case CQS_EVENT_PORT_UP:
		say_port(s);
		say(s, " became active");
		break;
	case CQS_EVENT_PORT_MTU:
		say_port(s);
		say_number(s, CQS_NUMBER_OLD_MTU, " changed its MTU from %llu");
		say_number(s, CQS_NUMBER_MTU, " to %llu");
		break;
	case CQS_EVENT_PORT_EVENT:
		say_port(s);
		say(s, " reported %s", s->subject);
		break;
	case CQS_EVENT_SLOW_HANDLER:
		say_slow_handler(s);
		break;
	case CQS_EVENT_DEVICE_ADDED:
		say(s, "the device was added");
		break;
	case CQS_EVENT_DEVICE_REMOVED:
		say(s, "the device was removed");
		break;
	case CQS_EVENT_DEVICE_RENAMED:
		say(s, "the device was renamed from %s", s->detail);
		break;
	case CQS_EVENT_SLOW_REQUEST:
		say_slow(s, "request");
		break;
	case CQS_EVENT_SLOW_COMMAND:
		say_slow(s, "command");
		break;
	case CQS_EVENT_UNWATCHED:
		say(s, "watching stopped here");
		break;
	default:
		say_connection_step(s, type);
	}
}

/* The kernel has errors that libc has no name for, such as ENOTSUPP. */
static const char *error_name(struct cqs_pool *pool, u64 number)
{
	return strerrorname_np((int)number) ?: cqs_pool_format(pool, "error %llu", number);
}

void cqs_event_describe(struct cqs_pool *pool, struct cqs_event *event)
{
	const struct cqs_endpoints *ends = event->endpoints ?: &(struct cqs_endpoints){};
	char *text;
	size_t len;
	struct sentence sentence = {
		.out = cqs_must(open_memstream(&text, &len)),
		.event = event,
		.subject = event->subject ?: "",
		.detail = event->detail ?: "",
		.local = cqs_address_text(pool, ends->local_address, ends->local_port),
		.remote = cqs_address_text(pool, ends->remote_address, ends->remote_port),
	};

	if (event->error_number.is_known)
		event->error = error_name(pool, event->error_number.value);
	say_event(&sentence, cqs_event_type_of(event));
	if (fclose(sentence.out))
		cqs_must(NULL);
	event->text = cqs_pool_text(pool, text);
	free(text);
}
