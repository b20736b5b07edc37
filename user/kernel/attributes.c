// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "kernel/attributes.h"
#include "model/chain.h"

/* Of a request's attributes. All but the first three are sent as the bytes that they are given as. */
enum form {
	NUMBER,
	BOOL,
	STRING,
	NONE,
	OBJECT,
	LIST,
	MAP,
	COUNTERS,
	BUCKETS
};

static const enum form forms[CQS_NR_ATTRIBUTES] = {
#define X(name, form, ...) [CQS_A_##name] = (form),
	CQS_ATTRIBUTES(X)
#undef X
};

static void decode_nest(struct cqs_pool *pool, const struct cqs_type *type, void *object,
			const struct nlattr *nest)
{
	cqs_attributes_decode(pool, type, object, nla_data(nest), nla_len(nest));
}

static u64 decode_number(const struct nlattr *attribute)
{
	switch (nla_len(attribute)) {
	case sizeof(u8):
		return nla_get_u8(attribute);
	case sizeof(u16):
		return nla_get_u16(attribute);
	case sizeof(u32):
		return nla_get_u32(attribute);
	default:
		return nla_get_u64(attribute);
	}
}

static const char *decode_text(struct cqs_pool *pool, const struct nlattr *attribute)
{
	const char *text = nla_data(attribute);

	if (memchr(text, '\0', nla_len(attribute)))
		return cqs_pool_text(pool, text);
	return cqs_pool_format(pool, "%.*s", nla_len(attribute), text);
}

/* Of the attributes in a list, only padding is empty. */
static void decode_list(struct cqs_pool *pool, const struct cqs_type *type, struct cqs_list *list,
			const struct nlattr *nest)
{
	struct nlattr *item;
	int left;

	list->at = cqs_pool_alloc(pool, 0);
	nla_for_each_nested(item, nest, left) {
		if (nla_len(item))
			decode_nest(pool, type, cqs_list_extend(pool, list, type->size), item);
	}
}

static struct cqs_frames *decode_frames(struct cqs_pool *pool, const struct nlattr *nest)
{
	struct cqs_frame *frames[CQS_MAX_FRAMES];
	struct nlattr *item;
	size_t nr = 0;
	int left;

	nla_for_each_nested(item, nest, left) {
		struct cqs_frame frame = {};

		if (!nla_len(item) || nr == ARRAY_SIZE(frames))
			continue;
		decode_nest(pool, &cqs_frame_type, &frame, item);
		frames[nr++] = cqs_frame_share(pool, &frame);
	}
	return cqs_frames_share(pool, frames, nr);
}

static void decode_value(struct cqs_pool *pool, const struct cqs_field *field, void *member,
			 const struct nlattr *attribute)
{
	switch (field->form) {
	case CQS_FORM_OPTIONAL_NUMBER:
		((struct cqs_optional_number *)member)->is_known = true;
		fallthrough;
	case CQS_FORM_NUMBER:
		*(u64 *)member = decode_number(attribute);
		break;
	case CQS_FORM_OPTIONAL_FLAG:
		((struct cqs_optional_flag *)member)->is_known = true;
		fallthrough;
	case CQS_FORM_FLAG:
		*(bool *)member = decode_number(attribute);
		break;
	case CQS_FORM_REAL:
		*(double *)member = (double)decode_number(attribute);
		break;
	case CQS_FORM_TEXT:
		*(const char **)member = decode_text(pool, attribute);
		break;
	case CQS_FORM_BUCKETS:
		*(struct cqs_buckets *)member = (struct cqs_buckets){
			cqs_pool_copy(pool, nla_data(attribute), nla_len(attribute)),
			nla_len(attribute) / sizeof(struct cqs_bucket),
		};
		break;
	case CQS_FORM_FRAMES:
		*(struct cqs_frames **)member = decode_frames(pool, attribute);
		break;
	case CQS_FORM_POINTER:
		*(void **)member = cqs_pool_alloc(pool, field->type->size);
		decode_nest(pool, field->type, *(void **)member, attribute);
		break;
	case CQS_FORM_LIST:
		decode_list(pool, field->type, member, attribute);
		break;
	case CQS_FORM_MAP:
		decode_list(pool, field->type, member, attribute);
		cqs_map_sort(field, member);
		break;
	default:
		decode_nest(pool, field->type, member, attribute);
	}
}

void cqs_attributes_decode(struct cqs_pool *pool, const struct cqs_type *type, void *object,
			   struct nlattr *first, int len)
{
	cqs_fields_for_each(field, type) {
		const struct nlattr *attribute =
			field->attribute ? nla_find(first, len, (int)field->attribute) : NULL;
		void *member = cqs_member(object, field);

		if (attribute)
			decode_value(pool, field, member, attribute);
		else if (field->form == CQS_FORM_INLINE && !field->attribute)
			cqs_attributes_decode(pool, field->type, member, first, len);
		else if (field->form == CQS_FORM_TEXT && cqs_field_is_required(field))
			*(const char **)member = "";
	}
}

static int encode_devices(struct nl_msg *message, char *const *names)
{
	struct nlattr *list = nla_nest_start(message, NLA_F_NESTED | CQS_A_DEVICES);

	for (; list && *names; names++) {
		struct nlattr *item = nla_nest_start(message, NLA_F_NESTED | CQS_A_ITEM);

		if (!item || nla_put_string(message, CQS_A_DEVICE, *names))
			return -1;
		nla_nest_end(message, item);
	}
	return list ? nla_nest_end(message, list) : -1;
}

static int encode_value(struct nl_msg *message, int type, const struct cqs_value *value)
{
	switch (forms[type]) {
	case NUMBER:
		return nla_put_u64(message, type, value->number);
	case BOOL:
		return nla_put_u8(message, type, value->number);
	case STRING:
		return nla_put_string(message, type, value->bytes);
	default:
		return nla_put(message, type, (int)value->len, value->bytes);
	}
}

void cqs_attributes_encode(struct nl_msg *message, const struct cqs_request *request)
{
	int err = request->devices ? encode_devices(message, request->devices) : 0;

	for (int type = 0; type < CQS_NR_ATTRIBUTES && !err; type++) {
		if (request->at[type].given)
			err = encode_value(message, type, &request->at[type]);
	}
	if (err)
		cqs_die("the request is too long for the module");
}
