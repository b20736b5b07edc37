// SPDX-License-Identifier: GPL-2.0
#include "objdiff/btf_types.h"
#include "objdiff/digest.h"

/* Types that are nested deeper are taken to go round in a circle. */
#define MAX_DEPTH 256
#define MAX_TEXT_DEPTH 6

static bool is_composite(const struct cqs_btf_type *type)
{
	return type->kind == CQS_BTF_STRUCT || type->kind == CQS_BTF_UNION;
}

static const char *keyword_of(const struct cqs_btf_type *type)
{
	static const char *const keywords[CQS_BTF_NR_KINDS] = {
		[CQS_BTF_STRUCT] = "struct ",	  [CQS_BTF_UNION] = "union ",
		[CQS_BTF_ENUM] = "enum ",	  [CQS_BTF_ENUM64] = "enum ",
		[CQS_BTF_CONST] = "const ",	  [CQS_BTF_VOLATILE] = "volatile ",
		[CQS_BTF_RESTRICT] = "restrict ",
	};

	if (type->kind == CQS_BTF_FWD)
		return type->flags ? "union " : "struct ";
	return keywords[type->kind] ?: "";
}

/* In outline, a structure is only its name, which is all that a compiler need give of it. */
static u64 digest_of(const struct cqs_btf *btf, u32 id, bool in_full, int depth)
{
	struct cqs_btf_type *type = cqs_btf_type(btf, id);
	u64 digest =
		cqs_digest_text(cqs_digest_text(CQS_DIGEST_EMPTY, keyword_of(type)), type->name);
	bool inner_in_full = in_full && type->kind != CQS_BTF_PTR;

	cqs_btf_require(btf, depth < MAX_DEPTH);
	if (!id || type->kind == CQS_BTF_FWD || (!in_full && is_composite(type) && *type->name))
		return digest;
	if (type->digests[in_full])
		return type->digests[in_full];
	digest = cqs_digest_number(digest, type->kind);
	digest = cqs_digest_number(digest, (u64)type->size << 32 | type->flags);
	digest = cqs_digest_number(digest, type->tags);
	digest = cqs_digest_number(digest, digest_of(btf, type->target, inner_in_full, depth + 1));
	cqs_each(item, type->items) {
		if (type->kind != CQS_BTF_FUNC_PROTO)
			digest =
				cqs_digest_number(cqs_digest_text(digest, item->name), item->value);
		digest = cqs_digest_number(digest, digest_of(btf, item->type, in_full, depth + 1));
	}
	type->digests[in_full] = digest;
	return digest;
}

u64 cqs_btf_digest(const struct cqs_btf *btf, u32 id)
{
	return digest_of(btf, id, true, 0);
}

static void print_type(FILE *out, const struct cqs_btf *btf, u32 id, int depth)
{
	const struct cqs_btf_type *type = cqs_btf_type(btf, id);

	fputs(keyword_of(type), out);
	if (depth == MAX_TEXT_DEPTH || ftell(out) > 100) {
		fputs("...", out);
	} else if (type->kind == CQS_BTF_TYPE_TAG) {
		print_type(out, btf, type->target, depth + 1);
		fprintf(out, " __%s", type->name);
	} else if (*type->name) {
		fputs(type->name, out);
	} else if (type->kind != CQS_BTF_FUNC_PROTO && (is_composite(type) || type->items.nr)) {
		fputs("{...}", out);
	} else {
		print_type(out, btf, type->target, depth + 1);
		if (type->kind == CQS_BTF_PTR)
			fputs(" *", out);
		if (type->kind == CQS_BTF_ARRAY)
			fprintf(out, "[%u]", type->size);
		cqs_each(item, type->items) {
			fputs(item == type->items.at ? " (" : ", ", out);
			print_type(out, btf, item->type, depth + 1);
		}
		if (type->kind == CQS_BTF_FUNC_PROTO)
			fputs(type->items.nr ? ")" : " (void)", out);
	}
}

