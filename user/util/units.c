// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <strings.h>

#include "util/units.h"

#define MAX_DIGITS 20

struct suffix {
	u64 factor;
	const char *names[5]; /* the first is the one shown */
};

static const struct suffix counts[] = {
	{ 1, { "" } }, { 1000, { "k" } }, { 1000000, { "M" } }, { 1000000000, { "G" } }, {},
};

static const struct suffix sizes[] = {
	{ 1, { "B", "", "bytes" } },	      { 1ULL << 10, { "KiB", "k", "kb" } },
	{ 1ULL << 20, { "MiB", "m", "mb" } }, { 1ULL << 30, { "GiB", "g", "gb" } },
	{ 1ULL << 40, { "TiB", "t", "tb" } }, {},
};

static const struct suffix times[] = {
	{ 1, { "ns" } },
	{ 1000, { "us", "\u00b5s", "\u03bcs", "usec" } },
	{ NSEC_PER_MSEC, { "ms", "msec" } },
	{ NSEC_PER_SEC, { "s", "", "sec", "second", "seconds" } },
	{ 60 * NSEC_PER_SEC, { "min", "m", "minute", "minutes" } },
	{ 3600 * NSEC_PER_SEC, { "h", "hour", "hours" } },
	{ 86400 * NSEC_PER_SEC, { "d", "day", "days" } },
	{},
};

static const struct {
	const struct suffix *suffixes;
	const char *example;
} units[] = {
	[CQS_COUNT] = { counts, "a whole number, such as 16 or 20k" },
	[CQS_SIZE] = { sizes, "a size, such as 4096, 4k or 1MiB" },
	[CQS_TIME] = { times, "a time, such as 10, 10s or 500ms" },
};

static u64 factor_of(enum cqs_unit unit, const char *text)
{
	size_t len = strlen(text);

	while (len && isspace((u8)text[len - 1]))
		len--;
	for (const struct suffix *suffix = units[unit].suffixes; suffix->factor; suffix++) {
		for (size_t i = 0; i < ARRAY_SIZE(suffix->names) && suffix->names[i]; i++) {
			if (strlen(suffix->names[i]) == len &&
			    !strncasecmp(suffix->names[i], text, len))
				return suffix->factor;
		}
	}
	return 0;
}

/* A comma before anything but three digits may be a decimal one, and is not guessed at. */
static bool separates_thousands(const char *text)
{
	return (*text == ',' || *text == '_') && strspn(text + 1, "0123456789") == 3;
}

/* In whole numbers, so that every value is exact. One that is too large becomes the largest. */
bool cqs_units_parse(enum cqs_unit unit, const char *text, u64 *value)
{
	unsigned __int128 digits = 0, scale = 1;
	bool in_fraction = false;
	unsigned int nr = 0;
	u64 factor;

	for (text += strspn(text, " \t");; text++) {
		if (isdigit((u8)*text)) {
			digits = MIN(digits * 10 + (*text - '0'), (unsigned __int128)UINT64_MAX);
			scale *= in_fraction ? 10 : 1;
			if (++nr > MAX_DIGITS && in_fraction)
				return false;
		} else if (*text == '.' && !in_fraction) {
			in_fraction = true;
		} else if (!digits || in_fraction || !separates_thousands(text)) {
			break;
		}
	}
	factor = factor_of(unit, text + strspn(text, " \t"));
	if (!nr || !factor || (in_fraction && digits == UINT64_MAX) || digits * factor % scale)
		return false;
	*value = MIN(digits * factor / scale, (unsigned __int128)UINT64_MAX);
	return true;
}

u64 cqs_units_argument(enum cqs_unit unit, const char *option, const char *text, u64 min, u64 max)
{
	u64 value;

	if (!cqs_units_parse(unit, text, &value))
		cqs_die_usage("--%s cannot be '%s'\ngive %s", option, text, units[unit].example);
	if (value < min || value > max)
		cqs_die_usage("--%s %s is out of range\ngive %s to %s", option, text,
			      cqs_units_show(unit, min).text, cqs_units_show(unit, max).text);
	return value;
}

struct cqs_text cqs_units_show(enum cqs_unit unit, u64 value)
{
	const struct suffix *suffix = units[unit].suffixes;
	struct cqs_text shown;
	double number;
	int decimals;

	if (unit == CQS_COUNT) {
		snprintf(shown.text, sizeof(shown.text), "%llu", value);
		return shown;
	}
	while (suffix[1].factor && value >= suffix[1].factor)
		suffix++;
	number = (double)value / (double)suffix->factor;
	decimals = value % suffix->factor ? (number < 99.95) + (number < 9.995) : 0;
	snprintf(shown.text, sizeof(shown.text), "%.*f %s", decimals, number, suffix->names[0]);
	return shown;
}

struct cqs_text cqs_date_show(u64 ns)
{
	time_t seconds = (time_t)(ns / NSEC_PER_SEC);
	struct cqs_text date;
	size_t len =
		strftime(date.text, sizeof(date.text), "%FT%T", gmtime_r(&seconds, &(struct tm){}));

	snprintf(date.text + len, sizeof(date.text) - len, ".%06lluZ", ns % NSEC_PER_SEC / 1000);
	return date;
}

bool cqs_date_parse(const char *text, u64 *ns)
{
	u64 fraction = 0, step = NSEC_PER_SEC;
	struct tm date = {};
	time_t seconds;

	text = strptime(text, "%FT%T", &date) ?: strptime(text, "%F %T", &date);
	if (!text)
		return false;
	if (*text == '.') {
		while (*++text >= '0' && *text <= '9') {
			step /= 10;
			fraction += step * (*text - '0');
		}
	}
	text = strptime(text, "%z", &date);
	seconds = -date.tm_gmtoff;
	seconds += timegm(&date);
	return text && !*text && !__builtin_mul_overflow(seconds, NSEC_PER_SEC, ns) &&
	       !__builtin_add_overflow(*ns, fraction, ns);
}
