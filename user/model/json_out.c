// SPDX-License-Identifier: GPL-2.0
#include "model/chain.h"
#include "model/json.h"
#include "util/json_writer.h"
#include "util/units.h"

/* Each once, in the order in which they were first met. */
struct numbered {
	const void **at;
	size_t nr;
};

struct output {
	struct cqs_json_writer json;
	bool is_capture;
	/* Of a capture: */
	struct cqs_pool *pool;
	struct numbered stacks, frames;
};

static void put_object(struct output *out, const char *key, const struct cqs_type *type,
		       const void *object);

static bool is_present(const struct cqs_field *field, const void *member)
{
	switch (field->form) {
	case CQS_FORM_OPTIONAL_NUMBER:
		return ((const struct cqs_optional_number *)member)->is_known;
	case CQS_FORM_OPTIONAL_FLAG:
		return ((const struct cqs_optional_flag *)member)->is_known;
	case CQS_FORM_FLAG:
		return *(const bool *)member || !(field->flags & CQS_IF_TRUE);
	case CQS_FORM_TEXT:
	case CQS_FORM_POINTER:
		return *(const void *const *)member;
	case CQS_FORM_LIST:
	case CQS_FORM_MAP:
		return ((const struct cqs_list *)member)->at || cqs_field_is_required(field);
	default:
		return true;
	}
}

static void put_texts(struct output *out, const char *key, const struct cqs_texts *texts)
{
	cqs_json_open(&out->json, key, '[');
	cqs_list_for_each(text, texts)
		cqs_json_put_text(&out->json, NULL, *text);
	cqs_json_close(&out->json, ']');
}

static void put_buckets(struct output *out, const char *key, const struct cqs_buckets *buckets)
{
	cqs_json_open(&out->json, key, '[');
	cqs_list_for_each(bucket, buckets) {
		cqs_json_open(&out->json, NULL, '[');
		cqs_json_put_number(&out->json, NULL, bucket->ns);
		cqs_json_put_number(&out->json, NULL, bucket->count);
		cqs_json_close(&out->json, ']');
	}
	cqs_json_close(&out->json, ']');
}

static void put_reference(struct output *out, const char *key, struct numbered *table,
			  const void *item)
{
	size_t **number = (size_t **)cqs_pool_slot(out->pool, item, NULL, 0);

	if (!*number) {
		*number = cqs_pool_copy(out->pool, &table->nr, sizeof(table->nr));
		*cqs_list_add(out->pool, table) = item;
	}
	cqs_json_put_number(&out->json, key, **number);
}

static void put_frames(struct output *out, const char *key, const struct cqs_frames *frames)
{
	if (out->is_capture && frames && frames->nr) {
		put_reference(out, key, &out->stacks, frames);
		return;
	}
	cqs_json_open(&out->json, key, '[');
	for (size_t i = 0; frames && i < frames->nr; i++)
		put_object(out, NULL, &cqs_frame_type, frames->at[i]);
	cqs_json_close(&out->json, ']');
}

static void put_list(struct output *out, const char *key, const struct cqs_type *type,
		     const struct cqs_list *list)
{
	cqs_json_open(&out->json, key, '[');
	for (size_t i = 0; i < list->nr; i++)
		put_object(out, NULL, type, list->at + i * type->size);
	cqs_json_close(&out->json, ']');
}

static void put_value(struct output *out, const char *key, const struct cqs_field *field,
		      const void *member);

static void put_map(struct output *out, const char *key, const struct cqs_type *type,
		    const struct cqs_list *map)
{
	cqs_json_open(&out->json, key, '{');
	for (size_t i = 0; i < map->nr; i++) {
		const void *item = map->at + i * type->size;

		put_value(out, *(const char *const *)item, &type->fields[1],
			  cqs_member(item, &type->fields[1]));
	}
	cqs_json_close(&out->json, '}');
}

static void put_value(struct output *out, const char *key, const struct cqs_field *field,
		      const void *member)
{
	switch (field->form) {
	case CQS_FORM_NUMBER:
	case CQS_FORM_OPTIONAL_NUMBER:
		if (field->flags & CQS_DATE)
			cqs_json_put_text(&out->json, key, cqs_date_text(*(const u64 *)member));
		else
			cqs_json_put_number(&out->json, key, *(const u64 *)member);
		break;
	case CQS_FORM_FLAG:
	case CQS_FORM_OPTIONAL_FLAG:
		cqs_json_put_word(&out->json, key, *(const bool *)member ? "true" : "false");
		break;
	case CQS_FORM_REAL:
		cqs_json_put_real(&out->json, key, *(const double *)member);
		break;
	case CQS_FORM_TEXT:
		cqs_json_put_text(&out->json, key, *(const char *const *)member);
		break;
	case CQS_FORM_TEXTS:
		put_texts(out, key, member);
		break;
	case CQS_FORM_BUCKETS:
		put_buckets(out, key, member);
		break;
	case CQS_FORM_FRAMES:
		put_frames(out, key, *(const struct cqs_frames *const *)member);
		break;
	case CQS_FORM_POINTER:
		put_object(out, key, field->type, *(const void *const *)member);
		break;
	case CQS_FORM_LIST:
		put_list(out, key, field->type, member);
		break;
	case CQS_FORM_MAP:
		put_map(out, key, field->type, member);
		break;
	default:
		put_object(out, key, field->type, member);
	}
}

/* Nulls come last. */
static void put_members(struct output *out, const struct cqs_type *type, const void *object)
{
	cqs_fields_for_each(field, type) {
		const void *member = cqs_member(object, field);

		if (field->form == CQS_FORM_INLINE)
			put_members(out, field->type, member);
		else if (field->key && is_present(field, member) &&
			 (out->is_capture || !(field->flags & CQS_CAPTURE_ONLY)))
			put_value(out, field->key, field, member);
	}
	cqs_fields_for_each(field, type) {
		if (field->flags & CQS_NULLABLE && !is_present(field, cqs_member(object, field)))
			cqs_json_put_word(&out->json, field->key, "null");
	}
}

static void put_object(struct output *out, const char *key, const struct cqs_type *type,
		       const void *object)
{
	cqs_json_open(&out->json, key, '{');
	put_members(out, type, object);
	cqs_json_close(&out->json, '}');
}

void cqs_print_json(const struct cqs_type *type, const void *object)
{
	put_object(&(struct output){ { stdout, .indents = true } }, NULL, type, object);
	cqs_flush();
}

void cqs_print_json_line(const struct cqs_type *type, const void *object)
{
	put_object(&(struct output){ { stdout } }, NULL, type, object);
	cqs_flush();
}

static void put_tables(struct output *out)
{
	cqs_json_open(&out->json, "stacks", '[');
	cqs_list_for_each(each, &out->stacks) {
		const struct cqs_frames *frames = *each;

		cqs_json_open(&out->json, NULL, '[');
		cqs_list_for_each(frame, frames)
			put_reference(out, NULL, &out->frames, *frame);
		cqs_json_close(&out->json, ']');
	}
	cqs_json_close(&out->json, ']');
	cqs_json_open(&out->json, "frames", '[');
	cqs_list_for_each(frame, &out->frames)
		put_object(out, NULL, &cqs_frame_type, *frame);
	cqs_json_close(&out->json, ']');
}

void cqs_write_json(FILE *file, const struct cqs_type *type, const void *object)
{
	struct output out = { { file }, .is_capture = true, .pool = cqs_pool_new() };

	cqs_json_open(&out.json, NULL, '{');
	put_members(&out, type, object);
	put_tables(&out);
	cqs_json_close(&out.json, '}');
	cqs_pool_free(out.pool);
}
