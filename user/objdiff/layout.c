// SPDX-License-Identifier: GPL-2.0
#include "objdiff/arch.h"
#include "objdiff/digest.h"
#include "objdiff/layout.h"
#include "objdiff/names.h"

/* The kernel's tables that change what code does. An entry's first address is the instruction. */
static const struct patch_table {
	const char *name;
	size_t addresses;
	bool ends_with_length; /* of what the last address points to */
} patch_tables[] = {
	{ "__jump_table", 3 },
	{ "__ex_table", 2 },
	{ ".altinstructions", 2, true },
};

struct cqs_symbol *cqs_symbol_over(const struct cqs_section *section, u64 offset)
{
	size_t nr = cqs_rank(section->extents, offset + 1);
	struct cqs_symbol *symbol = nr ? section->extents.at[nr - 1].symbol : NULL;

	return symbol && offset - symbol->start < symbol->size ? symbol : NULL;
}

struct cqs_symbol *cqs_symbol_after(const struct cqs_section *section, u64 offset)
{
	size_t nr = cqs_rank(section->extents, offset + 1);

	return nr < section->extents.nr ? cqs_symbol_over(section, section->extents.at[nr].start) :
					  NULL;
}

struct cqs_ref *cqs_ref_at(const struct cqs_section *section, u64 offset)
{
	size_t nr = cqs_rank(section->refs, offset);

	return nr < section->refs.nr && section->refs.at[nr].at == offset ? &section->refs.at[nr] :
									    NULL;
}

struct cqs_insn *cqs_layout_add_insn(struct cqs_section *section, u64 at, u8 len, bool nop)
{
	cqs_push(section->insns, { .at = at,
				   .shape = cqs_digest(CQS_DIGEST_EMPTY, section->bytes + at, len),
				   .len = len,
				   .nop = nop });
	return &section->insns.at[section->insns.nr - 1];
}

void cqs_layout_add_ref(struct cqs_section *section, u64 at, u64 target, bool branch)
{
	cqs_push(section->found,
		 { .at = at, .section = section, .offset = target, .branch = branch });
}

static int compare_numbers(const void *a, const void *b)
{
	return cqs_order(*(const u64 *)a, *(const u64 *)b);
}

static int compare_refs(const void *left, const void *right)
{
	const struct cqs_ref *a = left, *b = right;

	return cqs_order(a->at, b->at) ?: cqs_order(a->serial, b->serial);
}

/* Of aliases, the last is the one that is used: the largest, and a local one if there is any. */
static int compare_extents(const void *left, const void *right)
{
	const struct cqs_symbol *a = ((const struct cqs_extent *)left)->symbol;
	const struct cqs_symbol *b = ((const struct cqs_extent *)right)->symbol;

	return cqs_order(a->start, b->start)	       ?:
		       cqs_order(a->size, b->size)     ?:
		       cqs_order(!!a->unit, !!b->unit) ?:
							 strcmp(b->stem, a->stem);
}

static void merge_found(struct cqs_section *section)
{
	cqs_each(ref, section->found) {
		ref->serial = section->refs.nr;
		cqs_push(section->refs, *ref);
	}
	section->found.nr = 0;
	cqs_sort(section->refs, compare_refs);
}

static void add_extent(struct cqs_symbol *symbol)
{
	cqs_push(symbol->section->extents, { symbol->start, symbol });
	cqs_push(symbol->section->marks, symbol->start);
	cqs_push(symbol->section->marks, symbol->start + symbol->size);
}

static void sort_extents(struct cqs_object *object)
{
	cqs_each(section, object->sections) {
		cqs_sort(section->extents, compare_extents);
		cqs_sort(section->empties, compare_extents);
		cqs_sort(section->marks, compare_numbers);
	}
}

