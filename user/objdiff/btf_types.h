/* SPDX-License-Identifier: GPL-2.0 */
/* What a type in BTF means, in terms that hold in any build: never by its id. */
#ifndef CQS_BTF_TYPES_H
#define CQS_BTF_TYPES_H

#include "objdiff/btf.h"
#include "objdiff/traits.h"

/* A structure behind a pointer counts only by its name. */
u64 cqs_btf_digest(const struct cqs_btf *btf, u32 id);

/* Much as C has it; to be freed. */
char *cqs_btf_text(const struct cqs_btf *btf, u32 id);

/* What lies under any typedefs and qualifiers. */
const struct cqs_btf_type *cqs_btf_resolve(const struct cqs_btf *btf, u32 id);

/* The type of the variable or function @name; of a map, each setting. Nothing if BTF lacks it. */
void cqs_btf_add_declaration(struct cqs_traits *traits, const struct cqs_btf *btf,
			     const char *name);

/* The size and members of a structure, and so on. */
void cqs_btf_add_definition(struct cqs_traits *traits, const struct cqs_btf *btf, u32 id);

#endif
