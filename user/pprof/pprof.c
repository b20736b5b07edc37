// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "pprof/pprof.h"
#include "pprof/profile.pb-c.h"
#include "util/grow.h"

/* No real address leaves the kernel. Each module gets a range, and a frame its offset in that. */
#define MAPPING_SIZE (1ULL << 32)

/* Every wait ends in these, so what a task waited for is told by their caller. */
#define SCHEDULER \
	"(__|io_)?schedule|(io_)?schedule_(hr)?timeout.*|schedule_preempt_disabled|preempt_schedule.*"

struct builder {
	Pprof__Profile profile;
	struct cqs_pool *pool;
	u64 nr_strings, nr_mappings, nr_functions, nr_locations;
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

/* Returns true if @key, which the builder's pool shares, is new. It then has the next @id. */
static bool look_up(struct builder *builder, u64 *last_id, const void *key, u64 *id)
{
	void **known = cqs_pool_slot(builder->pool, last_id, &key, sizeof(key));
	bool is_new = !*known;

	if (is_new) {
		++*last_id;
		*known = cqs_pool_copy(builder->pool, last_id, sizeof(*last_id));
	}
	*id = *(const u64 *)*known;
	return is_new;
}

static s64 string_index(struct builder *builder, const char *text)
{
	u64 id;

	if (look_up(builder, &builder->nr_strings, cqs_pool_text(builder->pool, text), &id))
		append(&builder->profile, string_table, cqs_format("%s", text));
	return (s64)id - 1;
}

static u64 mapping_id(struct builder *builder, const struct cqs_frame *frame)
{
	const char *module = frame->module, *build_id = frame->build_id ?: "";
	Pprof__Mapping *mapping;
	u64 id;

	if (!look_up(builder, &builder->nr_mappings,
		     cqs_pool_format(builder->pool, "%s\n%s", module, build_id), &id))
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

static u64 function_id(struct builder *builder, const struct cqs_frame *frame)
{
	const char *name = frame->function, *file = frame->file ?: "";
	Pprof__Function *function;
	u64 id;

	if (!look_up(builder, &builder->nr_functions,
		     cqs_pool_format(builder->pool, "%s\n%s", name, file), &id))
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
static u64 location_id(struct builder *builder, const struct cqs_frames *frames)
{
	const struct cqs_frame *first = frames->at[0];
	Pprof__Location *location;
	u64 id;

	if (!look_up(builder, &builder->nr_locations, frames, &id))
		return id;
	location = create(&pprof__location__descriptor);
	location->id = id;
	if (*first->module) {
		location->mapping_id = mapping_id(builder, first);
		location->address =
			location->mapping_id * MAPPING_SIZE + first->offset % MAPPING_SIZE;
	}
	for (size_t at = 0; at < frames->nr; at++) {
		const struct cqs_frame *frame = frames->at[at];
		Pprof__Line *line = create(&pprof__line__descriptor);

		line->function_id = function_id(builder, frame);
		line->line = frame->line.value;
		line->column = frame->column.value;
		append(location, line, line);
	}
	append(&builder->profile, location, location);
	return id;
}

static void add_location(struct builder *builder, Pprof__Sample *sample,
			 struct cqs_frame *const *frames, size_t nr)
{
	append(sample, location_id,
	       location_id(builder, cqs_frames_share(builder->pool, frames, nr)));
}

static void add_marker(struct builder *builder, Pprof__Sample *sample, const char *name)
{
	struct cqs_frame *frame = cqs_frame_share(
		builder->pool, &(struct cqs_frame){ cqs_pool_text(builder->pool, name),
						    cqs_pool_text(builder->pool, "") });

	add_location(builder, sample, &frame, 1);
}

static void add_frames(struct builder *builder, Pprof__Sample *sample,
		       const struct cqs_stack *stack)
{
	size_t depth = cqs_stack_depth(stack), first = 0;

	for (size_t at = 0; at < depth; at++) {
		if (!stack->frames->at[at]->inlined || at + 1 == depth) {
			add_location(builder, sample, stack->frames->at + first, at + 1 - first);
			first = at + 1;
		}
	}
	if (stack->truncated)
		add_marker(builder, sample, "[truncated]");
}

/* Innermost first. As part of the sample's stack, the waker would be charged with the wait. */
static const char *waker_chain(struct cqs_pool *pool, const struct cqs_stack *stack)
{
	const char *text = NULL;

	for (size_t at = 0; at < cqs_stack_depth(stack) + stack->truncated; at++) {
		const struct cqs_frame *frame = cqs_stack_frame(stack, at);
		const char *name = frame ? frame->function : "[truncated]";

		text = text ? cqs_pool_format(pool, "%s;%s", text, name) : name;
	}
	return text;
}

static void add_label(struct builder *builder, Pprof__Sample *sample, const char *key,
		      const char *text)
{
	Pprof__Label *label;

	if (!text || !*text)
		return;
	label = create(&pprof__label__descriptor);
	label->key = string_index(builder, key);
	label->str = string_index(builder, text);
	append(sample, label, label);
}

static void add_sample(struct builder *builder, const struct cqs_chain *chain)
{
	Pprof__Sample *sample = create(&pprof__sample__descriptor);
	u64 count = chain->count;

	add_frames(builder, sample, &chain->stack);
	if (!sample->n_location_id)
		add_marker(builder, sample, "[unknown]");
	append(sample, value, count);
	if (builder->source.is_timed)
		append(sample, value, chain->time_ns.value);
	else if (builder->period_ns)
		append(sample, value, count * builder->period_ns);
	add_label(builder, sample, "source", chain->source);
	add_label(builder, sample, "owner", chain->owner);
	add_label(builder, sample, "device", chain->device);
	add_label(builder, sample, "side", chain->side);
	add_label(builder, sample, "branch", chain->branch);
	add_label(builder, sample, "comm", chain->comm);
	if (chain->waker) {
		add_label(builder, sample, "waker", chain->waker->comm);
		add_label(builder, sample, "waker_chain",
			  waker_chain(builder->pool, &chain->waker->stack));
	}
	append(&builder->profile, sample, sample);
}

static Pprof__ValueType *value_type(struct builder *builder, const char *name, const char *unit)
{
	Pprof__ValueType *type = create(&pprof__value_type__descriptor);

	type->type = string_index(builder, name);
	type->unit = string_index(builder, unit);
	return type;
}

static void describe(struct builder *builder, const struct cqs_chains *chains)
{
	Pprof__Profile *profile = &builder->profile;

	string_index(builder, "");
	append(profile, sample_type, value_type(builder, builder->source.counted, "count"));
	if (builder->source.is_timed) {
		append(profile, sample_type, value_type(builder, "off_cpu", "nanoseconds"));
		profile->drop_frames = string_index(builder, SCHEDULER);
	} else if (builder->period_ns) {
		append(profile, sample_type, value_type(builder, "cpu", "nanoseconds"));
		profile->period_type = value_type(builder, "cpu", "nanoseconds");
		profile->period = builder->period_ns;
	}
	profile->duration_nanos = chains->duration_ns.value;
	if (chains->dropped) {
		char *text = cqs_format("%llu dropped", chains->dropped);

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

void cqs_pprof_print(const struct cqs_chains *chains)
{
	struct builder *builder = cqs_must(malloc(sizeof(*builder)));

	*builder = (struct builder){
		.profile = PPROF__PROFILE__INIT,
		.pool = cqs_pool_new(),
		.source = cqs_chain_source(chains->chains.nr ? chains->chains.at->source : ""),
		.period_ns = chains->period_ns.value,
	};
	describe(builder, chains);
	cqs_list_for_each(chain, &chains->chains)
		add_sample(builder, chain);
	write_gzipped(&builder->profile);

	cqs_pool_free(builder->pool);
	/* The profile is the builder's first member, so this frees both. */
	pprof__profile__free_unpacked(&builder->profile, NULL);
}
