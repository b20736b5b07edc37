/* SPDX-License-Identifier: GPL-2.0 */
/* What the name of a section says about it. */
#ifndef CQS_SECTIONS_H
#define CQS_SECTIONS_H

#include "objdiff/object.h"

/* As much of the name as a linker or a loader acts on: ".text" for ".text.f". To be freed. */
char *cqs_section_role(const struct cqs_object *object, const struct cqs_section *section);

/* Whether it patches code, and so is compared as a part of the functions that it patches. */
bool cqs_section_patches_code(const struct cqs_section *section);

/* NULL if the section is compared, or holds nothing of its own. Else what to call it and its kin. */
const char *cqs_section_left_out(const struct cqs_object *object,
				 const struct cqs_section *section);

#endif
