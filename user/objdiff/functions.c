// SPDX-License-Identifier: GPL-2.0
#include "objdiff/digest.h"
#include "objdiff/functions.h"
#include "objdiff/names.h"

static int compare_function_names(const struct cqs_symbol *a, const struct cqs_symbol *b)
{
	size_t a_len = cqs_name_function_len(a->stem), b_len = cqs_name_function_len(b->stem);

	return memcmp(a->stem, b->stem, MIN(a_len, b_len)) ?: cqs_order(a_len, b_len);
}

/* Thus a global function comes before its namesakes, and a function before its pieces. */
static int compare_pieces(const void *left, const void *right)
{
	const struct cqs_symbol *a = ((const struct cqs_extent *)left)->symbol;
	const struct cqs_symbol *b = ((const struct cqs_extent *)right)->symbol;

	return compare_function_names(a, b)	   ?:
		       cqs_order(a->unit, b->unit) ?:
						     strverscmp(a->name, b->name);
}

static const char *role_of(const struct cqs_symbol *piece)
{
	if (strstr(piece->stem, ".cold"))
		return "cold";
	return strstr(piece->stem, ".part") ? "part" : "";
}

static void add_piece(struct cqs_function *function, struct cqs_symbol *piece)
{
	size_t rank = 0;

	cqs_each(earlier, function->pieces)
		rank += !strcmp(role_of(*earlier), role_of(piece));
	/* The first has the identity of an undefined symbol of its name. */
	piece->identity = cqs_digest_text(CQS_DIGEST_EMPTY, function->name);
	if (rank || *role_of(piece))
		piece->identity =
			cqs_digest_number(cqs_digest_text(piece->identity, role_of(piece)), rank);
	function->size += piece->size;
	cqs_push(function->pieces, piece);
}

static struct cqs_function *owner_of(const struct cqs_functions *functions,
				     const struct cqs_symbol *piece)
{
	for (size_t i = functions->nr; i--;) {
		struct cqs_function *function = &functions->at[i];

		if (compare_function_names(function->pieces.at[0], piece))
			break;
		/* The pieces of a global function are local. */
		if (function->unit == piece->unit ||
		    (!function->unit && piece->stem[cqs_name_function_len(piece->stem)]))
			return function;
	}
	return NULL;
}

struct cqs_functions cqs_functions_gather(struct cqs_object *object)
{
	CQS_DECLARE_VECTOR(struct cqs_extent, pieces) = {};
	struct cqs_functions functions = {};

	cqs_each(section, object->sections) {
		for (size_t i = 0; cqs_section_is_code(section) && i < section->extents.nr; i++)
			cqs_push(pieces, section->extents.at[i]);
	}
	cqs_sort(pieces, compare_pieces);
	cqs_each(extent, pieces) {
		struct cqs_symbol *piece = extent->symbol;
		struct cqs_function *owner = owner_of(&functions, piece);
		size_t len = cqs_name_function_len(piece->stem);

		if (!owner) {
			cqs_push(functions, { .name = cqs_must(strndup(piece->stem, len)),
					      .file = piece->file,
					      .unit = piece->unit });
			owner = &functions.at[functions.nr - 1];
		}
		add_piece(owner, piece);
	}
	free(pieces.at);
	return functions;
}

void cqs_functions_free(struct cqs_functions *functions)
{
	cqs_each(function, *functions) {
		free(function->name);
		free(function->pieces.at);
	}
	free(functions->at);
}
