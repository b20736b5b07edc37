// SPDX-License-Identifier: GPL-2.0
/* A value that is missing, or of the wrong type, would read as 0: a wrong result, and no word. */
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model/chain.h"
#include "model/json.h"
#include "util/text.h"
#include "util/units.h"

/* Of one object, with those of its inline structs. */
#define MAX_KEYS 128
#define TOO_DEEP "has more than 1024 frames"

struct stack {
	u64 *frames;
	size_t nr;
};

/* The tables may come after those who refer to them, so these are filled in at the end. */
struct reference {
	u64 stack;
	struct cqs_frames *frames;
};

/* After the first fault nothing more is built, so a file of a million faults costs no memory. */
struct input {
	struct cqs_json_reader *json;
	struct cqs_pool *pool;
	const char *fault;
	CQS_LIST_OF(struct reference) references;
	CQS_LIST_OF(struct stack) stacks;
	CQS_LIST_OF(struct cqs_frame *) frames;
};

/* A step of the way to a value: a key, or else an index. */
struct path {
	const struct path *outer;
	const char *key;
	size_t index;
};

struct key {
	const struct cqs_field *field;
	void *member;
	bool is_seen;
};

static void take_object(struct input *in, const struct path *path, const struct cqs_type *type,
			void *object);
static void take_value(struct input *in, const struct path *path, const struct cqs_field *field,
		       void *member);

static void require(struct input *in, const struct path *path, bool is_right, const char *fault)
{
	if (is_right || in->fault)
		return;
	in->fault = cqs_pool_format(in->pool, " %s", fault);
	for (; path; path = path->outer)
		in->fault = path->key ?
				    cqs_pool_format(in->pool, ".%s%s", path->key, in->fault) :
				    cqs_pool_format(in->pool, "[%zu]%s", path->index, in->fault);
}

static bool enter(struct input *in, const struct path *path, char bracket)
{
	require(in, path, cqs_json_peek(in->json) == bracket,
		bracket == '{' ? "is not an object" : "is not a list");
	if (in->fault)
		cqs_json_skip(in->json);
	else
		cqs_json_enter(in->json);
	return !in->fault;
}

static bool next_item(struct input *in)
{
	while (cqs_json_next_item(in->json)) {
		if (!in->fault)
			return true;
		cqs_json_skip(in->json);
	}
	return false;
}

/* The module gives only printable names, and the printers rely on that. */
static const char *take_text(struct input *in, const struct path *path, bool is_raw)
{
	const char *text = cqs_json_take_text(in->json);
	char *printable;

	require(in, path, text, "is not a string");
	if (!text || is_raw || cqs_text_is_plain(text))
		return cqs_pool_text(in->pool, text ?: "");
	printable = cqs_printable(text);
	text = cqs_pool_text(in->pool, printable);
	free(printable);
	return text;
}

static void take_number(struct input *in, const struct path *path, bool is_date, u64 *number)
{
	if (is_date)
		require(in, path, cqs_date_parse(cqs_json_take_text(in->json) ?: "", number),
			"is not a date");
	else
		require(in, path, cqs_json_take_number(in->json, number),
			"is not a whole number, 0 or more");
}

static void take_buckets(struct input *in, const struct path *path, struct cqs_buckets *buckets)
{
	if (!enter(in, path, '['))
		return;
	while (next_item(in)) {
		struct path step = { path, .index = buckets->nr };
		u64 pair[2] = {};
		size_t nr = 0;

		if (!enter(in, &step, '['))
			continue;
		while (next_item(in))
			take_number(in, &step, false, &pair[nr++ % 2]);
		require(in, path,
			nr == 2 && (!buckets->nr || pair[0] > buckets->at[buckets->nr - 1].ns),
			"is not a list of [ns, count] in rising order");
		*cqs_list_add(in->pool, buckets) = (struct cqs_bucket){ pair[0], pair[1] };
	}
}

static struct cqs_frame *take_frame(struct input *in, const struct path *path, size_t index)
{
	struct cqs_frame frame = {};

	take_object(in, &(struct path){ path, .index = index }, &cqs_frame_type, &frame);
	return in->fault ? NULL : cqs_frame_share(in->pool, &frame);
}

