// SPDX-License-Identifier: GPL-2.0
/* Writes snapshots as the attributes that uapi/cqscope.h describes. */
#include <net/netlink.h>

#include "callchain/names.h"
#include "control/encode.h"
#include "lib/status.h"

void cqs_encode_number(struct cqs_writer *w, enum cqs_attribute type, u64 value)
{
	w->full |= nla_put_u64_64bit(w->skb, type, value, CQS_A_PAD);
}

static void put_bool(struct cqs_writer *w, enum cqs_attribute type, bool value)
{
	w->full |= nla_put_u8(w->skb, type, value);
}

static void put_string(struct cqs_writer *w, enum cqs_attribute type, const char *text)
{
	if (text)
		w->full |= nla_put_string(w->skb, type, text);
}

static void put_escaped(struct cqs_writer *w, enum cqs_attribute type, const char *name)
{
	char text[CQS_NAME_LEN];

	cqs_text_escape(text, sizeof(text), name);
	put_string(w, type, text);
}

static struct nlattr *begin(struct cqs_writer *w, enum cqs_attribute type)
{
	struct nlattr *nest = nla_nest_start(w->skb, type);

	w->full |= !nest;
	return nest;
}

static void end(struct cqs_writer *w, struct nlattr *nest)
{
	if (nest)
		nla_nest_end(w->skb, nest);
}

static void put_pair(struct cqs_writer *w, const char *name, u64 count)
{
	struct nlattr *item = begin(w, CQS_A_ITEM);

	put_string(w, CQS_A_NAME, name);
	cqs_encode_number(w, CQS_A_COUNT, count);
	end(w, item);
}

static void put_histogram(struct cqs_writer *w, const struct cqs_histogram *histogram)
{
	struct nlattr *nest = begin(w, CQS_A_LATENCY), *buckets;

	cqs_encode_number(w, CQS_A_SUM, histogram->sum);
	cqs_encode_number(w, CQS_A_MAX, histogram->max);
	buckets = nla_nest_start_noflag(w->skb, CQS_A_BUCKETS);
	w->full |= !buckets;
	for (unsigned int i = 0; i < CQS_HISTOGRAM_BUCKETS; i++) {
		struct cqs_bucket bucket = { cqs_histogram_middle(i), histogram->buckets[i] };

		if (bucket.count)
			w->full |= nla_append(w->skb, sizeof(bucket), &bucket);
	}
	end(w, buckets);
	end(w, nest);
}

static void put_totals(struct cqs_writer *w, const struct cqs_totals *totals)
{
	struct nlattr *nest = begin(w, CQS_A_POSTED);

	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++) {
		if (totals->counters.posted[i])
			put_pair(w, cqs_opcode_names[i], totals->counters.posted[i]);
	}
	end(w, nest);

	/* Here the types are counters, so padding has the one type that is left: 0. */
	nest = begin(w, CQS_A_COUNTERS);
	for (unsigned int i = 0; i < CQS_NR_COUNTERS; i++)
		w->full |= nla_put_u64_64bit(w->skb, i + 1, totals->counters.count[i], 0);
	end(w, nest);
	put_histogram(w, &totals->latency);
}

static void put_owner(struct cqs_writer *w, const struct cqs_identity *who)
{
	put_string(w, CQS_A_DEVICE, who->device);
	put_string(w, CQS_A_OWNER, who->owner);
}

static void put_identity(struct cqs_writer *w, const struct cqs_identity *who)
{
	put_owner(w, who);
	cqs_encode_number(w, CQS_A_SERIAL, who->serial);
	if (!who->is_srq)
		cqs_encode_number(w, CQS_A_QPN, who->qpn);
}

void cqs_encode_account(struct cqs_writer *w, const void *what)
{
	const struct cqs_row *row = what;

	put_owner(w, &row->who);
	put_totals(w, &row->totals);
}

void cqs_encode_qp(struct cqs_writer *w, const void *what)
{
	const struct cqs_row *row = what;

	put_identity(w, &row->who);
	put_totals(w, &row->totals);
}

void cqs_encode_chain(struct cqs_writer *w, const void *what)
{
	const struct cqs_chain_row *row = what;
	struct nlattr *frames;

	cqs_encode_number(w, CQS_A_ID, row->id);
	put_string(w, CQS_A_SOURCE, row->source);
	cqs_encode_number(w, CQS_A_COUNT, row->count);
	put_bool(w, CQS_A_TRUNCATED, row->chain->truncated);
	if (row->who.owner[0])
		put_owner(w, &row->who);
	put_string(w, CQS_A_SIDE, row->side);
	put_string(w, CQS_A_BRANCH, row->branch);

	frames = begin(w, CQS_A_FRAMES);
	for (unsigned int i = 0; i < row->chain->nr; i++) {
		const struct cqs_frame *frame = cqs_names_frame(row->chain, i);
		struct nlattr *item = begin(w, CQS_A_ITEM);

		put_escaped(w, CQS_A_FUNCTION, frame->function);
		put_escaped(w, CQS_A_MODULE, frame->module);
		cqs_encode_number(w, CQS_A_OFFSET, frame->offset);
		cqs_encode_number(w, CQS_A_SIZE, frame->size);
		if (READ_ONCE(frame->gone))
			put_bool(w, CQS_A_GONE, true);
		end(w, item);
	}
	end(w, frames);
}

