// SPDX-License-Identifier: GPL-2.0
/* Connections that did not come up. */
#include "why/rules.h"

/* As InfiniBand numbers the reasons of a reject. */
enum {
	REJECT_TIMEOUT = 4,
	REJECT_NO_LISTENER = 8,
	REJECT_STALE = 10,
	REJECT_MTU = 26,
	REJECT_CONSUMER = 28,
};

static struct cqs_endpoints ends_of(const struct cqs_event *event)
{
	return event->endpoints ? *event->endpoints : (struct cqs_endpoints){};
}

static bool is_passive(const struct cqs_event *event)
{
	enum cqs_event_type type = cqs_event_type_of(event);

	return type == CQS_EVENT_NO_LISTENER || type == CQS_EVENT_REJECTING ||
	       cqs_text_is(ends_of(event).side, "passive");
}

/* The address and port that were asked for. */
static const char *service_of(struct cqs_pool *pool, const struct cqs_event *event)
{
	struct cqs_endpoints ends = ends_of(event);

	if (is_passive(event))
		return cqs_address_text(pool, ends.local_address, ends.local_port);
	return cqs_address_text(pool, ends.remote_address, ends.remote_port);
}

static u64 reason_of(const struct cqs_event *event)
{
	const struct cqs_amount *reason = cqs_event_amount(event, CQS_NUMBER_REASON);

	return reason ? reason->value : 0;
}

/* Some consumers settle who connects, or clear a stale connection, by one reject. */
static bool was_only_a_step(const struct cqs_inquiry *inquiry, const struct cqs_machine *machine,
			    const struct cqs_event *event)
{
	const struct cqs_event_list *log = cqs_machine_events(machine);
	u64 reason = reason_of(event);

	if (event->count > 1 || (reason != REJECT_CONSUMER && reason != REJECT_STALE) ||
	    cqs_event_amount(event, CQS_NUMBER_NVME_STATUS) ||
	    cqs_event_amount(event, CQS_NUMBER_SRP_REASON))
		return false;
	for (const struct cqs_event *next = event;
	     next < log->at + log->nr &&
	     next->time_ns < event->time_ns + inquiry->options->stuck_ns;
	     next++) {
		if (cqs_event_type_of(next) == CQS_EVENT_ESTABLISHED &&
		    cqs_text_is(next->owner, event->owner) &&
		    cqs_text_is(ends_of(next).remote_address, ends_of(event).remote_address))
			return true;
	}
	return false;
}

/* Where the machine that was asked is in the fleet, the ports that it does listen on. */
static void note_listeners(struct cqs_clue *clue, const struct cqs_event *rejected)
{
	const char *address = ends_of(rejected).remote_address;

	cqs_list_for_each(event, cqs_machine_events(clue->machine)) {
		struct cqs_endpoints ends = ends_of(event);

		if (cqs_event_type_of(event) == CQS_EVENT_LISTENER_CLOSED &&
		    event->time_ns <= rejected->time_ns &&
		    cqs_text_is(ends.local_address, address) &&
		    ends.local_port.value == ends_of(rejected).remote_port.value) {
			cqs_clue_note(clue, "%s had stopped listening there %s earlier",
				      event->owner ?: "its consumer",
				      cqs_time_text(rejected->time_ns - event->time_ns));
			return;
		}
	}
}

static void rejection(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
		      const struct cqs_event *event)
{
	const char *actor = cqs_actor_text(inquiry, machine, event);
	const char *service = service_of(inquiry->pool, event);
	u64 reason = reason_of(event);
	struct cqs_clue *clue;

	if (was_only_a_step(inquiry, machine, event))
		return;
	clue = cqs_clue_of_event(inquiry, CQS_FOUND_CONNECT_REJECTED, machine, event);
	cqs_clue_sign(clue, "%s %llu %s", service, reason, event->reason ?: "");
	cqs_clue_note(clue, "%s", event->text);
	if (reason == REJECT_NO_LISTENER) {
		cqs_clue_sum_up(clue, "%s could not connect: nobody listens on %s", actor, service);
		cqs_clue_advise(
			clue,
			"Start the service there, or correct the address and the port. 'rdma resource show cm_id' on that machine lists its listeners.");
		note_listeners(clue, event);
		return;
	}
	cqs_clue_sum_up(clue, "%s could not connect: %s rejected it%s%s", actor, service,
			event->reason ? ": " : "", event->reason ?: "");
	if (reason == REJECT_MTU)
		cqs_clue_advise(clue, "Give the ports at both ends the same MTU.");
	else
		cqs_clue_advise(
			clue,
			"Look at the settings and the log of the consumer on %s. 'cqscope why' there shows a verb that failed for it.",
			service);
}

