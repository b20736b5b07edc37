/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines and inlined frames for the chains of a model. */
#ifndef CQS_SYMBOLS_H
#define CQS_SYMBOLS_H

#include "util/json.h"

/* Visits each object in @model that has "frames". */
void cqs_symbols_each_chain(json_t *model, void (*visit)(json_t *holder, void *context),
			    void *context);

/*
 * Expands each array called "frames" in @model, whose kernel was @release. A frame needs its
 * "build_id" for that; one that has its line already is left alone. Afterwards chains share their
 * frames, which must not be changed.
 */
void cqs_symbols_expand(json_t *model, const char *release);

/* One line on the modules so far that had no debug file, or NULL. The caller frees it. */
char *cqs_symbols_advice(const char *release);

#endif