static void put_connection(struct cqs_writer *w, const struct cqs_connection *connection)
{
	struct nlattr *nest;

	if (!connection->known)
		return;
	nest = begin(w, CQS_A_CONNECTION);
	put_string(w, CQS_A_LOCAL, connection->local);
	put_string(w, CQS_A_REMOTE, connection->remote);
	cqs_encode_number(w, CQS_A_PEER_QPN, connection->peer_qpn);
	cqs_encode_number(w, CQS_A_RETRY_CNT, connection->retry_cnt);
	cqs_encode_number(w, CQS_A_RNR_RETRY, connection->rnr_retry);
	cqs_encode_number(w, CQS_A_ACK_TIMEOUT, connection->timeout);
	cqs_encode_number(w, CQS_A_MIN_RNR_TIMER, connection->min_rnr_timer);
	end(w, nest);
}

static void put_recent(struct cqs_writer *w, const struct cqs_story *story)
{
	struct nlattr *list = begin(w, CQS_A_RECENT);

	for (unsigned int i = 0; i < story->nr_recent; i++) {
		const struct cqs_request *request = &story->recent[i];
		struct nlattr *item = begin(w, CQS_A_ITEM);

		put_string(w, CQS_A_OPCODE, cqs_opcode_names[request->opcode]);
		put_bool(w, CQS_A_SIGNALLED, request->signalled);
		put_string(w, CQS_A_OUTCOME, cqs_counter_names[request->outcome]);
		cqs_encode_number(w, CQS_A_AGE,
				  max_t(s64, story->recent_ns - request->posted_ns, 0));
		cqs_encode_number(w, CQS_A_CHAIN, request->chain);
		end(w, item);
	}
	end(w, list);
}

void cqs_encode_incident(struct cqs_writer *w, const void *what)
{
	const struct cqs_incident *incident = what;
	const struct cqs_story *story = &incident->story;
	struct nlattr *nest;

	cqs_encode_number(w, CQS_A_ID, story->id);
	cqs_encode_number(w, CQS_A_TIME, story->time_ns);
	put_identity(w, &incident->who);
	put_string(w, CQS_A_KIND, cqs_kind_names[story->kind]);
	cqs_encode_number(w, CQS_A_FLUSHED, story->flushed);
	put_string(w, CQS_A_EVENT, story->event);
	if (incident->peer)
		cqs_encode_number(w, CQS_A_PEER_INCIDENT, incident->peer);
	put_connection(w, &incident->connection);
	if (story->kind == CQS_KIND_ERROR) {
		nest = begin(w, CQS_A_CAUSE);
		put_string(w, CQS_A_STATUS, cqs_status_name(story->cause.status).text);
		put_string(w, CQS_A_OPCODE, story->cause.opcode);
		cqs_encode_number(w, CQS_A_VENDOR_ERR, story->cause.vendor_err);
		cqs_encode_number(w, CQS_A_CHAIN, story->cause.chain);
		end(w, nest);
	} else if (story->kind == CQS_KIND_TEARDOWN) {
		nest = begin(w, CQS_A_CLOSED_BY);
		cqs_encode_number(w, CQS_A_CHAIN, story->closed_by);
		end(w, nest);
	}
	put_recent(w, story);
}

void cqs_encode_pending(struct cqs_writer *w, const void *what)
{
	const struct cqs_pending *pending = what;
	struct nlattr *list;

	put_identity(w, &pending->who);
	put_connection(w, &pending->connection);
	put_bool(w, CQS_A_NO_RECEIVES, pending->no_receives);
	list = begin(w, CQS_A_GROUPS);
	for (unsigned int i = 0; i < pending->nr_groups; i++) {
		const struct cqs_group *group = &pending->groups[i];
		struct nlattr *item = begin(w, CQS_A_ITEM);

		put_string(w, CQS_A_OPCODE, cqs_opcode_names[group->opcode]);
		put_bool(w, CQS_A_SIGNALLED, group->signalled);
		put_bool(w, CQS_A_IDLE, group->idle);
		cqs_encode_number(w, CQS_A_COUNT, group->count);
		cqs_encode_number(w, CQS_A_AGE, group->age_ns);
		cqs_encode_number(w, CQS_A_CHAIN, group->chain);
		end(w, item);
	}
	end(w, list);
}

