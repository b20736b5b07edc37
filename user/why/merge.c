// SPDX-License-Identifier: GPL-2.0
/* Clues with one signature make one finding, which also takes in the clues that it explains. */
#include "why/merge.h"
#include "why/reach.h"

struct group {
	struct cqs_clue *first;
	struct cqs_finding finding;
	bool has_victim;
	size_t nr_qps;
	struct cqs_texts locals, remotes; /* the addresses of its own clues */
};

struct groups {
	struct group **at;
	size_t nr;
};

static struct cqs_moment start_of(const struct cqs_clue *clue)
{
	return (struct cqs_moment){ clue->machine, clue->finding.time_ns };
}

static int by_time(const struct cqs_clue *a, const struct cqs_clue *b)
{
	s64 gap = cqs_common_ns(start_of(a)) - cqs_common_ns(start_of(b));

	return (gap > 0) - (gap < 0);
}

static int by_rank(const void *left, const void *right)
{
	const struct cqs_clue *a = *(struct cqs_clue *const *)left,
			      *b = *(struct cqs_clue *const *)right;

	return cqs_compare_numbers(cqs_clue_rank(a), cqs_clue_rank(b)) ?: by_time(a, b);
}

static int failures_first(const void *left, const void *right)
{
	const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;

	return cqs_finding_is_failure(&b->finding) - cqs_finding_is_failure(&a->finding) ?:
		       by_time(a->first, b->first);
}

/* Of how many different links is this address one end? */
static size_t *links_of(struct cqs_pool *pool, const char *address)
{
	static const char index;
	void **slot = cqs_pool_slot(pool, &index, address ?: "", address ? strlen(address) : 0);

	*slot = *slot ?: cqs_pool_alloc(pool, sizeof(size_t));
	return *slot;
}

static bool is_new(struct cqs_pool *pool, const void *set, const void *member)
{
	void **slot = cqs_pool_slot(pool, set, &member, sizeof(member));
	bool was_empty = !*slot;

	*slot = slot;
	return was_empty;
}

/* Dead paths have one cause if they share an end: the peer of many, or one machine's own port. */
static void sign_dead_paths(struct cqs_inquiry *inquiry)
{
	struct cqs_pool *pool = inquiry->pool;

	cqs_list_for_each(each, &inquiry->clues) {
		const struct cqs_finding_details *at = &(*each)->finding.details;

		if ((*each)->code == CQS_FOUND_PEER_UNREACHABLE &&
		    is_new(pool, inquiry->fleet,
			   cqs_link_text(pool, at->local_address, at->remote_address))) {
			++*links_of(pool, at->local_address);
			++*links_of(pool, at->remote_address);
		}
	}
	cqs_list_for_each(each, &inquiry->clues) {
		const struct cqs_finding_details *at = &(*each)->finding.details;
		size_t local, remote;

		if ((*each)->code != CQS_FOUND_PEER_UNREACHABLE)
			continue;
		local = *links_of(pool, at->local_address);
		remote = *links_of(pool, at->remote_address);
		if (local == 1 && remote == 1)
			(*each)->finding.signature =
				cqs_link_text(pool, at->local_address, at->remote_address);
		else
			(*each)->finding.signature =
				(local > remote ? at->local_address : at->remote_address) ?: "";
	}
}

/* Ports that go down together share a cable or a switch. The clues are in order. */
static void sign_ports_down(struct cqs_inquiry *inquiry)
{
	struct cqs_clue *first = NULL;
	size_t nr = 0;

	cqs_list_for_each(each, &inquiry->clues) {
		struct cqs_clue *clue = *each;

		if (clue->code != CQS_FOUND_PORT_DOWN)
			continue;
		if (!first || clue->machine->base != first->machine->base ||
		    cqs_common_ns(start_of(clue)) - cqs_common_ns(start_of(first)) >
			    (s64)CQS_SAMPLE_LAG) {
			first = clue;
			nr = 0;
		} else if (!cqs_text_is(clue->finding.signature, first->finding.signature)) {
			if (!nr++)
				cqs_clue_note(
					first,
					"%s at the same time, so look at the cable or the switch that they share",
					clue->finding.summary);
			clue->finding.signature = first->finding.signature;
		}
	}
}

