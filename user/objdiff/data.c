// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "objdiff/btf_types.h"
#include "objdiff/data.h"
#include "objdiff/digest.h"
#include "objdiff/layout.h"
#include "objdiff/nameless.h"
#include "objdiff/names.h"
#include "objdiff/sections.h"
#include "objdiff/target.h"

#define MAX_QUOTED 60

struct gatherer {
	const struct cqs_object *object;
	const struct cqs_btf *btf; /* NULL if types are left out */
	u64 *users; /* by the symbol's number */
	struct cqs_data data;
};

static struct cqs_datum *add_datum(struct gatherer *gatherer, char *name, const char *kind,
				   u64 size)
{
	cqs_push(gatherer->data, { name, kind, "", size, .serial = gatherer->data.nr });
	return &gatherer->data.at[gatherer->data.nr - 1];
}

static void find_users(struct gatherer *gatherer, const struct cqs_functions *functions)
{
	const struct cqs_symbol *symbols = gatherer->object->symbols.at;
	u64 *last_user = cqs_must(calloc(gatherer->object->symbols.nr + 1, sizeof(u64)));

	cqs_each(function, *functions) {
		u64 user = function->pieces.at[0]->identity;

		cqs_each(each, function->pieces) {
			const struct cqs_symbol *piece = *each;

			cqs_each_between(ref, piece->section->refs, piece->start,
					 piece->start + piece->size) {
				const struct cqs_symbol *used = cqs_target_of(ref).symbol;

				if (used && last_user[used - symbols] != user) {
					last_user[used - symbols] = user;
					gatherer->users[used - symbols] += user;
				}
			}
		}
	}
	free(last_user);
}

/* A string or a number as such, and else nothing. @len leaves out the last zeroes. */
static char *contents_text(const struct cqs_symbol *symbol, const u8 *bytes, size_t len)
{
	size_t printable = 0;
	u64 number = 0;

	while (printable < len && (isprint(bytes[printable]) || isspace(bytes[printable])))
		printable++;
	if (printable == len && len > 2 && len < symbol->size)
		return cqs_format("\"%.*s\"%s", (int)MIN(len, MAX_QUOTED), bytes,
				  len > MAX_QUOTED ? "..." : "");
	if (symbol->size > sizeof(number))
		return cqs_format("%s", "");
	for (size_t i = 0; i < len; i++)
		number |= (u64)bytes[i]
			  << 8 * (symbol->section->big_endian ? symbol->size - 1 - i : i);
	return cqs_format(number >> 24 ? "%#llx" : "%llu", number);
}

static void add_contents(struct cqs_traits *traits, const struct cqs_symbol *symbol)
{
	const struct cqs_section *section = symbol->section;
	const u8 *bytes = section && section->bytes ? section->bytes + symbol->start : NULL;
	size_t len = bytes ? symbol->size : 0;

	while (len && !bytes[len - 1])
		len--;
	cqs_traits_add(traits, "contents", cqs_digest(CQS_DIGEST_EMPTY, bytes, len),
		       contents_text(symbol, bytes, len));
	if (!section)
		return;
	cqs_each_between(ref, section->refs, symbol->start, symbol->start + symbol->size) {
		struct cqs_ref pointer = cqs_ref_in_table(section, ref, symbol->start);
		struct cqs_target target = cqs_target_of(&pointer);
		char *name = cqs_format("pointer at %llu", ref->at - symbol->start);

		cqs_traits_add(traits, name,
			       cqs_digest_number(cqs_target_digest(&target, NULL), ref->kind),
			       cqs_target_label(&target, NULL));
		free(name);
	}
}

static const char *kind_of(const struct cqs_symbol *symbol)
{
	const char *section = symbol->section ? symbol->section->name : "";

	if (!strcmp(section, ".maps") || !strcmp(section, "maps"))
		return "map";
	if (symbol->is_common || cqs_target_is_variable(&(struct cqs_target){ symbol->section }))
		return "variable";
	return symbol->section || symbol->is_absolute ? "constant" : "extern";
}

bool cqs_symbol_is_source_checksum(const struct cqs_symbol *symbol)
{
	return !strcmp(symbol->stem, "__UNIQUE_ID_srcversion");
}

