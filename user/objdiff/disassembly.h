/* SPDX-License-Identifier: GPL-2.0 */
/* The text of an object's instructions, from an objdump. */
#ifndef CQS_DISASSEMBLY_H
#define CQS_DISASSEMBLY_H

#include "objdiff/object.h"

struct cqs_disassembly {
	const struct cqs_object *object;
	const char *program; /* NULL: the first that is installed */
	char ***texts; /* by section and instruction; made at first use */
};

/* With the names of what it refers to in place of addresses; to be freed. */
char *cqs_disassembly_text(struct cqs_disassembly *disassembly, const struct cqs_symbol *piece,
			   const struct cqs_insn *insn);
void cqs_disassembly_free(struct cqs_disassembly *disassembly);

#endif
