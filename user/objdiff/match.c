// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "objdiff/layout.h"
#include "objdiff/match.h"
#include "objdiff/target.h"

/* Compilers align loops and branch targets to one of these. */
#define SMALL_ALIGNMENT 8
#define LARGE_ALIGNMENT 16

struct pairing {
	struct {
		const struct cqs_section *section;
		u64 start;
	} old, new;
};

struct match {
	const struct cqs_symbol *old, *new; /* the pieces at hand */
	const char *removed;
	/* Renumbered variables can share a name. Each must stand for one and the same throughout. */
	CQS_DECLARE_VECTOR(struct pairing, variables);
};

struct cursor {
	const struct cqs_insn *insn, *end;
};

static bool pair_variables(struct match *match, const struct cqs_target *old,
			   const struct cqs_target *new)
{
	cqs_each(pair, match->variables) {
		bool is_old = pair->old.section == old->section && pair->old.start == old->start;
		bool is_new = pair->new.section == new->section && pair->new.start == new->start;

		if (is_old || is_new)
			return is_old && is_new;
	}
	cqs_push(match->variables, { { old->section, old->start }, { new->section, new->start } });
	return true;
}

static bool quotes_removed(const struct match *match, const struct cqs_target *old,
			   const struct cqs_target *new)
{
	const char *text = match->removed ? cqs_target_string(old) : NULL;

	return text && cqs_target_string(new) &&
	       (strstr(text, match->removed) || strstr(text, "__builtin_expect"));
}

static bool same_target(struct match *match, const struct cqs_target *old,
			const struct cqs_target *new)
{
	if (cqs_target_digest(old, match->old) != cqs_target_digest(new, match->new))
		return quotes_removed(match, old, new);
	return !cqs_target_is_variable(old) || !cqs_target_is_variable(new) ||
	       pair_variables(match, old, new);
}

static const char *name_of(const struct cqs_target *target)
{
	return target->symbol ? target->symbol->stem : "";
}

#define for_each_empty_at(empty, ref)                                    \
	cqs_each_while(empty, (ref)->section->empties,                   \
		       cqs_rank((ref)->section->empties, (ref)->offset), \
		       (empty)->start == (ref)->offset)

/* Without lockdep, a lock's key has no size, and so has the address of whatever follows it. */
static bool same_empty_variable(const struct cqs_ref *old, const struct cqs_ref *new)
{
	if (old->symbol || new->symbol)
		return false;
	for_each_empty_at(was, old) {
		for_each_empty_at(is, new) {
			if (!strcmp(was->symbol->stem, is->symbol->stem))
				return true;
		}
	}
	return false;
}

static bool same_ref(struct match *match, const struct cqs_ref *old, const struct cqs_ref *new)
{
	struct cqs_target olds[2] = { cqs_target_of(old) }, news[2] = { cqs_target_of(new) };
	bool old_has_other, new_has_other;

	if (old->kind != new->kind)
		return false;
	if (old->blank || new->blank)
		return old->blank == new->blank;
	if (same_empty_variable(old, new) || same_target(match, &olds[0], &news[0]))
		return true;
	if (!strcmp(name_of(&olds[0]), name_of(&news[0])))
		return false;
	old_has_other = cqs_target_other(old, match->old, &olds[1]);
	new_has_other = cqs_target_other(new, match->new, &news[1]);
	return (old_has_other && same_target(match, &olds[1], &news[0])) ||
	       (new_has_other && same_target(match, &olds[0], &news[1])) ||
	       (old_has_other && new_has_other && same_target(match, &olds[1], &news[1]));
}

static bool same_insn(struct match *match, const struct cqs_insn *old, const struct cqs_insn *new)
{
	const struct cqs_section *was = match->old->section, *is = match->new->section;
	size_t old_at = cqs_rank(was->refs, old->at), new_at = cqs_rank(is->refs, new->at);
	size_t nr = cqs_rank(was->refs, old->at + old->len) - old_at;

	if (old->shape != new->shape || nr != cqs_rank(is->refs, new->at + new->len) - new_at)
		return false;
	for (size_t i = 0; i < nr; i++) {
		if (!same_ref(match, &was->refs.at[old_at + i], &is->refs.at[new_at + i]))
			return false;
	}
	return true;
}

static struct cursor cursor_on(const struct cqs_symbol *piece)
{
	const struct cqs_section *section = piece->section;

	return (struct cursor){
		section->insns.at + cqs_rank(section->insns, piece->start),
		section->insns.at + cqs_rank(section->insns, piece->start + piece->size),
	};
}

/* Passes any no-ops, and gives where they begin and end. */
static void skip_nops(struct cursor *cursor, u64 *start, u64 *end)
{
	*start = cursor->insn < cursor->end ? cursor->insn->at : 0;
	*end = *start;
	for (; cursor->insn < cursor->end && cursor->insn->nop; cursor->insn++)
		*end += cursor->insn->len;
}

/* Padding may differ only where the code lies differently, as it then must. */
static bool same_padding(struct cursor *old, struct cursor *new, bool *shifted)
{
	u64 old_start, old_end, new_start, new_end;

	skip_nops(old, &old_start, &old_end);
	skip_nops(new, &new_start, &new_end);
	*shifted |= (old_start - new_start) % LARGE_ALIGNMENT != 0;
	if (old_end - old_start == new_end - new_start)
		return true;
	return *shifted &&
	       (old_end - old_start > new_end - new_start ? old_end : new_end) % SMALL_ALIGNMENT ==
		       0;
}

static bool same_piece(const struct cqs_symbol *was, const struct cqs_symbol *is,
		       const char *removed)
{
	struct match match = { was, is, removed };
	struct cursor old = cursor_on(was), new = cursor_on(is);
	bool shifted = false, same;

	while ((same = same_padding(&old, &new, &shifted)) && old.insn < old.end &&
	       new.insn < new.end && same_insn(&match, old.insn, new.insn)) {
		old.insn++;
		new.insn++;
	}
	free(match.variables.at);
	return same && old.insn == old.end && new.insn == new.end;
}

bool cqs_match_functions(const struct cqs_function *old, const struct cqs_function *new,
			 const char *removed)
{
	if (old->pieces.nr != new->pieces.nr)
		return false;
	for (size_t i = 0; i < old->pieces.nr; i++) {
		if (!same_piece(old->pieces.at[i], new->pieces.at[i], removed))
			return false;
	}
	return true;
}
