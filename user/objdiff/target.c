// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>

#include "objdiff/digest.h"
#include "objdiff/layout.h"
#include "objdiff/names.h"
#include "objdiff/target.h"

#define LABEL_BYTES 8
#define LABEL_LETTERS 40

static u64 digest_at_depth(const struct cqs_target *target, int depth);

static struct cqs_target within(const struct cqs_symbol *symbol, u64 offset)
{
	return (struct cqs_target){ symbol->section, symbol, symbol->start,
				    symbol->start + symbol->size, offset - symbol->start };
}

static bool is_zero(const struct cqs_section *section, u64 start, u64 end)
{
	while (section->bytes && start < end && !section->bytes[start])
		start++;
	return !section->bytes || start >= end;
}

static u64 nameless_end(const struct cqs_section *section, u64 start)
{
	u64 unit = section->entry_size, end = start;

	if (!(section->flags & SHF_MERGE) || !unit || unit > section->size || !section->bytes)
		return section->marks.at[cqs_rank(section->marks, start + 1)];
	if (!(section->flags & SHF_STRINGS))
		return MIN(start - start % unit + unit, section->size);
	while (end + unit <= section->size && !is_zero(section, end, end + unit))
		end += unit;
	return MIN(end + unit, section->size);
}

/* As in table[i - 1]: the address lies in the padding or the end of what comes before. */
static const struct cqs_symbol *indexed_from_before(const struct cqs_section *section, u64 at)
{
	const struct cqs_symbol *over = cqs_symbol_over(section, at);
	const struct cqs_symbol *next = cqs_symbol_after(section, at);

	if (!next)
		return NULL;
	if (over)
		return next->start - at < at - over->start ? next : NULL;
	return is_zero(section, at, next->start) &&
			       cqs_rank(section->refs, at) == cqs_rank(section->refs, next->start) ?
		       next :
		       NULL;
}

struct cqs_target cqs_target_of(const struct cqs_ref *ref)
{
	const struct cqs_section *section = ref->section;
	const struct cqs_symbol *symbol = ref->symbol;
	u64 at;

	if (!section || !section->size)
		return (struct cqs_target){ .symbol = symbol, .delta = ref->offset };
	if (symbol && symbol->size && !(section->flags & SHF_MERGE))
		return within(symbol, ref->offset);
	at = symbol && !cqs_section_is_code(section) ? symbol->start : ref->offset;
	at = (s64)at < 0 ? 0 : MIN(at, section->size - 1);
	symbol = ref->indexed && at ? indexed_from_before(section, at) : NULL;
	if (!symbol && !(section->flags & SHF_STRINGS))
		symbol = cqs_symbol_over(section, at);
	/* A jump to what cannot be reached goes to the function's end. */
	if (!symbol && at && !ref->patch && cqs_section_is_code(section))
		symbol = cqs_symbol_over(section, at - 1);
	if (symbol)
		return within(symbol, ref->offset);
	return (struct cqs_target){ section, NULL, at, nameless_end(section, at),
				    ref->offset - at };
}

static bool refers_to(const struct cqs_symbol *function, const struct cqs_symbol *symbol)
{
	cqs_each_between(ref, function->section->refs, function->start,
			 function->start + function->size) {
		if (ref->section == symbol->section && ref->offset - symbol->start < symbol->size)
			return true;
	}
	return false;
}

bool cqs_target_other(const struct cqs_ref *ref, const struct cqs_symbol *self,
		      struct cqs_target *other)
{
	const struct cqs_symbol *symbol;

	if (ref->symbol || cqs_section_is_code(ref->section) || (s64)ref->offset <= 0)
		return false;
	symbol = cqs_symbol_over(ref->section, ref->offset - 1);
	if (ref->indexed && symbol && ref->offset < symbol->start + symbol->size) {
		if (symbol == cqs_target_of(ref).symbol)
			symbol = cqs_symbol_after(ref->section, ref->offset);
	} else if (symbol &&
		   (ref->offset != symbol->start + symbol->size || !refers_to(self, symbol))) {
		return false;
	}
	if (symbol)
		*other = within(symbol, ref->offset);
	return symbol;
}

bool cqs_target_is_variable(const struct cqs_target *target)
{
	const struct cqs_section *section = target->section;

	return section && !cqs_section_is_code(section) &&
	       (!section->bytes ||
		(section->flags & SHF_WRITE && !cqs_starts_with(section->name, ".data.rel.ro")));
}

static bool is_constant(const struct cqs_target *target)
{
	return target->section && !cqs_section_is_code(target->section) &&
	       !cqs_target_is_variable(target);
}

static u64 digest_ref(u64 digest, const struct cqs_ref *ref, int depth)
{
	struct cqs_target target = cqs_target_of(ref);

	digest = cqs_digest_number(digest, ref->kind);
	return ref->blank ? digest : cqs_digest_number(digest, digest_at_depth(&target, depth + 1));
}

/* The alternative to an instruction, say. */
static u64 digest_nameless_code(const struct cqs_target *target, int depth)
{
	u64 digest = CQS_DIGEST_EMPTY;

	cqs_each_between(insn, target->section->insns, target->start, target->end) {
		if (!insn->nop)
			digest = cqs_digest_number(digest, insn->shape);
	}
	cqs_each_between(ref, target->section->refs, target->start, target->end)
		digest = digest_ref(digest, ref, depth);
	return digest;
}

struct cqs_ref cqs_ref_in_table(const struct cqs_section *section, const struct cqs_ref *ref,
				u64 start)
{
	struct cqs_ref entry = *ref;

	if (ref->relative && cqs_starts_with(section->name, ".rodata"))
		entry.offset -= ref->at - start;
	return entry;
}