static struct cqs_frames *take_reference(struct input *in, const struct path *path)
{
	u64 stack = 0;
	void **frames;

	take_number(in, path, false, &stack);
	frames = cqs_pool_slot(in->pool, &in->references, &stack, sizeof(stack));
	if (!*frames) {
		*frames = cqs_pool_alloc(in->pool, sizeof(struct cqs_frames));
		*cqs_list_add(in->pool, &in->references) = (struct reference){ stack, *frames };
	}
	return *frames;
}

static struct cqs_frames *take_frames(struct input *in, const struct path *path)
{
	struct cqs_frame *frames[CQS_MAX_FRAMES];
	size_t nr = 0;

	if (isdigit(cqs_json_peek(in->json)))
		return take_reference(in, path);
	if (!enter(in, path, '['))
		return NULL;
	while (next_item(in)) {
		struct cqs_frame *frame = take_frame(in, path, nr);

		require(in, path, nr < CQS_MAX_FRAMES, TOO_DEEP);
		if (!in->fault)
			frames[nr++] = frame;
	}
	return cqs_frames_share(in->pool, frames, nr);
}

static void take_stack(struct input *in, const struct path *path)
{
	u64 frames[CQS_MAX_FRAMES];
	size_t nr = 0;

	if (!enter(in, path, '['))
		return;
	while (next_item(in)) {
		u64 frame = 0;

		take_number(in, &(struct path){ path, .index = nr }, false, &frame);
		require(in, path, nr < CQS_MAX_FRAMES, TOO_DEEP);
		if (!in->fault)
			frames[nr++] = frame;
	}
	require(in, path, nr, "is empty");
	*cqs_list_add(in->pool, &in->stacks) =
		(struct stack){ cqs_pool_copy(in->pool, frames, nr * sizeof(*frames)), nr };
}

static void take_table(struct input *in, bool of_stacks)
{
	struct path path = { NULL, of_stacks ? "stacks" : "frames" };

	require(in, &path, !(of_stacks ? in->stacks.nr : in->frames.nr), "is there twice");
	if (!enter(in, &path, '['))
		return;
	for (size_t i = 0; next_item(in); i++) {
		if (of_stacks) {
			take_stack(in, &(struct path){ &path, .index = i });
		} else {
			struct cqs_frame *frame = take_frame(in, &path, i);

			*cqs_list_add(in->pool, &in->frames) = frame;
		}
	}
}

static bool has_entry(struct input *in, const char *table, size_t nr, u64 index)
{
	require(in, &(struct path){ &(struct path){ NULL, table }, .index = index }, index < nr,
		"is missing");
	return !in->fault;
}

static void resolve(struct input *in, const struct reference *reference)
{
	struct cqs_frames *frames = reference->frames;
	const struct stack *stack;

	if (!has_entry(in, "stacks", in->stacks.nr, reference->stack))
		return;
	stack = &in->stacks.at[reference->stack];
	frames->at = cqs_pool_alloc(in->pool, stack->nr * sizeof(struct cqs_frame *));
	for (size_t i = 0;
	     i < stack->nr && has_entry(in, "frames", in->frames.nr, stack->frames[i]); i++)
		frames->at[frames->nr++] = in->frames.at[stack->frames[i]];
}

static void take_list(struct input *in, const struct path *path, const struct cqs_type *type,
		      struct cqs_list *list)
{
	if (!enter(in, path, '['))
		return;
	list->at = cqs_pool_alloc(in->pool, 0);
	while (next_item(in)) {
		struct path step = { path, .index = list->nr };

		take_object(in, &step, type, cqs_list_extend(in->pool, list, type->size));
	}
}

static void take_map(struct input *in, const struct path *path, const struct cqs_field *field,
		     struct cqs_list *map)
{
	const struct cqs_field *value = &field->type->fields[1];
	const char *key;

