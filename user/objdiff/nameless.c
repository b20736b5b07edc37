// SPDX-License-Identifier: GPL-2.0
#include "objdiff/digest.h"
#include "objdiff/nameless.h"
#include "objdiff/names.h"
#include "objdiff/sections.h"
#include "objdiff/target.h"

#define X86_TRAP 0xcc

struct span {
	u64 start, end;
};

struct spans {
	struct span *at;
	size_t nr;
};

static bool is_compared_alone(const struct cqs_object *object, const struct cqs_section *section)
{
	return section->flags & SHF_ALLOC && !cqs_section_left_out(object, section) &&
	       !cqs_section_patches_code(section);
}

/* A constant counts with what refers to it, and an alternative with the code that it patches. */
static void cover_target(const struct cqs_object *object, struct spans *covered,
			 const struct cqs_ref *ref, bool only_strings)
{
	struct cqs_target target = cqs_target_of(ref);

	if (!target.section || ref->blank || cqs_target_is_variable(&target) ||
	    (cqs_section_is_code(target.section) && !ref->patch) ||
	    (only_strings && !cqs_target_string(&target)))
		return;
	cqs_push(covered[target.section - object->sections.at], { target.start, target.end });
}

/* By the section's number. */
static struct spans *find_covered(const struct cqs_object *object)
{
	struct spans *covered = cqs_must(calloc(object->sections.nr, sizeof(*covered)));

	cqs_each(section, object->sections) {
		bool left_out = cqs_section_left_out(object, section);

		cqs_each(extent, section->extents) {
			if (!cqs_name_is_filler(extent->symbol->name))
				cqs_push(covered[section - object->sections.at],
					 { extent->start, extent->start + extent->symbol->size });
		}
		/* What is left out takes its strings along, but not C++'s exception tables. */
		cqs_each(ref, section->refs)
			cover_target(object, covered, ref, left_out);
	}
	return covered;
}

static int compare_spans(const void *a, const void *b)
{
	return cqs_order(((const struct span *)a)->start, ((const struct span *)b)->start);
}

static u64 code_size(const struct cqs_section *section, struct span span)
{
	u64 size = 0;

	cqs_each_between(insn, section->insns, span.start, span.end) {
		const u8 *bytes = section->bytes + insn->at;
		bool is_zero = !*bytes && !memcmp(bytes, bytes + 1, insn->len - 1);

		if (!insn->nop && !is_zero && !(insn->len == 1 && *bytes == X86_TRAP))
			size += insn->len;
	}
	return size;
}

/* The last zeroes are taken for padding, unless they are more than that can be. */
static u64 data_size(const struct cqs_section *section, struct span span)
{
	u64 end = section->bytes ? span.end : span.start;

	while (end > span.start && !section->bytes[end - 1])
		end--;
	cqs_each_between(ref, section->refs, span.start, span.end)
		end = MAX(end,
			  MIN(span.end, ref->at + (ref->relative ? sizeof(u32) : sizeof(u64))));
	return (span.end - end >= section->alignment ? span.end : end) - span.start;
}

static struct cqs_remainder *remainder_for(struct cqs_remainders *remainders, char *role,
					   bool is_code)
{
	cqs_each(remainder, *remainders) {
		if (!strcmp(remainder->role, role)) {
			free(role);
			return remainder;
		}
	}
	cqs_push(*remainders, { role, is_code });
	return &remainders->at[remainders->nr - 1];
}

/* The order counts within a gap, but not among gaps, which move with their neighbours. */
static void add_gap(struct cqs_remainders *remainders, const struct cqs_object *object,
		    const struct cqs_section *section, struct span gap)
{
	bool is_code = cqs_section_is_code(section);
	u64 digest = CQS_DIGEST_EMPTY, size = 0;
	struct cqs_remainder *remainder;

	for (struct span part = { gap.start }; part.start < gap.end; part.start = part.end) {
		u64 part_size;

		part.end =
			MIN(gap.end, section->marks.at[cqs_rank(section->marks, part.start + 1)]);
		part_size = is_code ? code_size(section, part) : data_size(section, part);
		if (part_size)
			digest = cqs_digest_number(digest,
						   cqs_span_digest(section, part.start, part.end));
		size += part_size;
	}
	if (!size)
		return;
	remainder = remainder_for(remainders, cqs_section_role(object, section), is_code);
	remainder->size += size;
	remainder->digest += digest;
}

struct cqs_remainders cqs_remainders_find(const struct cqs_object *object)
{
	struct spans *all = find_covered(object);
	struct cqs_remainders remainders = {};

	cqs_each(section, object->sections) {
		struct spans covered = all[section - object->sections.at];
		u64 at = 0;

		cqs_push(covered, { section->size, section->size });
		cqs_sort(covered, compare_spans);
		cqs_each_while(span, covered, 0, is_compared_alone(object, section))
		{
			if (at < span->start)
				add_gap(&remainders, object, section,
					(struct span){ at, span->start });
			at = MAX(at, span->end);
		}
		free(covered.at);
	}
	free(all);
	return remainders;
}