/* A symbol that is defined elsewhere counts with its users, unless more than its name is said. */
static bool is_datum(const struct gatherer *gatherer, const struct cqs_symbol *symbol)
{
	const struct cqs_section *section = symbol->section;

	if (cqs_name_is_filler(symbol->name) || cqs_symbol_is_source_checksum(symbol) ||
	    symbol->type == STT_FILE)
		return false;
	if (section)
		return symbol->size && !cqs_section_is_code(section) &&
		       !cqs_section_left_out(gatherer->object, section);
	return symbol->is_common || (symbol->is_absolute && !symbol->unit) || symbol->is_weak ||
	       (gatherer->btf && cqs_btf_declaration(gatherer->btf, symbol->name));
}

static void add_symbol(struct gatherer *gatherer, const struct cqs_symbol *symbol)
{
	struct cqs_datum *datum =
		add_datum(gatherer, cqs_must(strdup(symbol->stem)), kind_of(symbol), symbol->size);
	const struct cqs_btf_type *declared =
		gatherer->btf ? cqs_btf_declaration(gatherer->btf, symbol->name) : NULL;

	datum->file = symbol->file;
	datum->users = gatherer->users[symbol - gatherer->object->symbols.at];
	cqs_traits_add_symbol(&datum->traits, gatherer->object, symbol);
	if (symbol->section || symbol->is_common)
		add_contents(&datum->traits, symbol);
	else if (symbol->is_absolute)
		cqs_traits_add_text(&datum->traits, "value", cqs_format("%#llx", symbol->start));
	else if (declared)
		cqs_traits_add_text(&datum->traits, "section", cqs_format("%s", declared->section));
	if (declared)
		cqs_btf_add_declaration(&datum->traits, gatherer->btf, symbol->name);
}

static void add_types(struct gatherer *gatherer)
{
	const struct cqs_btf *btf = gatherer->btf;

	for (u32 id = 0; id < btf->types.nr; id++) {
		enum cqs_btf_kind kind = btf->types.at[id].kind;

		if (*btf->types.at[id].name &&
		    (kind == CQS_BTF_STRUCT || kind == CQS_BTF_UNION || kind == CQS_BTF_ENUM ||
		     kind == CQS_BTF_ENUM64 || kind == CQS_BTF_TYPEDEF))
			cqs_btf_add_definition(
				&add_datum(gatherer, cqs_btf_text(btf, id), "type", 0)->traits, btf,
				id);
	}
}

static void add_nameless(struct gatherer *gatherer)
{
	struct cqs_remainders remainders = cqs_remainders_find(gatherer->object);

	cqs_each(remainder, remainders)
		cqs_traits_add(
			&add_datum(gatherer, remainder->role, "section", remainder->size)->traits,
			remainder->is_code ? "code that has no symbol" : "data that has no symbol",
			remainder->digest, cqs_format("%s", ""));
	free(remainders.at);
}

static int compare_data(const void *left, const void *right)
{
	const struct cqs_datum *a = left, *b = right;

	return strcmp(a->name, b->name) ?: cqs_order(a->serial, b->serial);
}

struct cqs_data cqs_data_gather(const struct cqs_object *object,
				const struct cqs_functions *functions, const struct cqs_btf *btf,
				bool with_types)
{
	struct gatherer gatherer = { object, with_types ? btf : NULL,
				     cqs_must(calloc(object->symbols.nr + 1, sizeof(u64))) };

	find_users(&gatherer, functions);
	cqs_each(symbol, object->symbols) {
		if (is_datum(&gatherer, symbol))
			add_symbol(&gatherer, symbol);
	}
	if (with_types)
		add_types(&gatherer);
	else if (btf->types.nr)
		add_datum(&gatherer, cqs_format(".BTF"), "section", 0);
	add_nameless(&gatherer);
	cqs_each(datum, gatherer.data)
		datum->digest = cqs_digest_number(cqs_traits_digest(&datum->traits), datum->size);
	cqs_sort(gatherer.data, compare_data);
	free(gatherer.users);
	return gatherer.data;
}

void cqs_data_free(struct cqs_data *data)
{
	cqs_each(datum, *data) {
		free(datum->name);
		cqs_traits_free(&datum->traits);
	}
	free(data->at);
}
