/* SPDX-License-Identifier: GPL-2.0 */
/* The full screen, which is given back however the command exits. */
#ifndef CQS_TERMINAL_H
#define CQS_TERMINAL_H

#include <curses.h>

#include "util/base.h"

/* Dies unless there is a terminal that can be addressed. */
void cqs_terminal_check(void);

/* From now on messages are held back, until the screen has been given back. */
void cqs_terminal_open(void);

/* The messages so far. */
const char *cqs_terminal_messages(void);

/* Returns a key, KEY_RESIZE, or ERR if none waits. */
int cqs_terminal_key(void);

/* Fills @width columns from @y, @x with @text, cut or padded to fit. Any bytes stay text. */
void cqs_terminal_put(int y, int x, int width, attr_t style, const char *text);

#define CQS_STYLE_ALARM (COLOR_PAIR(1) | A_BOLD)
#define CQS_STYLE_HEADING (COLOR_PAIR(2) | A_REVERSE)

#endif
