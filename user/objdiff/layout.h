/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out what lies where in an object's sections. */
#ifndef CQS_LAYOUT_H
#define CQS_LAYOUT_H

#include "objdiff/object.h"

/* Fills the sorted vectors of each section, given the symbols and relocations. */
void cqs_layout_build(struct cqs_object *object);

/* Each is NULL if there is none. Of aliases, always the same one is given. */
struct cqs_symbol *cqs_symbol_over(const struct cqs_section *section, u64 offset);
struct cqs_symbol *cqs_symbol_after(const struct cqs_section *section, u64 offset);
struct cqs_ref *cqs_ref_at(const struct cqs_section *section, u64 offset);

/* For the decoders: an instruction whose addresses are zeroed; a target without a relocation. */
struct cqs_insn *cqs_layout_add_insn(struct cqs_section *section, u64 at, u8 len, bool nop);
void cqs_layout_add_ref(struct cqs_section *section, u64 at, u64 target, bool branch);

#endif