/* The side that asked has more to tell, so this counts only if that is in no recording. */
static bool is_heard(const struct cqs_inquiry *inquiry, u64 port)
{
	void **heard = cqs_pool_slot(inquiry->pool, inquiry, NULL, 0);

	if (!*heard) {
		*heard = (void *)inquiry;
		cqs_list_for_each(machine, &inquiry->fleet->machines) {
			cqs_list_for_each(event, cqs_machine_events(*machine)) {
				u64 asked = ends_of(event).remote_port.value;

				if (cqs_event_type_of(event) == CQS_EVENT_REJECTED &&
				    !is_passive(event))
					*cqs_pool_slot(inquiry->pool, inquiry, &asked,
						       sizeof(asked)) = event;
			}
		}
	}
	return *cqs_pool_slot(inquiry->pool, inquiry, &port, sizeof(port));
}

static void rejecting(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
		      const struct cqs_event *event)
{
	struct cqs_endpoints ends = ends_of(event);
	struct cqs_clue *clue;

	if (is_heard(inquiry, ends.local_port.value) || was_only_a_step(inquiry, machine, event))
		return;
	clue = cqs_clue_of_event(inquiry, CQS_FOUND_CONNECT_REJECTED, machine, event);
	cqs_clue_sign(clue, "%s %llu %s %s", machine->name, ends.local_port.value, event->type,
		      event->reason ?: "");
	cqs_clue_note(clue, "%s", event->text);
	if (cqs_event_type_of(event) == CQS_EVENT_NO_LISTENER) {
		cqs_clue_sum_up(clue, "%s %s", cqs_device_text(inquiry, machine, event->device),
				event->text);
		cqs_clue_advise(
			clue,
			"Start the service, or correct the port that the other machine asks for.");
	} else {
		cqs_clue_sum_up(clue, "%s rejected a connection from %s%s%s",
				cqs_actor_text(inquiry, machine, event),
				ends.remote_address ?: "a peer", event->reason ? ": " : "",
				event->reason ?: "");
		cqs_clue_advise(clue, "Look at that consumer's settings and log.");
	}
	cqs_clue_ask_peer(clue, "who asked, and what it did next");
}

static void no_route(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
		     const struct cqs_event *event)
{
	struct cqs_clue *clue = cqs_clue_of_event(inquiry, CQS_FOUND_NO_ROUTE, machine, event);
	const char *address = ends_of(event).remote_address ?: "its peer";

	cqs_clue_sign(clue, "%s", address);
	cqs_clue_sum_up(clue, "%s could not connect: there is no route to %s",
			cqs_actor_text(inquiry, machine, event), address);
	cqs_clue_note(clue, "%s", event->text);
	if (cqs_text_is(event->subject, "route"))
		cqs_clue_advise(
			clue,
			"On InfiniBand, check that a subnet manager runs and knows that port.");
	else
		cqs_clue_advise(
			clue,
			"Check the address. 'ip route get %s' must name an interface that 'rdma link' lists, and ping must get through it.",
			address);
}

/* An attempt that has ended is a later step of the same id, and says how long it took. */
static const struct cqs_event *beginning_of(const struct cqs_machine *machine,
					    const struct cqs_event *event)
{
	const struct cqs_event_list *log = cqs_machine_events(machine);

	for (const struct cqs_event *step = event; event->cm_id.is_known && step-- > log->at;) {
		enum cqs_event_type type = cqs_event_type_of(step);

		if (step->cm_id.value == event->cm_id.value &&
		    (type == CQS_EVENT_CONNECTING || type == CQS_EVENT_ACCEPTING ||
		     type == CQS_EVENT_RESOLVING))
			return step;
	}
	return event;
}

