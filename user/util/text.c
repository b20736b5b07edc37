// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const struct packer {
	const char *magic, *name;
} packers[] = {
	{ "\x1f\x8b", "gzip" },
	{ "\3757zXZ", "xz" },
	{ "\x28\xb5\x2f\xfd", "zstd" },
	{ "BZh91AY", "bzip2" },
};

const char *cqs_text_start(const char *bytes, size_t len, const char *name)
{
	for (const struct packer *each = packers; each < packers + ARRAY_SIZE(packers); each++) {
		if (len >= strlen(each->magic) && !memcmp(bytes, each->magic, strlen(each->magic)))
			cqs_die("%s is packed with %s\nunpack it first: %s -d", name, each->name,
				each->name);
	}
	if (memchr(bytes, '\0', len))
		cqs_die("%s is binary, or text in UTF-16\n"
			"to convert the latter: iconv -f UTF-16 -t UTF-8",
			name);
	return bytes + (strncmp(bytes, BYTE_ORDER_MARK, 3) ? 0 : 3);
}

char *cqs_text_read_stream(FILE *file, const char *name)
{
	char *bytes = NULL, *text;
	size_t room = 0;
	ssize_t len = file ? getdelim(&bytes, &room, '\0', file) : -1;

	if (!file || (len < 0 && !feof(file)) || ferror(file))
		cqs_die("%s cannot be read: %m", name);
	text = cqs_format("%s", len < 0 ? "" : cqs_text_start(bytes, len, name));
	free(bytes);
	return text;
}

char *cqs_text_read(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = cqs_text_read_stream(file, path);

	fclose(file);
	return text;
}

bool cqs_text_is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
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
