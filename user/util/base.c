// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "util/base.h"

int cqs_failure_status = CQS_EXIT_FAILED;

void *cqs_must(void *memory)
{
	if (memory)
		return memory;
	fputs("cqscope: out of memory\n", stderr);
	exit(cqs_failure_status);
}

static __printf(1, 0) char *format_list(const char *format, va_list args)
{
	char *text;

	return cqs_must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *cqs_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = format_list(format, args);
	va_end(args);
	return text;
}

char *cqs_printable(const char *text)
{
	size_t left = strlen(text);
	char *copy = cqs_must(calloc(left + 1, sizeof("\\xNN"))), *end = copy;

	while (left) {
		wchar_t character;
		size_t len = mbrtowc(&character, text, left, &(mbstate_t){});

		if (len <= left && iswprint(character)) {
			end = mempcpy(end, text, len);
		} else {
			end += sprintf(end, "\\x%02x", (u8)*text);
			len = 1;
		}
		text += len;
		left -= len;
	}
	return copy;
}

static __printf(1, 0) void say(const char *format, va_list args)
{
	char *message = format_list(format, args), *rest = message;

	fflush(stdout);
	for (const char *prefix = "cqscope:"; rest; prefix = "") {
		char *line = cqs_printable(strsep(&rest, "\n"));

		fprintf(stderr, "%-8s %s\n", prefix, line);
		free(line);
	}
	free(message);
}

void cqs_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
}

void cqs_die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
	exit(cqs_failure_status);
}

void cqs_die_usage(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
	exit(CQS_EXIT_USAGE);
}

void cqs_flush(void)
{
	if (fflush(stdout) || ferror(stdout))
		cqs_die("the output could not be written: %m");
}
