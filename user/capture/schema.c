// SPDX-License-Identifier: GPL-2.0
/* A value that is missing, or of the wrong type, would read as 0: a wrong result, and no word. */
#include <stdlib.h>
#include <string.h>

#include "capture/schema.h"
#include "cqscope.h"

/* With inlined ones. It bounds the depth of the trees that are made of them. */
#define MAX_FRAMES 1024

enum shape {
	NUMBER,
	TEXT,
	FLAG,
	OBJECT,
	LIST, /* of objects */
	FRAMES,
	COUNTS, /* an object of numbers */
	BUCKETS,
	INCLUDE, /* the object has these fields too */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that the tables read */
struct field {
	const char *key;
	enum shape shape;
	const struct field *fields;
	bool optional; /* or null */
};

#define FIELDS(...) ((const struct field[]){ __VA_ARGS__, {} })
#define OPTIONAL .optional = true

/* clang-format off */
static const struct field frame[] = {
	{ "function", TEXT }, { "module", TEXT }, { "offset", NUMBER }, { "inlined", FLAG },
	{ "size", NUMBER, OPTIONAL }, { "gone", FLAG, OPTIONAL }, { "build_id", TEXT, OPTIONAL },
	{ "symbol", TEXT, OPTIONAL }, { "file", TEXT, OPTIONAL }, { "line", NUMBER, OPTIONAL },
	{ "column", NUMBER, OPTIONAL }, { "instance", NUMBER, OPTIONAL },
	{},
};

static const struct field framed[] = { { "truncated", FLAG }, { "frames", FRAMES, frame }, {} };
static const struct field poster[] = { { "chain", NUMBER }, { "", INCLUDE, framed }, {} };

static const struct field queue[] = {
	{ "device", TEXT }, { "owner", TEXT }, { "qpn", NUMBER, OPTIONAL },
	{},
};

static const struct field counters[] = {
	{ "posted", COUNTS },
#define X(name, key, help) { key, NUMBER },
	CQS_COUNTERS(X)
#undef X
	{ "latency_ns", OBJECT, FIELDS({ "count", NUMBER }, { "p50", NUMBER }, { "p99", NUMBER },
				       { "p999", NUMBER }, { "max", NUMBER }) },
	{ "histogram", OBJECT, FIELDS({ "sum", NUMBER }, { "max", NUMBER }, { "buckets", BUCKETS }) },
	{},
};

static const struct field counted[] = { { "", INCLUDE, queue }, { "", INCLUDE, counters }, {} };
static const struct field device[] = { { "device", TEXT }, { "watched", FLAG }, {} };

static const struct field side[] = {
	{ "commands", NUMBER }, { "completions", NUMBER }, { "errors", COUNTS },
	{},
};

static const struct field stat[] = {
	{ "totals", OBJECT, counters },
	{ "owners", LIST, FIELDS({ "owner", TEXT }, { "", INCLUDE, counters }) },
	{ "accounts", LIST, counted }, { "qps", LIST, counted }, { "srqs", LIST, counted },
	{ "devices", LIST, device }, { "missed", NUMBER }, { "strays", NUMBER }, { "lost", NUMBER },
	{ "store", OBJECT, FIELDS({ "chains", NUMBER }, { "capacity", NUMBER }, { "dropped", NUMBER }) },
	{ "iser", OBJECT, FIELDS({ "initiator", OBJECT, side }, { "target", OBJECT, side }) },
	{},
};

static const struct field chain[] = {
	{ "source", TEXT }, { "count", NUMBER }, { "", INCLUDE, framed },
	{ "owner", TEXT, OPTIONAL }, { "device", TEXT, OPTIONAL }, { "side", TEXT, OPTIONAL },
	{ "branch", TEXT, OPTIONAL }, { "comm", TEXT, OPTIONAL }, { "time_ns", NUMBER, OPTIONAL },
	{ "waker", OBJECT, framed, OPTIONAL },
	{},
};

static const struct field connection[] = {
	{ "local_address", TEXT }, { "remote_address", TEXT }, { "peer_qpn", NUMBER },
	{ "retry_cnt", NUMBER }, { "rnr_retry", NUMBER }, { "timeout", NUMBER },
	{ "min_rnr_timer", NUMBER },
	{},
};

static const struct field request[] = {
	{ "opcode", TEXT }, { "signalled", FLAG }, { "age_ns", NUMBER }, { "", INCLUDE, poster },
	{},
};

static const struct field incident[] = {
	{ "id", NUMBER }, { "time", TEXT }, { "", INCLUDE, queue }, { "kind", TEXT },
	{ "flushed", NUMBER }, { "explanation", TEXT }, { "event", TEXT, OPTIONAL },
	{ "peer_incident", NUMBER, OPTIONAL }, { "connection", OBJECT, connection, OPTIONAL },
	{ "cause", OBJECT, FIELDS({ "status", TEXT }, { "opcode", TEXT, OPTIONAL },
				  { "vendor_err", NUMBER }, { "", INCLUDE, poster }), OPTIONAL },
	{ "closed_by", OBJECT, poster, OPTIONAL },
	{ "last_requests", LIST, FIELDS({ "outcome", TEXT }, { "", INCLUDE, request }) },
	{},
};

static const struct field group[] = {
	{ "", INCLUDE, queue }, { "", INCLUDE, request }, { "count", NUMBER }, { "idle", FLAG },
	{},
};

static const struct field whole[] = {
	{ "time", TEXT },
	{ "kernel", OBJECT, FIELDS({ "release", TEXT }, { "machine", TEXT }) },
	{ "devices", LIST, device },
	{ "stat", OBJECT, stat },
	{ "chains", OBJECT, FIELDS({ "chains", LIST, chain }, { "dropped", NUMBER }) },
	{ "incidents", OBJECT, FIELDS({ "incidents", LIST, incident }, { "lost", NUMBER }) },
	{ "pending", OBJECT, FIELDS({ "pending", LIST, group }, { "no_receives", LIST, queue }) },
	{},
};

/* clang-format on */

static char *check_object(json_t *object, const struct field *fields);

static char *unless(bool is_right, const char *what)
{
	return is_right ? NULL : cqs_format(" is not %s", what);
}

/* Frees @step and @fault, and returns them joined. */
static char *within(char *step, char *fault)
{
	char *both = cqs_format("%s%s", step, fault);

	free(step);
	free(fault);
	return both;
}

static bool is_number(const json_t *value)
{
	return json_is_integer(value) && json_integer_value(value) >= 0;
}

static char *check_list(json_t *list, const struct field *fields)
{
	json_t *item;

	cqs_for_each(item, list) {
		char *fault = check_object(item, fields);

		if (fault)
			return within(cqs_format("[%zu]", item_at), fault);
	}
	return unless(json_is_array(list), "a list");
}

static bool are_counts(json_t *counts)
{
	const char *name;
	json_t *count;

	json_object_foreach(counts, name, count) {
		if (!is_number(count))
			return false;
	}
	return json_is_object(counts);
}

static bool are_buckets(const json_t *buckets)
{
	const json_t *pair;
	s64 last = -1;

	cqs_for_each(pair, buckets) {
		const json_t *ns = json_array_get(pair, 0);

		if (!is_number(ns) || !is_number(json_array_get(pair, 1)) ||
		    json_integer_value(ns) <= last)
			return false;
		last = json_integer_value(ns);
	}
	return json_is_array(buckets);
}

static char *check_value(json_t *value, const struct field *field)
{
	if (field->optional && (!value || json_is_null(value)))
		return NULL;
	if (!value)
		return cqs_format(" is missing");

	switch (field->shape) {
	case NUMBER:
		return unless(is_number(value), "a whole number, 0 or more");
	case TEXT:
		return unless(json_is_string(value), "a string");
	case FLAG:
		return unless(json_is_boolean(value), "true or false");
	case COUNTS:
		return unless(are_counts(value), "an object of whole numbers");
	case BUCKETS:
		return unless(are_buckets(value), "a list of [ns, count] in rising order");
	case FRAMES:
		if (json_array_size(value) > MAX_FRAMES)
			return cqs_format(" has more than %d frames", MAX_FRAMES);
		return check_list(value, field->fields);
	case LIST:
		return check_list(value, field->fields);
	default:
		return check_object(value, field->fields);
	}
}

static char *check_object(json_t *object, const struct field *fields)
{
	char *fault = unless(json_is_object(object), "an object");

	for (const struct field *field = fields; !fault && field->key; field++) {
		if (field->shape == INCLUDE) {
			fault = check_object(object, field->fields);
			continue;
		}
		fault = check_value(json_object_get(object, field->key), field);
		if (fault)
			fault = within(cqs_format(".%s", field->key), fault);
	}
	return fault;
}

char *cqs_schema_check(json_t *capture)
{
	return check_object(capture, whole);
}
