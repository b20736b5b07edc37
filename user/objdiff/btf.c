// SPDX-License-Identifier: GPL-2.0
#include "objdiff/arch.h"
#include "objdiff/btf.h"
#include "objdiff/digest.h"

#define MAGIC 0xeb9f
#define TYPES_FIELD 8
#define STRINGS_FIELD 16

void cqs_btf_require(const struct cqs_btf *btf, bool sound)
{
	if (!sound)
		cqs_die("%s is a damaged ELF file: its BTF cannot be read\nbuild or copy it again",
			btf->object->name);
}

u32 cqs_btf_take(struct cqs_btf_words *words)
{
	u32 word = 0;

	cqs_btf_require(words->btf, words->at && words->end - words->at >= 4);
	for (int i = 0; i < 4; i++)
		word |= (u32)*words->at++ << 8 * (words->big_endian ? 3 - i : i);
	return word;
}

const char *cqs_btf_take_string(struct cqs_btf_words *words)
{
	u32 offset = cqs_btf_take(words);

	cqs_btf_require(words->btf, offset < words->btf->strings_len);
	return words->btf->strings + offset;
}

static struct cqs_btf_words whole_section(const struct cqs_btf *btf, const char *name)
{
	const struct cqs_object *object = btf->object;

	cqs_each(section, object->sections) {
		const Elf_Data *data;

		if (strcmp(section->name, name) != 0 || !section->size)
			continue;
		data = elf_rawdata(elf_getscn(object->elf, section - object->sections.at), NULL);
		cqs_btf_require(btf, data && data->d_buf);
		return (struct cqs_btf_words){ btf, data->d_buf,
					       (const u8 *)data->d_buf + data->d_size,
					       section->big_endian };
	}
	return (struct cqs_btf_words){ btf };
}

struct cqs_btf_words cqs_btf_part(const struct cqs_btf *btf, const char *section, u32 field)
{
	struct cqs_btf_words words = whole_section(btf, section);
	const u8 *start = words.at;
	u64 header_len, offset, len;

	if (!start)
		return words;
	cqs_btf_require(btf, (u16)(cqs_btf_take(&words) >> (words.big_endian ? 16 : 0)) == MAGIC);
	header_len = cqs_btf_take(&words);
	cqs_btf_require(btf, header_len <= (u64)(words.end - start));
	if (header_len < field + 8)
		return (struct cqs_btf_words){ btf };
	words.at = start + field;
	offset = header_len + cqs_btf_take(&words);
	len = cqs_btf_take(&words);
	cqs_btf_require(btf, offset + len <= (u64)(words.end - start));
	words.at = start + offset;
	words.end = words.at + len;
	return words;
}

static struct cqs_btf_item take_item(struct cqs_btf_words *words, enum cqs_btf_kind kind)
{
	struct cqs_btf_item item = { kind == CQS_BTF_DATASEC ? "" : cqs_btf_take_string(words) };

	if (kind != CQS_BTF_ENUM && kind != CQS_BTF_ENUM64)
		item.type = cqs_btf_take(words);
	if (kind != CQS_BTF_FUNC_PROTO)
		item.value = cqs_btf_take(words);
	if (kind == CQS_BTF_ENUM64 || kind == CQS_BTF_DATASEC)
		item.value |= (u64)cqs_btf_take(words) << 32;
	return item;
}

static struct cqs_btf_type take_type(struct cqs_btf_words *words)
{
	struct cqs_btf_type type = { .name = cqs_btf_take_string(words), .section = "" };
	u32 info = cqs_btf_take(words), size_or_type = cqs_btf_take(words), nr = info & 0xffff;

	type.kind = info >> 24 & 0x1f;
	type.flags = info & 1U << 31;
	switch (type.kind) {
	case CQS_BTF_INT:
		type.flags |= cqs_btf_take(words);
		fallthrough;
	case CQS_BTF_FLOAT:
		type.size = size_or_type;
		return type;
	case CQS_BTF_ARRAY:
		type.target = cqs_btf_take(words);
		cqs_btf_take(words);
		type.size = cqs_btf_take(words);
		return type;
	case CQS_BTF_VAR:
	case CQS_BTF_DECL_TAG:
		type.flags ^= cqs_btf_take(words);
		fallthrough;
	case CQS_BTF_PTR:
	case CQS_BTF_FWD ... CQS_BTF_FUNC:
	case CQS_BTF_TYPE_TAG:
		type.flags ^= nr;
		type.target = size_or_type;
		return type;
	case CQS_BTF_FUNC_PROTO:
		type.target = size_or_type;
		break;
	case CQS_BTF_STRUCT ... CQS_BTF_ENUM:
	case CQS_BTF_DATASEC:
	case CQS_BTF_ENUM64:
		type.size = size_or_type;
		break;
	default:
		cqs_die("%s has BTF of a kind (%u) that cannot be compared\n"
			"it is damaged, or from a newer compiler than this cqscope knows",
			words->btf->object->name, type.kind);
	}
	while (nr--)
		cqs_push(type.items, take_item(words, type.kind));
	return type;
}

struct cqs_btf_type *cqs_btf_type(const struct cqs_btf *btf, u32 id)
{
	cqs_btf_require(btf, id < btf->types.nr);
	return &btf->types.at[id];
}

/* Tags and sections point at what they are about, which is the wrong way round for a comparison. */
static void link_type(struct cqs_btf *btf, const struct cqs_btf_type *type)
{
	if (type->kind == CQS_BTF_VAR || type->kind == CQS_BTF_FUNC)
		json_object_set_new_nocheck(btf->declarations, type->name,
					    json_integer(type - btf->types.at));
	if (type->kind == CQS_BTF_DECL_TAG)
		cqs_btf_type(btf, type->target)->tags += cqs_digest_number(
			cqs_digest_text(CQS_DIGEST_EMPTY, type->name), type->flags);
	cqs_each_while(item, type->items, 0, type->kind == CQS_BTF_DATASEC)
		cqs_btf_type(btf, item->type)
			->section = type->name;
}

struct cqs_btf cqs_btf_read(const struct cqs_object *object)
{
	struct cqs_btf btf = { object };
	struct cqs_btf_words words;

	if (object->arch != &cqs_bpf || !whole_section(&btf, ".BTF").at)
		return btf;
	words = cqs_btf_part(&btf, ".BTF", STRINGS_FIELD);
	cqs_btf_require(&btf, words.end > words.at && !words.end[-1]);
	btf.strings = (const char *)words.at;
	btf.strings_len = words.end - words.at;
	btf.declarations = json_object();
	cqs_push(btf.types, { .name = "void", .section = "" });
	for (words = cqs_btf_part(&btf, ".BTF", TYPES_FIELD); words.at < words.end;)
		cqs_push(btf.types, take_type(&words));
	cqs_each(type, btf.types)
		link_type(&btf, type);
	return btf;
}

const struct cqs_btf_type *cqs_btf_declaration(const struct cqs_btf *btf, const char *name)
{
	u64 id = cqs_number(btf->declarations, name);

	return id ? &btf->types.at[id] : NULL;
}

void cqs_btf_free(struct cqs_btf *btf)
{
	cqs_each(type, btf->types)
		free(type->items.at);
	free(btf->types.at);
	json_decref(btf->declarations);
}
