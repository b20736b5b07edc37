/* SPDX-License-Identifier: GPL-2.0 */
/* A line of progress that is not too much for a slow terminal, or for one that is logged. */
#ifndef CQS_PROGRESS_H
#define CQS_PROGRESS_H

#include <stdio.h>

#include "util/base.h"

enum cqs_progress_style {
	CQS_PROGRESS_NONE, /* a file or a pipe */
	CQS_PROGRESS_LINES, /* a serial line: a new one after 10 s, 20 s, 40 s and so on */
	CQS_PROGRESS_REWRITE, /* one line, each second at first, and later each 10 s */
};

struct cqs_progress {
	FILE *out;
	enum cqs_progress_style style;
	u64 begin_ns, next_ns;
	bool is_shown;
};

enum cqs_progress_style cqs_progress_style(int fd);
struct cqs_progress cqs_progress_begin(FILE *out, enum cqs_progress_style style, u64 now_ns);

/* Shows @text if it is time to. */
void cqs_progress_show(struct cqs_progress *progress, u64 now_ns, const char *text);

/* Before anything else is printed. */
void cqs_progress_clear(struct cqs_progress *progress);

#endif
