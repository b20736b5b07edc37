// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "output/stacks.h"
#include "pprof/pprof.h"
#include "pprof/profile.pb-c.h"
#include "util/grow.h"

/* No real address leaves the kernel. Each module gets a range, and a frame its offset in that. */
#define MAPPING_SIZE (1ULL << 32)

struct builder {
	Pprof__Profile profile;
	json_t *strings, *mappings, *functions,
		*locations; /* each gives the index or id for a key */
	struct cqs_chain_source source;
	u64 period_ns;
};

#define append(message, field, value)                                                       \
	({                                                                                  \
		typeof(message) to_ = (message);                                            \
		typeof(*to_->field) new_ = (value);                                         \
                                                                                            \
		to_->field = cqs_grow(to_->field, to_->n_##field, sizeof(typeof(new_)[1])); \
		to_->field[to_->n_##field++] = new_;                                        \
	})

static void *create(const ProtobufCMessageDescriptor *type)
{
	void *message = cqs_must(malloc(type->sizeof_message));

	protobuf_c_message_init(type, message);
	return message;
}

static s64 string_index(struct builder *builder, const char *text)
{
	if (!json_object_get(builder->strings, text)) {
		cqs_set_number(builder->strings, text, builder->profile.n_string_table);
		append(&builder->profile, string_table, cqs_format("%s", text));
	}
	return cqs_number(builder->strings, text);
}

/* Frees @key. Returns true if it is new, and then it has the next @id. */
static bool look_up(json_t *ids, char *key, u64 *id)
{
	bool is_new = !json_object_get(ids, key);

	if (is_new)
		cqs_set_number(ids, key, json_object_size(ids) + 1);
	*id = cqs_number(ids, key);
	free(key);
	return is_new;
}

static u64 mapping_id(struct builder *builder, const json_t *frame)
{
	const char *module = cqs_string(frame, "module"), *build_id = cqs_string(frame, "build_id");
	Pprof__Mapping *mapping;
	u64 id;

	if (!look_up(builder->mappings, cqs_format("%s\n%s", module, build_id), &id))
		return id;
	mapping = create(&pprof__mapping__descriptor);
	mapping->id = id;
	mapping->memory_start = id * MAPPING_SIZE;
	mapping->memory_limit = mapping->memory_start + MAPPING_SIZE;
	mapping->filename = string_index(builder, module);
	mapping->build_id = string_index(builder, build_id);
	/* Or pprof would look the addresses up, and find wrong lines. */
	mapping->has_functions = true;
	mapping->has_filenames = true;
	mapping->has_line_numbers = true;
	mapping->has_inline_frames = true;
	append(&builder->profile, mapping, mapping);
	return id;
}

static u64 function_id(struct builder *builder, const json_t *frame)
{
	const char *name = cqs_string(frame, "function"), *file = cqs_string(frame, "file");
	Pprof__Function *function;
	u64 id;

	if (!look_up(builder->functions, cqs_format("%s\n%s", name, file), &id))
		return id;
	function = create(&pprof__function__descriptor);
	function->id = id;
	function->name = string_index(builder, name);
	function->system_name = function->name;
	function->filename = string_index(builder, file);
	append(&builder->profile, function, function);
	return id;
}

/* @frames are of one address: any inlined ones, and the function that they are in. */
static u64 location_id(struct builder *builder, const json_t *frames)
{
	const json_t *first = json_array_get(frames, 0), *frame;
	Pprof__Location *location;
	u64 id;

	if (!look_up(builder->locations, json_dumps(frames, JSON_COMPACT | JSON_SORT_KEYS), &id))
		return id;
	location = create(&pprof__location__descriptor);
	location->id = id;
	if (*cqs_string(first, "module")) {
		location->mapping_id = mapping_id(builder, first);
		location->address = location->mapping_id * MAPPING_SIZE +
				    cqs_number(first, "offset") % MAPPING_SIZE;
	}
	cqs_for_each(frame, frames) {
		Pprof__Line *line = create(&pprof__line__descriptor);

		line->function_id = function_id(builder, frame);
		line->line = cqs_number(frame, "line");
		line->column = cqs_number(frame, "column");
		append(location, line, line);
	}
	append(&builder->profile, location, location);
	return id;
}

/* Frees @frames. */
static void add_location(struct builder *builder, Pprof__Sample *sample, json_t *frames)
{
	append(sample, location_id, location_id(builder, frames));
	json_decref(frames);
}

static void add_marker(struct builder *builder, Pprof__Sample *sample, const char *name)
{
	add_location(builder, sample, json_pack("[{ss}]", "function", name));
}

static void add_frames(struct builder *builder, Pprof__Sample *sample, const json_t *chain)
{
	json_t *frames = json_object_get(chain, "frames"), *frame, *group = NULL;

	cqs_for_each(frame, frames) {
		group = group ?: json_array();
		json_array_append(group, frame);
		if (!cqs_flag(frame, "inlined") || frame_at + 1 == json_array_size(frames)) {
			add_location(builder, sample, group);
			group = NULL;
		}
	}
	if (cqs_flag(chain, "truncated"))
		add_marker(builder, sample, "[truncated]");
}

/* Upside down on top of the sleeper, as in the folded form. A location cannot say that. */
static void add_waker(struct builder *builder, Pprof__Sample *sample, const json_t *waker)
{
	const json_t *frames = json_object_get(waker, "frames");

	if (cqs_flag(waker, "truncated"))
		add_marker(builder, sample, "[truncated]");
	for (size_t at = json_array_size(frames); at--;)
		add_location(builder, sample, json_pack("[O]", json_array_get(frames, at)));
	add_marker(builder, sample, "--");
}

static void add_label(struct builder *builder, Pprof__Sample *sample, const char *key,
		      const char *text)
{
	Pprof__Label *label;

	if (!*text)
		return;
	label = create(&pprof__label__descriptor);
	label->key = string_index(builder, key);
	label->str = string_index(builder, text);
	append(sample, label, label);
}

static void add_sample(struct builder *builder, const json_t *chain)
{
	static const char *const keys[] = { "source", "owner", "device", "side", "branch", "comm" };
	Pprof__Sample *sample = create(&pprof__sample__descriptor);
	const json_t *waker = json_object_get(chain, "waker");
	u64 count = cqs_number(chain, "count");

	if (json_is_object(waker))
		add_waker(builder, sample, waker);
	add_frames(builder, sample, chain);
	if (!sample->n_location_id)
		add_marker(builder, sample, "[unknown]");
	append(sample, value, count);
	if (builder->source.is_timed)
		append(sample, value, cqs_number(chain, "time_ns"));
	else if (builder->period_ns)
		append(sample, value, count * builder->period_ns);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		add_label(builder, sample, keys[i], cqs_string(chain, keys[i]));
	add_label(builder, sample, "waker", cqs_string(waker, "comm"));
	append(&builder->profile, sample, sample);
}

static Pprof__ValueType *value_type(struct builder *builder, const char *name, const char *unit)
{
	Pprof__ValueType *type = create(&pprof__value_type__descriptor);

	type->type = string_index(builder, name);
	type->unit = string_index(builder, unit);
	return type;
}

static void describe(struct builder *builder, const json_t *model)
{
	Pprof__Profile *profile = &builder->profile;

	string_index(builder, "");
	append(profile, sample_type, value_type(builder, builder->source.counted, "count"));
	if (builder->source.is_timed) {
		append(profile, sample_type, value_type(builder, "off_cpu", "nanoseconds"));
	} else if (builder->period_ns) {
		append(profile, sample_type, value_type(builder, "cpu", "nanoseconds"));
		profile->period_type = value_type(builder, "cpu", "nanoseconds");
		profile->period = builder->period_ns;
	}
	profile->duration_nanos = cqs_number(model, "duration_ns");
	if (cqs_number(model, "dropped")) {
		char *text = cqs_format("%llu dropped", cqs_number(model, "dropped"));

		append(profile, comment, string_index(builder, text));
		free(text);
	}
}

static void write_gzipped(const Pprof__Profile *profile)
{
	size_t len = pprof__profile__get_packed_size(profile);
	u8 *bytes = cqs_must(malloc(len));
	gzFile out;

	pprof__profile__pack(profile, bytes);
	cqs_flush();
	out = gzdopen(dup(STDOUT_FILENO), "w");
	if (!out || gzfwrite(bytes, 1, len, out) != len || gzclose(out))
		cqs_die("the output could not be written: %m");
	free(bytes);
}

void cqs_pprof_print(const json_t *model)
{
	const json_t *chains = json_object_get(model, "chains"), *chain;
	const char *source = cqs_string(json_array_get(chains, 0), "source");
	struct builder *builder = cqs_must(malloc(sizeof(*builder)));

	*builder = (struct builder){
		.profile = PPROF__PROFILE__INIT,
		.strings = json_object(),
		.mappings = json_object(),
		.functions = json_object(),
		.locations = json_object(),
		.source = cqs_chain_source(source),
		.period_ns = cqs_number(model, "period_ns"),
	};
	describe(builder, model);
	cqs_for_each(chain, chains)
		add_sample(builder, chain);
	write_gzipped(&builder->profile);

	json_decref(builder->strings);
	json_decref(builder->mappings);
	json_decref(builder->functions);
	json_decref(builder->locations);
	/* The profile is the builder's first member, so this frees both. */
	pprof__profile__free_unpacked(&builder->profile, NULL);
}
