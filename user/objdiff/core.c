// SPDX-License-Identifier: GPL-2.0
#include "objdiff/btf_types.h"
#include "objdiff/core.h"
#include "objdiff/digest.h"

#define CORE_FIELD 24 /* in the header of .BTF.ext */
#define RECORD_WORDS 4

enum subject {
	TYPE,
	FIELD,
	ENUMERATOR,
};

/* By enum bpf_core_relo_kind. */
static const struct kind {
	const char *name;
	enum subject subject;
} kinds[] = {
	{ "offset of", FIELD },	 { "size of", FIELD },		 { "existence of", FIELD },
	{ "sign of", FIELD },	 { "left shift of", FIELD },	 { "right shift of", FIELD },
	{ "local id of", TYPE }, { "kernel's id of", TYPE },	 { "existence of", TYPE },
	{ "size of", TYPE },	 { "existence of", ENUMERATOR }, { "value of", ENUMERATOR },
	{ "match of", TYPE },
};

static u32 take_index(const char **access)
{
	char *end;
	u32 index = strtoul(*access, &end, 10);

	*access = end + !!*end;
	return index;
}

/* "0:2:1" counts members, which a loader then seeks by name. Returns the type that it leads to. */
static u32 print_path(FILE *out, const struct cqs_btf *btf, u32 id, const char *access,
		      enum subject subject)
{
	u32 index = subject == FIELD ? take_index(&access) : 0;

	if (index)
		fprintf(out, "[%u]", index);
	while (*access) {
		const struct cqs_btf_type *type = cqs_btf_resolve(btf, id);

		index = take_index(&access);
		if (type->kind == CQS_BTF_ARRAY) {
			fprintf(out, "[%u]", index);
			id = type->target;
			continue;
		}
		cqs_btf_require(btf, index < type->items.nr);
		if (*type->items.at[index].name)
			fprintf(out, ".%s", type->items.at[index].name);
		id = type->items.at[index].type;
	}
	return id;
}

static struct cqs_core_relocation take_relocation(struct cqs_btf_words *words)
{
	const struct cqs_btf *btf = words->btf;
	struct cqs_core_relocation relocation = { cqs_btf_take(words) };
	u32 id = cqs_btf_take(words);
	const char *access = cqs_btf_take_string(words);
	u32 kind = cqs_btf_take(words);
	char *root = cqs_btf_text(btf, id);
	size_t len;
	FILE *out = cqs_must(open_memstream(&relocation.text, &len));

	if (kind >= ARRAY_SIZE(kinds))
		fprintf(out, "kind %u, path %s of %s", kind, access, root);
	else
		fprintf(out, "%s %s", kinds[kind].name, root);
	if (kind < ARRAY_SIZE(kinds) && kinds[kind].subject != TYPE)
		id = print_path(out, btf, id, access, kinds[kind].subject);
	fclose(out);
	free(root);
	relocation.digest = cqs_digest_text(cqs_btf_digest(btf, id), cqs_must(relocation.text));
	return relocation;
}

/* Several sections can have one name, but a loader takes the first too. */
static struct cqs_section *section_named(struct cqs_object *object, const char *name)
{
	cqs_each(section, object->sections) {
		if (!strcmp(section->name, name))
			return section;
	}
	return NULL;
}

static void attach(struct cqs_section *section, struct cqs_btf_words *words)
{
	struct cqs_core_relocation relocation = take_relocation(words);
	size_t place = cqs_rank(section->insns, relocation.at);

	cqs_btf_require(words->btf, place < section->insns.nr);
	section->insns.at[place].shape =
		cqs_digest_number(section->insns.at[place].shape, relocation.digest);
	cqs_push(section->core, relocation);
}

static int compare_relocations(const void *a, const void *b)
{
	return cqs_order(((const struct cqs_core_relocation *)a)->at,
			 ((const struct cqs_core_relocation *)b)->at);
}

void cqs_core_attach(struct cqs_object *object, const struct cqs_btf *btf)
{
	struct cqs_btf_words words = { btf };
	u32 record_size;

	if (btf->types.nr)
		words = cqs_btf_part(btf, ".BTF.ext", CORE_FIELD);
	if (words.at == words.end)
		return;
	record_size = cqs_btf_take(&words);
	while (words.at < words.end) {
		struct cqs_section *section = section_named(object, cqs_btf_take_string(&words));

		cqs_btf_require(btf, section);
		for (u32 nr = cqs_btf_take(&words); nr; nr--) {
			attach(section, &words);
			for (u32 i = RECORD_WORDS; i < record_size / 4; i++)
				cqs_btf_take(&words);
		}
		cqs_sort(section->core, compare_relocations);
	}
}
