/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_FRAMES_H
#define CQS_FRAMES_H

#include "util/json.h"

/* One frame, for people. */
char *cqs_frame_text(const json_t *frame);

/* The "frames" of @holder, innermost first, one to a line. */
void cqs_frames_print(int indent, const json_t *holder);

#endif