static void add_once(struct cqs_pool *pool, struct cqs_texts *texts, const char *text)
{
	if (text && *text && is_new(pool, texts, cqs_pool_text(pool, text)))
		*cqs_list_add(pool, texts) = text;
}

static void count_losses(struct group *group, const struct cqs_clue *clue)
{
	const struct cqs_incident *incident = clue->end ? clue->end->incident : NULL;
	struct cqs_aftermath *then = &group->finding.details.then;

	if (!incident || !is_new(clue->inquiry->pool, then, incident))
		return;
	then->flushed += incident->flushed;
	then->qps_closed++;
	/* Both ends of a connection count the same commands. */
	if (incident->commands && incident->commands->oldest.nr &&
	    (!clue->end->peer || !clue->end->peer->incident ||
	     cqs_text_is(incident->commands->oldest.at->role, "initiator")))
		then->commands_died += incident->commands->count;
}

static void add_consequence(struct group *group, const struct cqs_clue *clue)
{
	group->has_victim |= clue->code != CQS_FOUND_PACKET_LOSS && !clue->needs_victim;
	/* The count of QPs tells of the vaguest. */
	if (clue->code < CQS_FOUND_REQUEST_FAILED && clue->code != group->first->code)
		add_once(clue->inquiry->pool, &group->finding.details.then.codes,
			 clue->finding.code);
	count_losses(group, clue);
}

static void add_repeat(struct group *group, const struct cqs_clue *clue)
{
	const struct cqs_finding_details *more = &clue->finding.details;
	struct cqs_finding_details *details = &group->finding.details;
	struct cqs_pool *pool = clue->inquiry->pool;
	s64 last_ns = cqs_common_ns((struct cqs_moment){ clue->machine, more->last_time_ns }) +
		      group->first->machine->ahead_ns;

	if (clue->code == CQS_FOUND_PACKET_LOSS && clue != group->first) {
		cqs_list_for_each(line, &clue->finding.evidence)
			*cqs_list_add(pool, &group->finding.evidence) = *line;
	} else if (clue != group->first) {
		group->finding.count += clue->finding.count;
	}
	if (cqs_finding_is_failure(&clue->finding))
		group->finding.severity = clue->finding.severity;
	if (clue->machine->base == group->first->machine->base)
		details->last_time_ns = MAX(details->last_time_ns, (u64)last_ns);
	details->ongoing |= more->ongoing;
	group->has_victim |= !clue->needs_victim;
	group->nr_qps += clue->end && is_new(pool, &group->nr_qps, clue->end);
	add_once(pool, &details->hosts, clue->machine->name);
	add_once(pool, &group->locals, more->local_address);
	add_once(pool, &group->remotes, more->remote_address);
	count_losses(group, clue);
}

static struct group **slot_of(const struct cqs_clue *clue)
{
	const char *signature =
		cqs_clue_format(clue, "%s %s", clue->finding.code, clue->finding.signature);

	return (struct group **)cqs_pool_slot(clue->inquiry->pool, &clue->inquiry->options,
					      signature, strlen(signature));
}

static void take(struct groups *groups, struct cqs_clue *clue)
{
	struct group *group = cqs_reach_find(clue), **slot;
	struct cqs_pool *pool = clue->inquiry->pool;

	slot = clue->code == CQS_FOUND_NOTHING ? NULL : slot_of(clue);
	if (group && (!slot || *slot != group)) {
		add_consequence(group, clue);
		return;
	}
	if (!slot)
		return;
	if (!*slot) {
		*slot = cqs_pool_alloc(pool, sizeof(*group));
		**slot = (struct group){ clue, clue->finding };
		*cqs_list_add(pool, groups) = *slot;
	}
	add_repeat(*slot, clue);
	cqs_reach_add(clue, *slot);
}