static u64 digest_contents(const struct cqs_target *target, int depth)
{
	const struct cqs_section *section = target->section;
	u64 end = target->end, digest;

	/* Without a symbol, there is no telling the last zeroes from padding. */
	while (!target->symbol && end > target->start && !section->bytes[end - 1])
		end--;
	digest = cqs_digest(CQS_DIGEST_EMPTY, section->bytes + target->start, end - target->start);
	cqs_each_between(ref, section->refs, target->start, target->end) {
		struct cqs_ref entry = cqs_ref_in_table(section, ref, target->start);

		digest = cqs_digest_number(digest, ref->at - target->start);
		digest = digest_ref(digest, &entry, depth);
	}
	return digest;
}

static u64 digest_constant(const struct cqs_target *target, int depth)
{
	struct cqs_symbol *symbol = cqs_symbol_over(target->section, target->start);

	if (!symbol || symbol != target->symbol)
		return digest_contents(target, depth);
	if (!symbol->contents[depth])
		symbol->contents[depth] = digest_contents(target, depth);
	return symbol->contents[depth];
}

/* Counts instructions, not bytes: padding and the lengths of jumps vary with where code lies. */
static u64 digest_position(u64 digest, const struct cqs_target *target)
{
	const struct cqs_section *section = target->section;
	size_t first = cqs_rank(section->insns, target->start);
	size_t place = cqs_rank(section->insns, target->start + target->delta);

	if (target->delta >= target->end - target->start || place == section->insns.nr)
		return cqs_digest_number(digest, ~(target->start + target->delta - target->end));
	digest = cqs_digest_number(digest,
				   section->insns.at[place].at - target->start - target->delta);
	return cqs_digest_number(digest, section->insns.at[place].ordinal -
						 section->insns.at[first].ordinal);
}

static u64 digest_at_depth(const struct cqs_target *target, int depth)
{
	const struct cqs_symbol *symbol = target->symbol;
	u64 digest = CQS_DIGEST_EMPTY;

	if (symbol && symbol->identity && target->section)
		return target->delta ? digest_position(symbol->identity, target) :
				       cqs_digest_number(symbol->identity, 0);
	if (!target->section || cqs_target_is_variable(target))
		digest = cqs_digest_text(digest, symbol ? symbol->stem : "");
	else if (depth < CQS_CONSTANT_DEPTH && is_constant(target))
		digest = digest_constant(target, depth);
	else if (depth < CQS_CONSTANT_DEPTH)
		digest = digest_nameless_code(target, depth);
	return cqs_digest_number(digest, target->delta);
}

static bool is_self(const struct cqs_target *target, const struct cqs_symbol *self)
{
	return self && target->symbol && target->section == self->section &&
	       target->start == self->start;
}

u64 cqs_target_digest(const struct cqs_target *target, const struct cqs_symbol *self)
{
	return is_self(target, self) ? digest_position(CQS_DIGEST_EMPTY, target) :
				       digest_at_depth(target, 0);
}

u64 cqs_span_digest(const struct cqs_section *section, u64 start, u64 end)
{
	struct cqs_target span = { section, NULL, start, end };

	if (cqs_section_is_code(section))
		return digest_nameless_code(&span, 0);
	return section->bytes ? digest_contents(&span, 0) : CQS_DIGEST_EMPTY;
}

const char *cqs_target_string(const struct cqs_target *target)
{
	const char *text;
	size_t len;

	if (!is_constant(target))
		return NULL;
	text = (const char *)target->section->bytes + target->start;
	len = strnlen(text, target->end - target->start);
	if (target->start + len == target->end ||
	    !is_zero(target->section, target->start + len, target->end))
		return NULL;
	if (target->section->flags & SHF_STRINGS)
		return text;
	for (size_t i = 0; i < len; i++) {
		if (!isprint((u8)text[i]) && !isspace((u8)text[i]))
			return NULL;
	}
	return len > 1 ? text : NULL;
}

static void print_string(FILE *out, const char *text)
{
	fputc('"', out);
	for (size_t i = 0; text[i] && i < LABEL_LETTERS; i++) {
		if (text[i] == '\n')
			fputs("\\n", out);
		else
			fprintf(out, isprint((u8)text[i]) ? "%c" : "\\%03o", (u8)text[i]);
	}
	fputs(strlen(text) > LABEL_LETTERS ? "\"..." : "\"", out);
}

static void print_nameless(FILE *out, const struct cqs_target *target)
{
	const struct cqs_section *section = target->section;

	if (!is_constant(target) || cqs_ref_at(section, target->start)) {
		fprintf(out, "(%s)", section ? section->name : "nothing");
		return;
	}
	for (u64 i = 0; i < MIN(target->end - target->start, LABEL_BYTES); i++)
		fprintf(out, "%c%02x", i ? ' ' : '{', section->bytes[target->start + i]);
	fputs(target->end - target->start > LABEL_BYTES ? " ...}" : "}", out);
}

char *cqs_target_label(const struct cqs_target *target, const struct cqs_symbol *self)
{
	bool negative = (s64)target->delta < 0;
	char *label;
	size_t len;
	FILE *out = cqs_must(open_memstream(&label, &len));

	if (is_self(target, self))
		fprintf(out, "%llx", target->delta);
	else if (cqs_target_string(target))
		print_string(out, cqs_target_string(target));
	else if (target->symbol)
		fputs(target->symbol->name, out);
	else
		print_nameless(out, target);
	if (target->delta && !is_self(target, self))
		fprintf(out, "%c%#llx", negative ? '-' : '+',
			negative ? -target->delta : target->delta);
	fclose(out);
	return cqs_must(label);
}
