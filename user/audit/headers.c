// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "audit/headers.h"
#include "util/prefix.h"

/* Returns what follows the closing quote. */
static const char *unquote(const char *text, char *path)
{
	for (; *text && *text != '"'; path++) {
		if (*text == '\\' && strspn(text + 1, "01234567") >= 3) {
			*path = (char)((text[1] & 3) << 6 | (text[2] & 7) << 3 | (text[3] & 7));
			text += 4;
		} else {
			text += *text == '\\' && text[1];
			*path = *text++;
		}
	}
	*path = '\0';
	return text + !!*text;
}

/* In '# 1 "ring.h" 1 3', the flag 1 says that the file begins, and 3 that it is the system's. */
static void read_line_marker(struct cqs_headers *headers, const char *line, const char *directory)
{
	char *name = cqs_must(strdup(line)), *path;
	const char *flags = unquote(line + strlen("# 1 \""), name);
	struct cqs_argv *list = strchr(flags, '3') ? &headers->system : &headers->others;

	path = cqs_path_from(directory, name);
	if (cqs_starts_with(flags, " 1") && !cqs_argv_has(list, path) && !access(path, R_OK))
		cqs_argv_add(list, path);
	free(path);
	free(name);
}

struct cqs_headers cqs_headers_entered(const char *output, const char *directory)
{
	struct cqs_headers headers = {};

	for (const char *at = output; (at = strstr(at, "\n# 1 \""));) {
		char *line = cqs_must(strndup(at + 1, strcspn(at + 1, "\n")));

		read_line_marker(&headers, line, directory);
		at += strlen(line);
		free(line);
	}
	return headers;
}

void cqs_headers_free(struct cqs_headers *headers)
{
	cqs_argv_free(&headers->system);
	cqs_argv_free(&headers->others);
}

static bool has_file(const char *folder, const char *name)
{
	char *path = cqs_path_from(folder, name);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

/* Those are in include/ and arch/NAME/include/, of the source's tree or of the build's. */
static bool is_kernel_header(const char *header)
{
	bool found = false;

	for (const char *at = header; !found && (at = strstr(at, "/include/")); at++) {
		char *folder = cqs_must(strndup(header, at - header));
		const char *top = folder;

		if (!fnmatch("*/arch/*", folder, 0))
			top = dirname(dirname(folder));
		found = has_file(top, "include/linux/kconfig.h") ||
			has_file(top, "include/generated/autoconf.h");
		free(folder);
	}
	return found;
}

bool cqs_header_is_own(const char *header, const char *source)
{
	if (!fnmatch("/usr/*", header, 0) && fnmatch("/usr/*", source, 0))
		return false;
	return !cqs_starts_with(header, "/usr/include/") && !is_kernel_header(header);
}