/* A connection between the same two addresses that came up afterwards, and no failure since. */
static void find_reconnection(struct group *group)
{
	struct cqs_finding_details *details = &group->finding.details;

	if (details->ongoing || !details->then.qps_closed ||
	    group->first->code <= CQS_FOUND_VERB_FAILED)
		return;
	cqs_list_for_each(event, cqs_machine_events(group->first->machine)) {
		if (event->time_ns > details->last_time_ns && event->endpoints &&
		    cqs_event_type_of(event) == CQS_EVENT_ESTABLISHED &&
		    cqs_is_same_consumer(event->owner, group->finding.owner) &&
		    cqs_text_is(event->endpoints->remote_address, details->remote_address) &&
		    group->first->end && group->first->end->incident &&
		    event->time_ns > group->first->end->incident->time_ns) {
			details->then.reconnected_after_ns =
				cqs_known(event->time_ns - details->last_time_ns);
			return;
		}
	}
}

static void tell_aftermath(struct cqs_pool *pool, struct cqs_aftermath *then)
{
	struct cqs_texts parts = {};

	if (then->flushed)
		cqs_texts_add(pool, &parts, "%s flushed",
			      cqs_counted(pool, then->flushed, "request"));
	if (then->commands_died)
		cqs_texts_add(pool, &parts, "%s left unanswered",
			      cqs_counted(pool, then->commands_died, "command"));
	if (then->qps_closed)
		cqs_texts_add(pool, &parts, "%s failed or closed",
			      cqs_counted(pool, then->qps_closed, "QP"));
	if (then->reconnected_after_ns.is_known)
		cqs_texts_add(pool, &parts, "connected again after %s",
			      cqs_time_text(then->reconnected_after_ns.value));
	if (then->codes.nr)
		cqs_texts_add(pool, &parts, "it also explains %s",
			      cqs_texts_join(pool, &then->codes, " and "));
	then->text = cqs_texts_join(pool, &parts, "; ");
}

static void tell_spread(struct cqs_pool *pool, struct group *group)
{
	struct cqs_finding *finding = &group->finding;
	const struct cqs_texts *hosts = &finding->details.hosts;

	if (finding->count > 1)
		cqs_texts_add(pool, &finding->evidence,
			      "there are %s like this%s, over %s; this is the first",
			      cqs_count_text(finding->count),
			      group->nr_qps > 1 ?
				      cqs_pool_format(pool, ", on %s",
						      cqs_counted(pool, group->nr_qps, "QP")) :
				      "",
			      cqs_time_text(finding->details.last_time_ns - finding->time_ns));
	if (hosts->nr > 1)
		cqs_texts_add(pool, &finding->evidence, "it was seen on %zu machines: %s",
			      hosts->nr, cqs_texts_sample(pool, hosts));
	if (group->locals.nr > 1 && group->remotes.nr == 1)
		cqs_texts_add(pool, &finding->evidence,
			      "all have one peer in common, %s, so look there first",
			      *group->remotes.at);
	else if (group->locals.nr == 1 && group->remotes.nr > 1)
		cqs_texts_add(
			pool, &finding->evidence,
			"they are to %zu different peers, and all from %s, so look at this end first",
			group->remotes.nr, *group->locals.at);
	else if (group->locals.nr > 2 && group->first->code == CQS_FOUND_PEER_UNREACHABLE)
		cqs_texts_add(pool, &finding->evidence,
			      "all have %s at one end, so look there first", finding->signature);
}

struct cqs_findings cqs_merge_clues(struct cqs_inquiry *inquiry)
{
	struct cqs_findings findings = {};
	struct groups groups = {};

	sign_dead_paths(inquiry);
	cqs_list_sort(&inquiry->clues, by_rank);
	sign_ports_down(inquiry);
	cqs_list_for_each(clue, &inquiry->clues)
		take(&groups, *clue);
	cqs_list_keep(group, &groups, (*group)->has_victim);
	cqs_list_sort(&groups, failures_first);
	cqs_list_for_each(group, &groups) {
		find_reconnection(*group);
		tell_aftermath(inquiry->pool, &(*group)->finding.details.then);
		tell_spread(inquiry->pool, *group);
		*cqs_list_add(inquiry->pool, &findings) = (*group)->finding;
	}
	return findings;
}
