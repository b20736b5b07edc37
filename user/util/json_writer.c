// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/json_writer.h"
#include "util/text.h"

static void dump(struct cqs_json_writer *writer, json_t *value)
{
	json_dumpf(value ?: json_null(), writer->out,
		   JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10));
	json_decref(value);
}

static void quote(struct cqs_json_writer *writer, const char *text)
{
	if (!cqs_text_is_plain(text) || strpbrk(text, "\"\\")) {
		dump(writer, cqs_text_to_json(text));
		return;
	}
	putc_unlocked('"', writer->out);
	fputs_unlocked(text, writer->out);
	putc_unlocked('"', writer->out);
}

static void break_line(struct cqs_json_writer *writer)
{
	if (!writer->indents)
		return;
	putc_unlocked('\n', writer->out);
	for (int i = 0; i < 2 * writer->depth; i++)
		putc_unlocked(' ', writer->out);
}

static void begin_value(struct cqs_json_writer *writer, const char *key)
{
	if (!writer->depth)
		return;
	if (writer->has_items)
		putc_unlocked(',', writer->out);
	writer->has_items = true;
	break_line(writer);
	if (key) {
		quote(writer, key);
		fputs_unlocked(writer->indents ? ": " : ":", writer->out);
	}
}

void cqs_json_open(struct cqs_json_writer *writer, const char *key, char bracket)
{
	begin_value(writer, key);
	putc_unlocked(bracket, writer->out);
	writer->depth++;
	writer->has_items = false;
}

void cqs_json_close(struct cqs_json_writer *writer, char bracket)
{
	writer->depth--;
	if (writer->has_items)
		break_line(writer);
	putc_unlocked(bracket, writer->out);
	writer->has_items = true;
	if (!writer->depth)
		putc_unlocked('\n', writer->out);
}

void cqs_json_put_number(struct cqs_json_writer *writer, const char *key, u64 number)
{
	begin_value(writer, key);
	fprintf(writer->out, "%llu", number);
}

void cqs_json_put_real(struct cqs_json_writer *writer, const char *key, double real)
{
	begin_value(writer, key);
	dump(writer, json_real(real));
}

void cqs_json_put_text(struct cqs_json_writer *writer, const char *key, const char *text)
{
	begin_value(writer, key);
	quote(writer, text);
}

void cqs_json_put_word(struct cqs_json_writer *writer, const char *key, const char *word)
{
	begin_value(writer, key);
	fputs_unlocked(word, writer->out);
}
