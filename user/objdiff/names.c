// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "objdiff/names.h"

char *cqs_name_stem(const char *name)
{
	bool counted = strstr(name, "__UNIQUE_ID_") || cqs_starts_with(name, ".L");
	char *stem = cqs_must(strdup(name)), *end = stem;

	while (*name) {
		size_t digits = strspn(name + 1, "0123456789");
		bool ends_part = !name[1 + digits] || name[1 + digits] == '.';

		if (ends_part && ((*name == '.' && digits) || (counted && isdigit((u8)*name))))
			name += 1 + digits;
		else
			*end++ = *name++;
	}
	*end = '\0';
	return stem;
}

size_t cqs_name_function_len(const char *stem)
{
	return *stem ? 1 + strcspn(stem + 1, ".") : 0;
}

bool cqs_name_is_filler(const char *name)
{
	return !*name || *name == '$' || cqs_starts_with(name, ".L") ||
	       cqs_starts_with(name, "__pfx_") || cqs_starts_with(name, "__cfi_");
}
