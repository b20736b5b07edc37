/* SPDX-License-Identifier: GPL-2.0 */
/* Source lines and inlined frames for the chains of a recording. */
#ifndef CQS_SYMBOLS_H
#define CQS_SYMBOLS_H

#include "model/recording.h"

/*
 * Expands the frames within @object, which belongs to @recording. A frame needs its build id for
 * that; one that has its line already is left alone.
 */
void cqs_symbols_expand(struct cqs_recording *recording, const struct cqs_type *type, void *object);

/* From now on that does nothing. */
void cqs_symbols_disable(void);

/* If debug files were missing, says once how to get them. That happens at exit anyway. */
void cqs_symbols_advise(void);
void cqs_symbols_never_advise(void);

#endif
