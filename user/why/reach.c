// SPDX-License-Identifier: GPL-2.0
/* Causes are filed under the places that they reach, so that a clue need not be held against all. */
#include "why/reach.h"

/* How long after a failure its consumer is still closing the session's other QPs. */
#define SESSION_LAG (10 * NSEC_PER_SEC)
/* How long a dead path is taken to stay dead after its last sign. */
#define PATH_LAG (60 * NSEC_PER_SEC)

#define OF(code) (1U << CQS_FOUND_##code)
#define VAGUE (OF(NOTHING) | OF(QP_FAILED))
#define SILENCE \
	(VAGUE | OF(CONNECT_UNANSWERED) | OF(NO_ROUTE) | OF(COMMAND_UNANSWERED) | OF(PACKET_LOSS))
#define OUTAGE \
	(SILENCE | OF(PEER_UNREACHABLE) | OF(REQUEST_FAILED) | OF(POST_REFUSED) | OF(VERB_FAILED))

struct reach {
	const struct cqs_clue *cause;
	void *group;
	u32 codes;
	u64 lag_ns;
	u64 until_ns; /* by the clock of the cause's machine */
	CQS_LIST_OF(const struct cqs_clue *) repeats; /* of the cause, in order of time */
};

struct reaches {
	struct reach *at;
	size_t nr;
};

unsigned int cqs_clue_rank(const struct cqs_clue *clue)
{
	switch ((int)clue->code) {
	case CQS_FOUND_DEVICE_REMOVED:
		return 0;
	case CQS_FOUND_PORT_DOWN:
		return 1;
	default:
		return 2;
	case CQS_FOUND_CONNECT_REJECTED:
	case CQS_FOUND_REQUEST_FAILED:
	case CQS_FOUND_PEER_UNREACHABLE:
		return 3;
	case CQS_FOUND_NO_ROUTE:
	case CQS_FOUND_CONNECT_UNANSWERED:
	case CQS_FOUND_COMMAND_UNANSWERED:
		return 4;
	case CQS_FOUND_PROCESS_KILLED:
		return 5;
	case CQS_FOUND_QP_FAILED:
		return 6;
	case CQS_FOUND_PACKET_LOSS:
	case CQS_FOUND_NOTHING:
		return 7;
	}
}

/* A place is a text of the pool, or an end. */
static struct reaches *reaches_at(const struct cqs_clue *clue, const void *place)
{
	struct cqs_pool *pool = clue->inquiry->pool;
	void **slot = cqs_pool_slot(pool, &clue->inquiry->clues, &place, sizeof(place));

	*slot = *slot ?: cqs_pool_alloc(pool, sizeof(struct reaches));
	return *slot;
}

static const char *link_of(const struct cqs_clue *clue)
{
	const struct cqs_finding_details *details = &clue->finding.details;

	if (!details->remote_address)
		return NULL;
	return cqs_link_text(clue->inquiry->pool, details->local_address, details->remote_address);
}

static const char *port_of(const struct cqs_clue *clue, const struct cqs_machine *machine,
			   const char *device, u64 port)
{
	return device ? cqs_clue_format(clue, "%s/%s/%llu", machine->name, device, port) : NULL;
}

static const char *address_of(const struct cqs_clue *clue, const char *address)
{
	return address && *address ? cqs_clue_format(clue, "%s", address) : NULL;
}

/* In a storm, one entry grows to cover the repeats. */
static void file(const void *place, struct reach reach)
{
	struct reaches *reaches = place ? reaches_at(reach.cause, place) : NULL;
	struct reach *last = reaches && reaches->nr ? &reaches->at[reaches->nr - 1] : NULL;

	if (last && last->group == reach.group && last->codes == reach.codes &&
	    last->cause->machine == reach.cause->machine &&
	    reach.cause->finding.time_ns <= last->until_ns + last->lag_ns) {
		last->until_ns = MAX(last->until_ns, reach.until_ns);
		*cqs_list_add(reach.cause->inquiry->pool, &last->repeats) = reach.cause;
	} else if (reaches) {
		*cqs_list_add(reach.cause->inquiry->pool, reaches) = reach;
	}
}

static u64 lasts_until_ns(const struct cqs_clue *cause)
{
	return MAX(cause->finding.details.last_time_ns, cause->bears_until_ns);
}

static void add_outage(const struct cqs_clue *cause, struct reach reach)
{
	reach.codes = OUTAGE;
	if (cause->code == CQS_FOUND_DEVICE_REMOVED)
		reach.codes |= OF(CONNECT_REJECTED) | OF(PORT_DOWN);
	file(port_of(cause, cause->machine, cause->finding.device, cause->port), reach);
	cqs_list_for_each(each, &cause->machine->ends) {
		const struct cqs_end *end = *each;

		if (cqs_text_is(end->id->device, cause->finding.device) &&
		    (!cause->port || (end->info->port.value ?: cause->port) == cause->port))
			file(address_of(cause, end->at.local_address), reach);
	}
}

