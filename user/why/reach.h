/* SPDX-License-Identifier: GPL-2.0 */
/* Which clues a cause explains: by where they are, when they are, and of what kind. */
#ifndef CQS_REACH_H
#define CQS_REACH_H

#include "why/clue.h"

/* A clue can be explained only by one of the same rank or a lower. */
unsigned int cqs_clue_rank(const struct cqs_clue *clue);

/* From now on, what @cause explains leads to @group. */
void cqs_reach_add(const struct cqs_clue *cause, void *group);

/* The group of a cause that explains @clue, or NULL. */
void *cqs_reach_find(const struct cqs_clue *clue);

#endif
