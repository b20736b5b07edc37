/* SPDX-License-Identifier: GPL-2.0 */
/* What DWARF says about an address. */
#ifndef CQS_SCOPES_H
#define CQS_SCOPES_H

#include <elfutils/libdw.h>

#include "model/chain.h"

struct cqs_scopes;

struct cqs_scopes *cqs_scopes_new(Dwarf *dwarf);

struct cqs_scope_list {
	struct cqs_frame *at;
	size_t nr;
};

/*
 * The functions that @pc is in, innermost first. Each says whether it is inlined, and has its
 * function, file, line, column and instance where those are known. Empty if nothing is known.
 */
struct cqs_scope_list cqs_scopes_describe(struct cqs_scopes *scopes, Dwarf_Addr pc,
					  struct cqs_pool *pool);

/* Were they compiled from one source file? */
bool cqs_scopes_same_unit(struct cqs_scopes *scopes, Dwarf_Addr a, Dwarf_Addr b);

/* What the call that ends with the byte at @pc calls: "" if not known, NULL if it is no call. */
const char *cqs_scopes_callee(struct cqs_scopes *scopes, Dwarf_Addr pc);

#endif
