// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "compare/number.h"
#include "compare/results.h"
#include "util/prefix.h"
#include "util/units.h"

#define DIGITS "0123456789"
#define MAX_LEN 64

/* The length of the separator of thousands at @text, if three digits follow it. */
static size_t separator_len(const char *text, enum cqs_notation notation)
{
	const char *const separators[] = { notation == CQS_DECIMAL_COMMA ? "." : ",", "'", "_",
					   "\u00a0", "\u202f" };

	for (size_t i = 0; i < ARRAY_SIZE(separators); i++) {
		size_t len = strlen(separators[i]);

		if (cqs_starts_with(text, separators[i]) && strspn(text + len, DIGITS) == 3)
			return len;
	}
	return 0;
}

static bool take_unit(const char *text, struct cqs_number *number)
{
	char one[MAX_LEN + 2];
	u64 factor;

	if (strpbrk(text, DIGITS ",. "))
		return false;
	snprintf(one, sizeof(one), "1%s", text);
	number->unit = text;
	if (!*text || (!text[1] && strchr("kKMG", *text))) {
		cqs_units_parse(CQS_COUNT, one, &factor);
		number->unit = "";
	} else if (cqs_units_parse(CQS_TIME, one, &factor)) {
		number->unit = CQS_UNIT_NS;
	} else {
		return isalpha((u8)*text) || *text == '%';
	}
	number->value *= (double)factor;
	return isfinite(number->value);
}

bool cqs_number_parse(const char *text, enum cqs_notation notation, struct cqs_number *number)
{
	char plain[MAX_LEN + 1], *to = plain, *end;
	size_t len;

	if (strlen(text) > MAX_LEN)
		return false;
	if (*text == '-' || *text == '+')
		*to++ = *text++;
	len = strspn(text, DIGITS);
	for (bool groups = len && len <= 3 && *text != '0';; len = 3) {
		to = mempcpy(to, text, len);
		text += len;
		if (!groups || !separator_len(text, notation))
			break;
		text += separator_len(text, notation);
	}
	if (*text == (notation == CQS_DECIMAL_COMMA ? ',' : '.') && isdigit((u8)text[1])) {
		*to++ = '.';
		text++;
	} else if (!len || *text == '.' || *text == 'x' || *text == 'X') {
		return false;
	}
	strcpy(to, text);
	number->value = strtod(plain, &end);
	text += end - to;
	return isfinite(number->value) && take_unit(text + strspn(text, " "), number);
}
