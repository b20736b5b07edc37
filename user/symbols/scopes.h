/* SPDX-License-Identifier: GPL-2.0 */
/* What DWARF says about an address. */
#ifndef CQS_SCOPES_H
#define CQS_SCOPES_H

#include <elfutils/libdw.h>

#include "util/json.h"

struct cqs_scopes;

struct cqs_scopes *cqs_scopes_new(Dwarf *dwarf);

/*
 * The functions that @pc is in, innermost first: {"inlined"}, with "function", "file", "line",
 * "column" and "instance" where known. NULL if nothing is known.
 */
json_t *cqs_scopes_describe(struct cqs_scopes *scopes, Dwarf_Addr pc);

/* Were they compiled from one source file? */
bool cqs_scopes_same_unit(struct cqs_scopes *scopes, Dwarf_Addr a, Dwarf_Addr b);

/* What the call that ends with the byte at @pc calls: "" if not known, NULL if it is no call. */
const char *cqs_scopes_callee(struct cqs_scopes *scopes, Dwarf_Addr pc);

#endif
