// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/json_reader.h"

#define MAX_DEPTH 2048

static __noreturn void fail(const struct cqs_json_reader *reader, const char *cause)
{
	reader->fail(reader, reader->next == EOF ? NULL : cause);
	abort();
}

static int advance(struct cqs_json_reader *reader)
{
	int byte = reader->next;

	reader->offset++;
	reader->next = getc_unlocked(reader->in);
	return byte;
}

void cqs_json_start(struct cqs_json_reader *reader)
{
	reader->line = 1;
	reader->next = getc_unlocked(reader->in);
	for (const char *mark = "\xef\xbb\xbf"; *mark && reader->next == (u8)*mark; mark++)
		advance(reader);
}

int cqs_json_peek(struct cqs_json_reader *reader)
{
	while (reader->next == ' ' || reader->next == '\n' || reader->next == '\t' ||
	       reader->next == '\r') {
		if (advance(reader) == '\n') {
			reader->line++;
			reader->line_start = reader->offset;
		}
	}
	return reader->next;
}

static void keep_byte(struct cqs_json_reader *reader, size_t *len)
{
	if (*len + 1 == sizeof(reader->text) || reader->next < ' ')
		fail(reader, reader->next < ' ' ? "a control character" : "a value is too long");
	reader->text[(*len)++] = (char)advance(reader);
}

static void unescape(struct cqs_json_reader *reader, size_t len)
{
	json_t *string = json_loadb(reader->text, len, JSON_DECODE_ANY, NULL);

	if (!string)
		fail(reader, "a string has a wrong escape");
	memcpy(reader->text + 1, json_string_value(string), json_string_length(string) + 1);
	json_decref(string);
}

static const char *read_string(struct cqs_json_reader *reader)
{
	bool has_escape = false;
	size_t len = 0;

	do {
		if (reader->next == '\\') {
			has_escape = true;
			keep_byte(reader, &len);
		}
		keep_byte(reader, &len);
	} while (reader->next != '"');
	keep_byte(reader, &len);
	if (has_escape)
		unescape(reader, len);
	else
		reader->text[len - 1] = '\0';
	return reader->text + 1;
}

/* A number, true, false or null. Returns true for a number. */
static bool read_word(struct cqs_json_reader *reader)
{
	const char *word = reader->text;
	size_t len = 0;
	char *end;

	while (isalnum(reader->next) || reader->next == '-' || reader->next == '+' ||
	       reader->next == '.')
		keep_byte(reader, &len);
	reader->text[len] = '\0';
	if (len && strspn(word, "0123456789") == len)
		return true;
	if (!strcmp(word, "true") || !strcmp(word, "false") || !strcmp(word, "null"))
		return false;
	strtod(word, &end);
	if (!len || *end || strspn(word, "0123456789+-.eE") != len)
		fail(reader, "a value is expected");
	return true;
}

void cqs_json_enter(struct cqs_json_reader *reader)
{
	cqs_json_peek(reader);
	if (++reader->depth > MAX_DEPTH)
		fail(reader, "the depth of nesting is too great");
	advance(reader);
	reader->has_items = false;
}

static bool move_on(struct cqs_json_reader *reader, char closing)
{
	bool needs_comma = reader->has_items;

	reader->has_items = true;
	if (cqs_json_peek(reader) == closing) {
		advance(reader);
		reader->depth--;
		return false;
	}
	if (needs_comma && reader->next != ',')
		fail(reader, "a comma or a closing bracket is expected");
	if (needs_comma)
		advance(reader);
	return true;
}

const char *cqs_json_next_key(struct cqs_json_reader *reader)
{
	const char *key;

	if (!move_on(reader, '}'))
		return NULL;
	if (cqs_json_peek(reader) != '"')
		fail(reader, "a key is expected");
	key = read_string(reader);
	if (cqs_json_peek(reader) != ':')
		fail(reader, "a colon is expected");
	advance(reader);
	return key;
}

bool cqs_json_next_item(struct cqs_json_reader *reader)
{
	return move_on(reader, ']');
}

void cqs_json_skip(struct cqs_json_reader *reader)
{
	int first = cqs_json_peek(reader);

	if (first == '"') {
		read_string(reader);
	} else if (first == '{' || first == '[') {
		cqs_json_enter(reader);
		while (first == '{' ? !!cqs_json_next_key(reader) : cqs_json_next_item(reader))
			cqs_json_skip(reader);
	} else {
		read_word(reader);
	}
}

const char *cqs_json_take_text(struct cqs_json_reader *reader)
{
	if (cqs_json_peek(reader) == '"')
		return read_string(reader);
	cqs_json_skip(reader);
	return NULL;
}

static bool take_digits(struct cqs_json_reader *reader)
{
	if (isdigit(cqs_json_peek(reader)))
		return read_word(reader);
	cqs_json_skip(reader);
	return false;
}

bool cqs_json_take_real(struct cqs_json_reader *reader, double *real)
{
	if (!take_digits(reader))
		return false;
	*real = strtod(reader->text, NULL);
	return isfinite(*real);
}

bool cqs_json_take_number(struct cqs_json_reader *reader, u64 *number)
{
	double real;
	char *end;

	if (!take_digits(reader))
		return false;
	errno = 0;
	*number = strtoull(reader->text, &end, 10);
	if (!*end)
		return !errno;
	/* Some programs rewrite 5 as 5.0. */
	real = strtod(reader->text, NULL);
	if (real > 0x1p53 || real != floor(real))
		return false;
	*number = (u64)real;
	return true;
}

bool cqs_json_take_flag(struct cqs_json_reader *reader, bool *flag)
{
	int first = cqs_json_peek(reader);

	cqs_json_skip(reader);
	*flag = first == 't';
	return first == 't' || first == 'f';
}
