// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *cqs_text_read(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL, *copy;
	size_t room = 0;
	ssize_t len = file ? getdelim(&text, &room, '\0', file) : -1;

	if (!file || (len < 0 && !feof(file)) || ferror(file))
		cqs_die("%s cannot be read: %m", path);
	if (len > 0 && !text[len - 1])
		cqs_die("%s is binary, or text in UTF-16\n"
			"to convert the latter: iconv -f UTF-16 -t UTF-8",
			path);
	fclose(file);
	if (len < 0)
		copy = strdup("");
	else
		copy = strdup(text + (strncmp(text, BYTE_ORDER_MARK, 3) ? 0 : 3));
	free(text);
	return cqs_must(copy);
}

json_t *cqs_text_to_json(const char *text)
{
	json_t *string = json_string(text);
	char *escaped;

	if (string)
		return string;
	escaped = cqs_printable(text);
	string = json_string(escaped);
	free(escaped);
	return string ?: json_string("?");
}