/* Assembly often gives a function no size. It then reaches to the next one. */
static bool is_unsized_function(const struct cqs_symbol *symbol)
{
	return symbol->section && cqs_section_is_code(symbol->section) && !symbol->size &&
	       (symbol->type == STT_FUNC || (symbol->type == STT_NOTYPE && !symbol->unit)) &&
	       symbol->start < symbol->section->size && !cqs_name_is_filler(symbol->name) &&
	       !cqs_symbol_over(symbol->section, symbol->start);
}

static void find_extents(struct cqs_object *object)
{
	CQS_DECLARE_VECTOR(struct cqs_symbol *, unsized) = {};

	cqs_each(section, object->sections)
		cqs_push(section->marks, section->size);
	cqs_each(symbol, object->symbols) {
		if (symbol->section && symbol->size &&
		    !(cqs_section_is_code(symbol->section) && cqs_name_is_filler(symbol->name)))
			add_extent(symbol);
		else if (symbol->section && symbol->type == STT_OBJECT)
			cqs_push(symbol->section->empties, { symbol->start, symbol });
	}
	sort_extents(object);
	cqs_each(symbol, object->symbols) {
		if (is_unsized_function(symbol)) {
			cqs_push(unsized, symbol);
			cqs_push(symbol->section->marks, symbol->start);
		}
	}
	sort_extents(object);
	cqs_each(each, unsized) {
		struct cqs_symbol *symbol = *each;
		const struct cqs_section *section = symbol->section;

		symbol->size = section->marks.at[cqs_rank(section->marks, symbol->start + 1)] -
			       symbol->start;
	}
	cqs_each(each, unsized)
		add_extent(*each);
	sort_extents(object);
	free(unsized.at);
}

/* Each symbol is decoded from its own start, whatever lies before it. */
static void decode(const struct cqs_arch *arch, struct cqs_section *section)
{
	u64 start = 0;

	cqs_each(end, section->marks) {
		arch->decode(section, start, *end);
		start = *end;
	}
}

static void attach_patch(const struct cqs_ref *entry, const struct patch_table *table,
			 const u8 *bytes, size_t size)
{
	if (!entry->section || !cqs_section_is_code(entry->section))
		return;
	for (size_t i = 1; i < table->addresses; i++) {
		struct cqs_ref ref = entry[i];

		ref.at = entry->offset;
		ref.kind = cqs_digest(CQS_DIGEST_EMPTY, bytes, size);
		ref.blank = table->ends_with_length && !bytes[size - 1];
		ref.relative = false;
		ref.patch = true;
		cqs_push(entry->section->found, ref);
	}
}

static void attach_patches(const struct cqs_section *section, const struct patch_table *table)
{
	size_t nr = section->refs.nr / table->addresses, size = nr ? section->size / nr : 0;

	if (strcmp(section->name, table->name) != 0 || !size)
		return;
	for (size_t i = 0; i < nr; i++)
		attach_patch(&section->refs.at[i * table->addresses], table,
			     section->bytes + i * size, size);
}

static void number_insns(struct cqs_section *section)
{
	u32 ordinal = 0;

	cqs_each(insn, section->insns) {
		/* A static branch is more than padding. */
		insn->nop = insn->nop && !cqs_ref_at(section, insn->at);
		insn->ordinal = ordinal;
		ordinal += !insn->nop;
	}
}

/* What has no symbol ends where the next thing that is referred to begins. */
static void mark_targets(const struct cqs_section *section)
{
	cqs_each(ref, section->refs) {
		if (ref->section && ref->offset < ref->section->size &&
		    (cqs_section_is_code(section) || !ref->relative))
			cqs_push(ref->section->marks, ref->offset);
	}
}

void cqs_layout_build(struct cqs_object *object)
{
	find_extents(object);
	cqs_each(section, object->sections) {
		merge_found(section);
		if (cqs_section_is_code(section))
			decode(object->arch, section);
	}
	cqs_each(section, object->sections) {
		for (size_t i = 0; i < ARRAY_SIZE(patch_tables); i++)
			attach_patches(section, &patch_tables[i]);
	}
	cqs_each(section, object->sections) {
		merge_found(section);
		number_insns(section);
		mark_targets(section);
	}
	sort_extents(object);
}
