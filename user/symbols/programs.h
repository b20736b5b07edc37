/* SPDX-License-Identifier: GPL-2.0 */
/* Names and lines for the frames of programs, which have a path and an address. */
#ifndef CQS_SYMBOLS_PROGRAMS_H
#define CQS_SYMBOLS_PROGRAMS_H

#include "model/chain.h"

/* Names @frame from the symbols of its file, if that is still the file that ran. */
void cqs_program_name(struct cqs_pool *pool, struct cqs_frame *frame);

/* What @frame stands for, by its debug file; kept for good. */
const struct cqs_frames *cqs_program_describe(const struct cqs_frame *frame);

/* Visits each file for which that has found no lines. @obstacle may be NULL. */
void cqs_programs_without_lines(void (*visit)(const char *name, const char *obstacle,
					      void *context),
				void *context);

#endif
