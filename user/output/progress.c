// SPDX-License-Identifier: GPL-2.0
#include <linux/major.h>
#include <linux/vt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "output/progress.h"

#define ERASE_LINE "\r\033[K"
#define USUAL_WIDTH 80
#define SLOW_NS (10 * NSEC_PER_SEC)

/* TIOCGDEV sees through /dev/console and /dev/tty. */
enum cqs_progress_style cqs_progress_style(int fd)
{
	unsigned int device;

	if (ioctl(fd, TIOCGDEV, &device))
		return CQS_PROGRESS_NONE;
	if (!strcmp(getenv("TERM") ?: "", "dumb"))
		return CQS_PROGRESS_LINES;
	if (major(device) == UNIX98_PTY_SLAVE_MAJOR ||
	    (major(device) == TTY_MAJOR && minor(device) <= MAX_NR_CONSOLES))
		return CQS_PROGRESS_REWRITE;
	return CQS_PROGRESS_LINES;
}

struct cqs_progress cqs_progress_begin(FILE *out, enum cqs_progress_style style, u64 now_ns)
{
	return (struct cqs_progress){ out, style, now_ns,
				      now_ns + (style == CQS_PROGRESS_LINES ? SLOW_NS : 0) };
}

/* A line that wraps cannot be rewritten. */
static void rewrite(struct cqs_progress *progress, const char *text)
{
	struct winsize size = {};

	ioctl(fileno(progress->out), TIOCGWINSZ, &size);
	fprintf(progress->out, ERASE_LINE "%.*s", (size.ws_col ?: USUAL_WIDTH) - 1, text);
	progress->is_shown = true;
}

void cqs_progress_show(struct cqs_progress *progress, u64 now_ns, const char *text)
{
	u64 elapsed_ns = now_ns - progress->begin_ns;

	if (progress->style == CQS_PROGRESS_NONE || now_ns < progress->next_ns)
		return;
	if (progress->style == CQS_PROGRESS_LINES) {
		fprintf(progress->out, "%s\n", text);
		progress->next_ns = now_ns + elapsed_ns;
	} else {
		rewrite(progress, text);
		progress->next_ns = now_ns + MIN(MAX(elapsed_ns / 60, NSEC_PER_SEC), SLOW_NS);
	}
}

void cqs_progress_clear(struct cqs_progress *progress)
{
	if (progress->is_shown)
		fputs(ERASE_LINE, progress->out);
	progress->is_shown = false;
}