static void unanswered(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
		       const struct cqs_event *event)
{
	const struct cqs_event *first = event->ongoing ? event : beginning_of(machine, event);
	const char *actor = cqs_actor_text(inquiry, machine, event);
	u64 waited_ns = event->ongoing ? event->ongoing_ns.value : event->time_ns - first->time_ns;
	enum cqs_event_type type = cqs_event_type_of(event);
	struct cqs_endpoints ends = ends_of(event);
	const char *peer = cqs_address_text(inquiry->pool, ends.remote_address, ends.remote_port);
	struct cqs_clue *clue;

	/* One that its consumer gave up soon may only have been cancelled. */
	if ((event->ongoing || type == CQS_EVENT_ABANDONED) &&
	    waited_ns < inquiry->options->stuck_ns)
		return;
	clue = cqs_clue_of_event(inquiry, CQS_FOUND_CONNECT_UNANSWERED, machine, event);
	clue->finding.time_ns = first->time_ns;
	cqs_clue_sign(clue, "%s", service_of(inquiry->pool, event));
	cqs_clue_note(clue, "%s", event->text);
	if (type == CQS_EVENT_CONNECT_REQUEST) {
		cqs_clue_sum_up(clue,
				"%s has neither accepted nor rejected the connection of %s for %s",
				actor, peer, cqs_time_text(waited_ns));
		cqs_clue_advise(clue,
				"Look at what that consumer's thread for connections is doing.");
		return;
	}
	if (event->ongoing)
		cqs_clue_sum_up(clue, "%s is connecting %s %s, which has not answered for %s",
				actor, is_passive(event) ? "with" : "to", peer,
				cqs_time_text(waited_ns));
	else
		cqs_clue_sum_up(clue, "%s could not connect %s %s, which did not answer", actor,
				is_passive(event) ? "with" : "to", peer);
	if (first != event)
		cqs_clue_note(clue, "the attempt lasted %s", cqs_time_text(waited_ns));
	cqs_clue_advise(
		clue,
		"Check that the other machine has an RDMA device on that address, and that nothing between them drops RDMA's packets: RoCE uses UDP port 4791, so ping can work while it does not.");
}

static void broken(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
		   const struct cqs_event *event)
{
	struct cqs_clue *clue = cqs_clue_of_event(inquiry, CQS_FOUND_VERB_FAILED, machine, event);

	cqs_clue_sign(clue, "%s %s %s %s", event->owner ?: "", event->type, event->subject ?: "",
		      event->error ?: "");
	cqs_clue_sum_up(clue, "the connection manager failed for %s",
			cqs_actor_text(inquiry, machine, event));
	cqs_clue_note(clue, "%s", event->text);
	cqs_clue_advise(
		clue,
		"Check the addresses and the parameters that it connects with. 'cqscope events' shows the steps before.");
}

void cqs_why_connection(struct cqs_inquiry *inquiry, struct cqs_machine *machine,
			const struct cqs_event *event)
{
	switch (cqs_event_type_of(event)) {
	case CQS_EVENT_NO_ROUTE:
		no_route(inquiry, machine, event);
		break;
	case CQS_EVENT_REJECTED:
		/* The side that asked has given up, which is its own story. */
		if (!is_passive(event))
			(reason_of(event) == REJECT_TIMEOUT ? unanswered :
							      rejection)(inquiry, machine, event);
		break;
	case CQS_EVENT_REJECTING:
	case CQS_EVENT_NO_LISTENER:
		rejecting(inquiry, machine, event);
		break;
	case CQS_EVENT_CONNECTING:
	case CQS_EVENT_CONNECT_REQUEST:
	case CQS_EVENT_ACCEPTING:
	case CQS_EVENT_RESOLVING:
		if (event->ongoing)
			unanswered(inquiry, machine, event);
		break;
	case CQS_EVENT_UNREACHABLE:
	case CQS_EVENT_ABANDONED:
		unanswered(inquiry, machine, event);
		break;
	case CQS_EVENT_CM_FAILED:
		/* Consumers try addresses and ports until one can be bound. */
		if (event->subject && !strstr(event->subject, "bind") &&
		    !strstr(event->subject, "listen"))
			broken(inquiry, machine, event);
		break;
	case CQS_EVENT_CONNECT_ERROR:
		broken(inquiry, machine, event);
		break;
	default:
		break;
	}
}
