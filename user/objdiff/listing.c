// SPDX-License-Identifier: GPL-2.0
#include "objdiff/digest.h"
#include "objdiff/listing.h"
#include "objdiff/target.h"
#include "util/text.h"

/* Bounds the table of the longest common subsequence. Longer code is aligned a window at a time. */
#define WINDOW 4096UL

struct line {
	const struct cqs_symbol *piece;
	const struct cqs_insn *insn; /* NULL for the piece's heading */
	const struct cqs_insn *jumps_to; /* within the function */
	u64 key; /* equal for lines that belong side by side */
	const struct line *partner;
};

struct side {
	struct cqs_disassembly *code;
	CQS_DECLARE_VECTOR(struct line, lines);
};

static const struct cqs_insn *local_target(const struct cqs_function *function,
					   const struct cqs_ref *ref)
{
	cqs_each(piece, function->pieces) {
		if (ref->section == (*piece)->section &&
		    ref->offset - (*piece)->start < (*piece)->size)
			return ref->section->insns.at + cqs_rank(ref->section->insns, ref->offset);
	}
	return NULL;
}

static struct line make_line(const struct cqs_function *function, const struct cqs_symbol *piece,
			     const struct cqs_insn *insn)
{
	struct line line = { piece, insn, .key = insn->shape };

	cqs_each_between(ref, piece->section->refs, insn->at, insn->at + insn->len) {
		struct cqs_target target = cqs_target_of(ref);
		const struct cqs_insn *local = local_target(function, ref);

		if (local)
			line.jumps_to = local;
		else if (!ref->blank)
			line.key = cqs_digest_number(line.key, cqs_target_digest(&target, piece));
	}
	return line;
}

static void make_lines(struct side *side, const struct cqs_function *function)
{
	for (size_t i = 0; function && i < function->pieces.nr; i++) {
		const struct cqs_symbol *piece = function->pieces.at[i];

		cqs_push(side->lines, { piece, .key = piece->identity });
		cqs_each_between(insn, piece->section->insns, piece->start,
				 piece->start + piece->size)
			cqs_push(side->lines, make_line(function, piece, insn));
	}
}

/* Pairs lines from *@old_at and *@new_at on, and moves these past them. */
static void align_window(struct side *old, size_t *old_at, struct side *new, size_t *new_at)
{
	size_t rows = MIN(old->lines.nr - *old_at, WINDOW), i = 0;
	size_t columns = MIN(new->lines.nr - *new_at, WINDOW), j = 0;
	struct line *a = old->lines.at + *old_at, *b = new->lines.at + *new_at;
	u16(*common)[columns + 1] = cqs_must(calloc(rows + 1, sizeof(*common)));

	for (size_t row = rows; row--;) {
		for (size_t column = columns; column--;)
			common[row][column] =
				a[row].key == b[column].key ?
					common[row + 1][column + 1] + 1 :
					MAX(common[row + 1][column], common[row][column + 1]);
	}
	while (i < rows && j < columns) {
		if (a[i].key == b[j].key) {
			a[i].partner = &b[j];
			b[j++].partner = &a[i++];
		} else if (common[i + 1][j] >= common[i][j + 1]) {
			i++;
		} else {
			j++;
		}
	}
	*old_at += i;
	*new_at += j;
	free(common);
}

/* Where the lines about a jump's target are rewritten, it stands for the last pair before them. */
static const struct line *pair_before(const struct side *side, const struct cqs_insn *insn)
{
	const struct line *last = NULL;

	cqs_each(line, side->lines) {
		if (line->insn == insn)
			break;
		if (line->partner)
			last = line;
	}
	return last;
}

static bool jump_alike(const struct side *old, const struct line *a, const struct side *new,
		       const struct line *b)
{
	const struct line *landing;

	if (!a->jumps_to || !b->jumps_to)
		return a->jumps_to == b->jumps_to;
	landing = pair_before(old, a->jumps_to);
	return (landing ? landing->partner : NULL) == pair_before(new, b->jumps_to);
}

static json_t *describe(struct side *side, const struct line *line)
{
	json_t *cell;
	char *text;

	if (!line)
		return json_null();
	if (!line->insn)
		return json_pack("{so}", "symbol", cqs_text_to_json(line->piece->name));
	text = cqs_disassembly_text(side->code, line->piece, line->insn);
	cell = json_pack("{sI so}", "offset", (json_int_t)(line->insn->at - line->piece->start),
			 "text", cqs_text_to_json(text));
	free(text);
	return cell;
}

static json_t *make_rows(struct side *old, struct side *new)
{
	json_t *rows = json_array();

	for (size_t i = 0, j = 0; i < old->lines.nr || j < new->lines.nr;) {
		const struct line *a = i < old->lines.nr ? &old->lines.at[i] : NULL;
		const struct line *b = j < new->lines.nr ? &new->lines.at[j] : NULL;
		bool paired = a && b && a->partner == b;

		if (!paired && a && a->partner)
			a = NULL;
		if (!paired && b && b->partner)
			b = NULL;
		json_array_append_new(rows, json_pack("{so so sb}", "old", describe(old, a), "new",
						      describe(new, b), "same",
						      paired && jump_alike(old, a, new, b)));
		i += !!a;
		j += !!b;
	}
	return rows;
}

json_t *cqs_listing(struct cqs_disassembly *old_code, const struct cqs_function *old,
		    struct cqs_disassembly *new_code, const struct cqs_function *new)
{
	struct side was = { old_code }, is = { new_code };
	json_t *rows;

	make_lines(&was, old);
	make_lines(&is, new);
	for (size_t i = 0, j = 0; i < was.lines.nr && j < is.lines.nr;)
		align_window(&was, &i, &is, &j);
	rows = make_rows(&was, &is);
	free(was.lines.at);
	free(is.lines.at);
	return rows;
}
