/* SPDX-License-Identifier: GPL-2.0 */
/* Two builds of a function, side by side. */
#ifndef CQS_LISTING_H
#define CQS_LISTING_H

#include "objdiff/disassembly.h"
#include "objdiff/functions.h"
#include "util/json.h"

/*
 * An array of {"old", "new", "same"}. A side is null, {"symbol"} where a piece begins, or
 * {"offset", "text"}. Either function may be NULL.
 */
json_t *cqs_listing(struct cqs_disassembly *old_code, const struct cqs_function *old,
		    struct cqs_disassembly *new_code, const struct cqs_function *new);

#endif
