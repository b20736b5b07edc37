/* SPDX-License-Identifier: GPL-2.0 */
/* The types in a BPF object. The format is in the kernel's Documentation/bpf/btf.rst. */
#ifndef CQS_BTF_H
#define CQS_BTF_H

#include "objdiff/object.h"
#include "util/json.h"

/* The numbers of <linux/btf.h>, which lacks the last ones on older systems. */
enum cqs_btf_kind {
	CQS_BTF_VOID,
	CQS_BTF_INT,
	CQS_BTF_PTR,
	CQS_BTF_ARRAY,
	CQS_BTF_STRUCT,
	CQS_BTF_UNION,
	CQS_BTF_ENUM,
	CQS_BTF_FWD,
	CQS_BTF_TYPEDEF,
	CQS_BTF_VOLATILE,
	CQS_BTF_CONST,
	CQS_BTF_RESTRICT,
	CQS_BTF_FUNC,
	CQS_BTF_FUNC_PROTO,
	CQS_BTF_VAR,
	CQS_BTF_DATASEC,
	CQS_BTF_FLOAT,
	CQS_BTF_DECL_TAG,
	CQS_BTF_TYPE_TAG,
	CQS_BTF_ENUM64,
	CQS_BTF_NR_KINDS,
};

/* A member, an enumerator, a parameter, or a variable of a section. */
struct cqs_btf_item {
	const char *name;
	u32 type;
	u64 value; /* a member's offset, or an enumerator's value */
};

struct cqs_btf_type {
	enum cqs_btf_kind kind;
	const char *name;
	u32 target; /* what it points to, holds, returns or renames */
	u32 size; /* an array's number of elements */
	u32 flags; /* an integer's encoding, a linkage, the argument that a tag is on, ... */
	CQS_DECLARE_VECTOR(struct cqs_btf_item, items);
	u64 tags; /* a digest of the tags on it */
	const char *section; /* of a variable or an external function; else "" */
	u64 digests[2]; /* so far: in outline, and in full */
};

struct cqs_btf {
	const struct cqs_object *object;
	const char *strings;
	u32 strings_len;
	CQS_DECLARE_VECTOR(struct cqs_btf_type, types); /* by id; empty if the object has no BTF */
	json_t *declarations; /* the id of each variable and function, by its name */
};

/* The 32-bit words of a part of .BTF or .BTF.ext. */
struct cqs_btf_words {
	const struct cqs_btf *btf;
	const u8 *at, *end;
	bool big_endian;
};

/* These all die if what they read is damaged. */
struct cqs_btf cqs_btf_read(const struct cqs_object *object);
void cqs_btf_require(const struct cqs_btf *btf, bool sound);

/* The part whose offset and length are at @field of the section's header. Empty if it has none. */
struct cqs_btf_words cqs_btf_part(const struct cqs_btf *btf, const char *section, u32 field);
u32 cqs_btf_take(struct cqs_btf_words *words);
const char *cqs_btf_take_string(struct cqs_btf_words *words);
struct cqs_btf_type *cqs_btf_type(const struct cqs_btf *btf, u32 id);

/* That of the variable or function @name; NULL if there is none. */
const struct cqs_btf_type *cqs_btf_declaration(const struct cqs_btf *btf, const char *name);

void cqs_btf_free(struct cqs_btf *btf);

#endif
