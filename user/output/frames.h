/* SPDX-License-Identifier: GPL-2.0 */
/* A frame's file, line and column say where its function was: at the call of the frame before. */
#ifndef CQS_FRAMES_H
#define CQS_FRAMES_H

#include "util/json.h"

/* One frame, for people: "read+0x1f [module] file.c:12:10". The caller frees it. */
char *cqs_frame_text(const json_t *frame);

/* A new array of the lines that show the "frames" of @holder, innermost first. */
json_t *cqs_frames_lines(const json_t *holder);

void cqs_frames_print(int indent, const json_t *holder);

/* The function that was compiled, not the verb's wrapper that was inlined into it. */
const char *cqs_frames_poster(const json_t *request);

/* "12:10", or "18:30#2" for the second of the calls that a macro makes there. "" if not known. */
struct cqs_position {
	char text[64];
} cqs_frame_position(const json_t *frame);

#endif