char *cqs_btf_text(const struct cqs_btf *btf, u32 id)
{
	char *text;
	size_t len;
	FILE *out = cqs_must(open_memstream(&text, &len));

	print_type(out, btf, id, 0);
	fclose(out);
	return cqs_must(text);
}

const struct cqs_btf_type *cqs_btf_resolve(const struct cqs_btf *btf, u32 id)
{
	for (int depth = 0;; depth++) {
		const struct cqs_btf_type *type = cqs_btf_type(btf, id);

		cqs_btf_require(btf, depth < MAX_DEPTH);
		if ((type->kind < CQS_BTF_TYPEDEF || type->kind > CQS_BTF_RESTRICT) &&
		    type->kind != CQS_BTF_TYPE_TAG)
			return type;
		id = type->target;
	}
}

static void add_type(struct cqs_traits *traits, const char *name, const struct cqs_btf *btf, u32 id)
{
	cqs_traits_add(traits, name, cqs_btf_digest(btf, id), cqs_btf_text(btf, id));
}

/* __uint(name, N) is a pointer to an array of N; __type(name, T) is a pointer to a T. */
static void add_map_setting(struct cqs_traits *traits, const struct cqs_btf *btf,
			    const struct cqs_btf_item *member)
{
	const struct cqs_btf_type *type = cqs_btf_resolve(btf, member->type), *inner;
	bool names_type = !strcmp(member->name, "key") || !strcmp(member->name, "value");

	/* __array(values, T) is an array of pointers to a T. */
	if (type->kind == CQS_BTF_ARRAY) {
		type = cqs_btf_resolve(btf, type->target);
		names_type = true;
	}
	inner = cqs_btf_resolve(btf, type->target);
	if (type->kind == CQS_BTF_PTR && inner->kind == CQS_BTF_ARRAY && !names_type)
		cqs_traits_add_text(traits, member->name, cqs_format("%u", inner->size));
	else if (type->kind == CQS_BTF_PTR)
		add_type(traits, member->name, btf, type->target);
	else if (type->items.nr == 1) /* __ulong(name, N) is an enum with one value. */
		cqs_traits_add_text(traits, member->name,
				    cqs_format("%llu", type->items.at->value));
	else
		add_type(traits, member->name, btf, member->type);
}

void cqs_btf_add_declaration(struct cqs_traits *traits, const struct cqs_btf *btf, const char *name)
{
	const struct cqs_btf_type *declared = cqs_btf_declaration(btf, name);

	if (!declared)
		return;
	if (strcmp(declared->section, ".maps") != 0) {
		add_type(traits, "type", btf, declared->target);
	} else {
		cqs_each(member, cqs_btf_resolve(btf, declared->target)->items)
			add_map_setting(traits, btf, member);
	}
	cqs_traits_add(traits, "tags", declared->tags, cqs_format("%s", ""));
}

void cqs_btf_add_definition(struct cqs_traits *traits, const struct cqs_btf *btf, u32 id)
{
	const struct cqs_btf_type *type = cqs_btf_type(btf, id);

	if (type->kind == CQS_BTF_TYPEDEF)
		add_type(traits, "type", btf, type->target);
	else
		cqs_traits_add(traits, "size", (u64)type->size << 32 | type->flags,
			       cqs_format("%u", type->size));
	cqs_traits_add(traits, "tags", type->tags, cqs_format("%s", ""));
	cqs_each(item, type->items) {
		char *name = *item->name ? cqs_format(".%s", item->name) :
					   cqs_format("member %td", item - type->items.at + 1);
		char *text = cqs_btf_text(btf, item->type);

		cqs_traits_add(traits, name,
			       cqs_digest_number(cqs_btf_digest(btf, item->type), item->value),
			       is_composite(type) ? cqs_format("%s at %llu", text,
							       (item->value & 0xffffff) / 8) :
						    cqs_format("%llu", item->value));
		free(text);
		free(name);
	}
}
