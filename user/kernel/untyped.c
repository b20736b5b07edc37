// SPDX-License-Identifier: GPL-2.0
/* Replies as JSON, for load and serve. */
#include <string.h>

#include "kernel/attributes.h"
#include "kernel/family.h"

enum form {
	NONE,
	NUMBER,
	BOOL,
	STRING,
	OBJECT,
	LIST,
	MAP,
	COUNTERS,
	BUCKETS
};

static const struct {
	enum form form;
	const char *key;
} attributes[CQS_NR_ATTRIBUTES] = {
#define X(name, form, key) [CQS_A_##name] = { form, key },
	CQS_ATTRIBUTES(X)
#undef X
};

static json_t *decode(struct nlattr *first, int len);

static json_t *decode_nest(struct nlattr *nest)
{
	return decode(nla_data(nest), nla_len(nest));
}

static json_t *decode_list(struct nlattr *nest)
{
	json_t *list = json_array();
	struct nlattr *item;
	int left;

	nla_for_each_nested(item, nest, left) {
		if (nla_type(item) == CQS_A_ITEM)
			json_array_append_new(list, decode_nest(item));
	}
	return list;
}

static json_t *decode_map(struct nlattr *nest)
{
	json_t *map = json_object(), *pairs = decode_list(nest), *pair;

	cqs_for_each(pair, pairs)
		cqs_set_number(map, cqs_string(pair, "name"), cqs_number(pair, "count"));
	json_decref(pairs);
	return map;
}

static json_t *decode_buckets(struct nlattr *attribute)
{
	const char *bytes = nla_data(attribute);
	json_t *buckets = json_array();
	struct cqs_bucket bucket;

	for (size_t at = 0; at + sizeof(bucket) <= (size_t)nla_len(attribute);
	     at += sizeof(bucket)) {
		memcpy(&bucket, bytes + at, sizeof(bucket));
		json_array_append_new(buckets, json_pack("[II]", bucket.ns, bucket.count));
	}
	return buckets;
}

static void decode_counters(struct nlattr *nest, json_t *object)
{
	static const char *const keys[] = {
#define X(name, key, help) key,
		CQS_COUNTERS(X)
#undef X
	};
	struct nlattr *counter;
	int left;

	nla_for_each_nested(counter, nest, left) {
		if (nla_type(counter) >= 1 && nla_type(counter) <= CQS_NR_COUNTERS)
			cqs_set_number(object, keys[nla_type(counter) - 1], nla_get_u64(counter));
	}
}

static json_t *decode_value(struct nlattr *attribute, enum form form)
{
	switch (form) {
	case NUMBER:
		return json_integer((json_int_t)nla_get_u64(attribute));
	case BOOL:
		return json_boolean(nla_len(attribute) && nla_get_u8(attribute));
	case STRING:
		return json_stringn(nla_data(attribute),
				    strnlen(nla_data(attribute), nla_len(attribute)));
	case OBJECT:
		return decode_nest(attribute);
	case LIST:
		return decode_list(attribute);
	case MAP:
		return decode_map(attribute);
	case BUCKETS:
		return decode_buckets(attribute);
	default:
		return NULL;
	}
}

static json_t *decode(struct nlattr *first, int len)
{
	json_t *object = json_object();
	struct nlattr *attribute;
	int left;

	nla_for_each_attr(attribute, first, len, left) {
		int type = nla_type(attribute);

		if (type >= CQS_NR_ATTRIBUTES || attributes[type].form == NONE)
			continue;
		if (attributes[type].form == COUNTERS)
			decode_counters(attribute, object);
		else
			json_object_set_new(object, attributes[type].key,
					    decode_value(attribute, attributes[type].form));
	}
	return object;
}

static void take_reply(struct nlattr *first, int len, void *reply)
{
	*(json_t **)reply = decode(first, len);
}

json_t *cqs_kernel_call(enum cqs_command command, const struct cqs_request *request)
{
	json_t *reply = NULL;

	if (cqs_kernel_converse(command, 0, request, take_reply, &reply))
		cqs_die("%s", cqs_kernel_complaint());
	return reply;
}

json_t *cqs_request_describe(const struct cqs_request *request)
{
	json_t *object = json_object();

	for (int type = 0; type < CQS_NR_ATTRIBUTES; type++) {
		const struct cqs_value *value = &request->at[type];
		const char *key = attributes[type].key;

		if (value->given && attributes[type].form == NUMBER)
			cqs_set_number(object, key, value->number);
		else if (value->given && attributes[type].form == BOOL)
			json_object_set_new(object, key, json_boolean(value->number));
		else if (value->given && attributes[type].form == STRING)
			json_object_set_new(object, key, json_string(value->bytes));
	}
	return object;
}