	if (!enter(in, path, '{'))
		return;
	map->at = cqs_pool_alloc(in->pool, 0);
	while ((key = cqs_json_next_key(in->json))) {
		const char **item;
		void **known;

		if (in->fault) {
			cqs_json_skip(in->json);
			continue;
		}
		item = cqs_list_extend(in->pool, map, field->type->size);
		*item = cqs_pool_text(in->pool, key);
		if (!cqs_text_is_plain(key))
			require(in, path, false,
				cqs_pool_format(in->pool,
						"has the key \"%s\", which is not printable", key));
		/* Each name remembers the last map that had it. */
		known = cqs_pool_slot(in->pool, field, item, sizeof(*item));
		require(in, &(struct path){ path, *item }, *known != map, "is there twice");
		*known = map;
		take_value(in, &(struct path){ path, *item }, value, cqs_member(item, value));
	}
	cqs_map_sort(field, map);
}

static void take_value(struct input *in, const struct path *path, const struct cqs_field *field,
		       void *member)
{
	if (field->form == CQS_FORM_OPTIONAL_NUMBER)
		((struct cqs_optional_number *)member)->is_known = true;
	if (field->form == CQS_FORM_OPTIONAL_FLAG)
		((struct cqs_optional_flag *)member)->is_known = true;

	switch (field->form) {
	case CQS_FORM_NUMBER:
	case CQS_FORM_OPTIONAL_NUMBER:
		take_number(in, path, field->flags & CQS_DATE, member);
		break;
	case CQS_FORM_FLAG:
	case CQS_FORM_OPTIONAL_FLAG:
		require(in, path, cqs_json_take_flag(in->json, member), "is not true or false");
		break;
	case CQS_FORM_REAL:
		require(in, path, cqs_json_take_real(in->json, member),
			"is not a number, 0 or more");
		break;
	case CQS_FORM_TEXT:
		*(const char **)member = take_text(in, path, field->flags & CQS_RAW);
		break;
	case CQS_FORM_BUCKETS:
		take_buckets(in, path, member);
		break;
	case CQS_FORM_FRAMES:
		*(struct cqs_frames **)member = take_frames(in, path);
		break;
	case CQS_FORM_POINTER:
		*(void **)member = cqs_pool_alloc(in->pool, field->type->size);
		take_object(in, path, field->type, *(void **)member);
		break;
	case CQS_FORM_LIST:
		take_list(in, path, field->type, member);
		break;
	case CQS_FORM_MAP:
		take_map(in, path, field, member);
		break;
	default:
		take_object(in, path, field->type, member);
	}
}

static size_t list_keys(struct key *keys, size_t nr, const struct cqs_type *type, void *object)
{
	cqs_fields_for_each(field, type) {
		assert(nr < MAX_KEYS);
		if (field->form == CQS_FORM_INLINE)
			nr = list_keys(keys, nr, field->type, cqs_member(object, field));
		else if (field->key)
			keys[nr++] = (struct key){ field, cqs_member(object, field) };
	}
	return nr;
}

static void take_member(struct input *in, const struct path *outer, struct key *key)
{
	struct path path = { outer, key->field->key };

	require(in, &path, !key->is_seen, "is there twice");
	if (key->is_seen || (cqs_json_peek(in->json) == 'n' && !cqs_field_is_required(key->field)))
		cqs_json_skip(in->json);
	else
		take_value(in, &path, key->field, key->member);
	key->is_seen = true;
}

static void take_object(struct input *in, const struct path *path, const struct cqs_type *type,
			void *object)
{
	struct key keys[MAX_KEYS];
	size_t nr = list_keys(keys, 0, type, object);
	const char *name;

	if (!enter(in, path, '{'))
		return;
	while ((name = cqs_json_next_key(in->json))) {
		size_t i = 0;

		while (i < nr && strcmp(keys[i].field->key, name) != 0)
			i++;
		if (i < nr)
			take_member(in, path, &keys[i]);
		else if (!path && (!strcmp(name, "stacks") || !strcmp(name, "frames")))
			take_table(in, !strcmp(name, "stacks"));
		else
			cqs_json_skip(in->json);
	}
	for (size_t i = 0; i < nr; i++)
		require(in, &(struct path){ path, keys[i].field->key },
			keys[i].is_seen || !cqs_field_is_required(keys[i].field), "is missing");
}

const char *cqs_read_json(struct cqs_json_reader *reader, struct cqs_pool *pool,
			  const struct cqs_type *type, void *object)
{
	struct input in = { reader, pool };

	take_object(&in, NULL, type, object);
	cqs_list_for_each(reference, &in.references)
		resolve(&in, reference);
	return in.fault;
}