void cqs_reach_add(const struct cqs_clue *cause, void *group)
{
	struct reach reach = { cause, group, .until_ns = lasts_until_ns(cause) };
	bool is_path = cause->code == CQS_FOUND_PEER_UNREACHABLE || cause->code == CQS_FOUND_MTU;

	if (cause->code == CQS_FOUND_PORT_DOWN || cause->code == CQS_FOUND_DEVICE_REMOVED) {
		add_outage(cause, reach);
		return;
	}
	if (!cqs_finding_is_failure(&cause->finding))
		return;
	reach.codes = is_path ? SILENCE : VAGUE;
	reach.lag_ns = is_path ? PATH_LAG : SESSION_LAG;
	if (cause->code == CQS_FOUND_VERB_FAILED)
		reach.codes |= OF(CONNECT_REJECTED) | OF(CONNECT_UNANSWERED) | OF(VERB_FAILED);
	file(link_of(cause), reach);

	/* One end's failure is the end of the other, however much later that notices. */
	reach.codes |= OF(REQUEST_FAILED) | OF(PEER_UNREACHABLE) | OF(COMMAND_UNANSWERED) |
		       OF(PROCESS_KILLED);
	reach.lag_ns = 1ULL << 62;
	file(cause->end, reach);
	file(cause->end ? cause->end->peer : NULL, reach);
}

static bool is_of_session(const struct cqs_clue *cause, const struct cqs_clue *clue)
{
	const struct cqs_end *peer = clue->end ? clue->end->peer : NULL;

	return !clue->finding.owner ||
	       cqs_is_same_consumer(clue->finding.owner, cause->finding.owner) ||
	       (peer && cqs_is_same_consumer(peer->id->owner, cause->finding.owner));
}

/* What cannot be ordered is taken to overlap. */
static bool is_within(const struct reach *reach, const struct cqs_clue *clue, bool is_same_qp)
{
	const struct cqs_clue *cause = reach->cause;
	/* A QP that was closed in order before its port went is no victim, however soon before. */
	u64 lead_ns = clue->code == CQS_FOUND_NOTHING ? 0 : CQS_SAMPLE_LAG;
	u64 lag_ns = clue->code == CQS_FOUND_NOTHING && !is_same_qp ?
			     MIN(reach->lag_ns, SESSION_LAG) :
			     reach->lag_ns;

	return (is_same_qp && clue->code != CQS_FOUND_COMMAND_UNANSWERED) ||
	       (!cqs_surely_before(
			(struct cqs_moment){ clue->machine,
					     clue->finding.details.last_time_ns + lead_ns },
			(struct cqs_moment){ cause->machine, cause->finding.time_ns }) &&
		!cqs_surely_before((struct cqs_moment){ cause->machine, reach->until_ns + lag_ns },
				   (struct cqs_moment){ clue->machine, clue->finding.time_ns }));
}

/* A command that had long been waiting when the cause began has a cause of its own. */
static bool began_earlier(const struct cqs_clue *clue, const struct cqs_clue *cause)
{
	return clue->code == CQS_FOUND_COMMAND_UNANSWERED &&
	       cqs_surely_before((struct cqs_moment){ clue->machine,
						      clue->finding.time_ns +
							      clue->inquiry->options->stuck_ns },
				 (struct cqs_moment){ cause->machine, cause->finding.time_ns });
}

/* Of the cause and its repeats, the last that may have come before @clue. */
static const struct cqs_clue *last_cause_before(const struct reach *reach,
						const struct cqs_clue *clue)
{
	size_t low = 0, high = reach->repeats.nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct cqs_clue *repeat = reach->repeats.at[middle];

		if (cqs_surely_before((struct cqs_moment){ clue->machine, clue->finding.time_ns },
				      (struct cqs_moment){ repeat->machine,
							   repeat->finding.time_ns }))
			high = middle;
		else
			low = middle + 1;
	}
	return low ? reach->repeats.at[low - 1] : reach->cause;
}

/* A connection that came up after the failure, and was closed in order, is no victim of it. */
static bool is_later_connection(const struct cqs_clue *clue, const struct reach *reach)
{
	const struct cqs_clue *cause;

	if (clue->code != CQS_FOUND_NOTHING || cqs_qp_never_connected(clue->end->info))
		return false;
	cause = last_cause_before(reach, clue);
	return cqs_surely_before((struct cqs_moment){ cause->machine, lasts_until_ns(cause) },
				 (struct cqs_moment){ clue->machine, clue->end->born_ns });
}

static void *find_at(const struct cqs_clue *clue, const void *place)
{
	const struct reaches *reaches = place ? reaches_at(clue, place) : NULL;

	for (size_t i = reaches ? reaches->nr : 0; i--;) {
		const struct reach *reach = &reaches->at[i];
		bool is_wide = reach->codes & OF(NO_ROUTE);

		if (reach->codes & 1U << clue->code && is_within(reach, clue, place == clue->end) &&
		    !began_earlier(clue, reach->cause) &&
		    (place == clue->end || !is_later_connection(clue, reach)) &&
		    (is_wide || place == clue->end || !(VAGUE & 1U << clue->code) ||
		     is_of_session(reach->cause, clue)))
			return reach->group;
	}
	return NULL;
}

void *cqs_reach_find(const struct cqs_clue *clue)
{
	const struct cqs_finding *finding = &clue->finding;
	const void *const places[] = {
		clue->end,
		port_of(clue, clue->machine, finding->device, 0),
		port_of(clue, clue->machine, finding->device, clue->port ?: 1),
		address_of(clue, finding->details.remote_address),
		link_of(clue),
	};
	void *group = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(places) && !group; i++)
		group = find_at(clue, places[i]);
	return group;
}