static int put_device_state(void *context, const char *name, bool watched)
{
	struct nlattr *item = begin(context, CQS_A_ITEM);

	put_string(context, CQS_A_DEVICE, name);
	put_bool(context, CQS_A_WATCHED, watched);
	end(context, item);
	return 0;
}

static void put_side(struct cqs_writer *w, enum cqs_attribute type,
		     const struct cqs_side_stats *stats)
{
	struct nlattr *nest = begin(w, type), *errors;

	cqs_encode_number(w, CQS_A_COMMANDS, stats->commands);
	cqs_encode_number(w, CQS_A_COMPLETIONS, stats->completions);
	errors = begin(w, CQS_A_ERRORS);
	for (unsigned int i = 0; i < CQS_NR_BRANCHES; i++)
		put_pair(w, cqs_branch_names[i], stats->errors[i]);
	end(w, errors);
	end(w, nest);
}

void cqs_encode_status(struct cqs_writer *w, const void *what)
{
	const struct cqs_status *status = what;
	struct nlattr *nest = begin(w, CQS_A_DEVICES);

	cqs_watch_each_device(put_device_state, w);
	end(w, nest);
	put_string(w, CQS_A_VERSION, CQS_VERSION);
	put_bool(w, CQS_A_COUNTING, static_key_enabled(&cqs_hints_counting));
	cqs_encode_number(w, CQS_A_MISSED, status->missed);
	cqs_encode_number(w, CQS_A_STRAYS, status->strays);
	cqs_encode_number(w, CQS_A_LOST, status->lost);
	cqs_encode_number(w, CQS_A_LAST_INCIDENT, status->last_incident);
	cqs_encode_number(w, CQS_A_RESETS, status->resets);

	nest = begin(w, CQS_A_STORE);
	cqs_encode_number(w, CQS_A_CHAINS, status->chains);
	cqs_encode_number(w, CQS_A_CAPACITY, status->capacity);
	cqs_encode_number(w, CQS_A_DROPPED, status->dropped);
	cqs_encode_number(w, CQS_A_REMEMBERED, status->captures.remembered);
	cqs_encode_number(w, CQS_A_WALKED, status->captures.walked);
	cqs_encode_number(w, CQS_A_VERIFIED, status->captures.verified);
	cqs_encode_number(w, CQS_A_DISAGREEMENTS, status->captures.disagreements);
	end(w, nest);

	nest = begin(w, CQS_A_ISER);
	put_side(w, CQS_A_INITIATOR, &status->iser[CQS_INITIATOR]);
	put_side(w, CQS_A_TARGET, &status->iser[CQS_TARGET]);
	end(w, nest);
}

void cqs_encode_load(struct cqs_writer *w, const void *what)
{
	const struct cqs_load_result *result = what;

	put_bool(w, CQS_A_DONE, result->done);
	put_string(w, CQS_A_DEVICE, result->device);
	cqs_encode_number(w, CQS_A_IOS, result->ios);
	cqs_encode_number(w, CQS_A_BYTES, result->bytes);
	cqs_encode_number(w, CQS_A_DURATION, result->duration_ns);
	cqs_encode_number(w, CQS_A_FAILURES, result->failures);
	cqs_encode_number(w, CQS_A_MISCOMPARES, result->miscompares);
	cqs_encode_number(w, CQS_A_UNISSUED, result->unissued);
	put_histogram(w, &result->latency);
	if (result->message[0])
		put_string(w, CQS_A_MESSAGE, result->message);
}

void cqs_encode_server(struct cqs_writer *w, const void *what)
{
	const struct cqs_server_status *status = what;

	put_bool(w, CQS_A_DONE, status->done);
	cqs_encode_number(w, CQS_A_CONNECTIONS, status->connections);
	cqs_encode_number(w, CQS_A_ACCEPTED, status->accepted);
	cqs_encode_number(w, CQS_A_FAILURES, status->failures);
	if (status->message[0])
		put_string(w, CQS_A_MESSAGE, status->message);
}

void cqs_encode_hint(struct cqs_writer *w, const void *what)
{
	const struct cqs_hint_row *row = what;

	put_string(w, CQS_A_FILE, row->site->file);
	cqs_encode_number(w, CQS_A_LINE, row->site->line);
	put_string(w, CQS_A_FUNCTION, row->site->function);
	put_bool(w, CQS_A_EXPECTED, row->site->expected);
	cqs_encode_number(w, CQS_A_RIGHT, row->right);
	cqs_encode_number(w, CQS_A_WRONG, row->wrong);
}
