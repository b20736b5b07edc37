/* SPDX-License-Identifier: GPL-2.0 */
/* Frames, for people. */
#ifndef CQS_FRAMES_H
#define CQS_FRAMES_H

#include "model/chain.h"

/* One frame, for people: "read+0x1f [module] file.c:12:10". The caller frees it. */
char *cqs_frame_text(const struct cqs_frame *frame);

/* The lines that show @stack: its frames, then any remark. Each is to be freed; NULL past the end. */
char *cqs_frames_line(const struct cqs_stack *stack, size_t at);

void cqs_frames_print(int indent, const struct cqs_stack *stack);

/* The function that was compiled, not the verb's wrapper that was inlined into it. */
const char *cqs_frames_poster(const struct cqs_stack *stack);

/* "12:10", or "18:30#2" for the second of the calls that a macro makes there. "" if not known. */
struct cqs_position {
	char text[64];
} cqs_frame_position(const struct cqs_frame *frame);

#endif
