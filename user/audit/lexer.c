// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "audit/lexer.h"
#include "util/prefix.h"

static size_t line_break_len(const char *text)
{
	return *text == '\r' ? 1 + (text[1] == '\n') : *text == '\n';
}

size_t cqs_splice_len(const char *text)
{
	size_t len = *text == '\\' ? 1 + strspn(text + 1, " \t") : 0;

	return len && line_break_len(text + len) ? len + line_break_len(text + len) : 0;
}

/* Passes one character, line break or splice. */
static void step(struct cqs_lexer *lexer)
{
	size_t len = cqs_splice_len(lexer->next) ?: line_break_len(lexer->next);

	lexer->next += len ?: !!*lexer->next;
	if (len) {
		lexer->line++;
		lexer->line_start = lexer->next;
	}
}

static bool at_line_end(const struct cqs_lexer *lexer)
{
	return !*lexer->next || line_break_len(lexer->next);
}

static bool skip_comment(struct cqs_lexer *lexer)
{
	if (cqs_starts_with(lexer->next, "//")) {
		while (!at_line_end(lexer))
			step(lexer);
		return true;
	}
	if (!cqs_starts_with(lexer->next, "/*"))
		return false;
	for (lexer->next += 2; *lexer->next && !cqs_starts_with(lexer->next, "*/");)
		step(lexer);
	lexer->next += *lexer->next ? 2 : 0;
	return true;
}

static void skip_space(struct cqs_lexer *lexer)
{
	while (!(lexer->in_directive && at_line_end(lexer))) {
		if (line_break_len(lexer->next))
			lexer->in_line = false;
		if (isspace((u8)*lexer->next) || cqs_splice_len(lexer->next))
			step(lexer);
		else if (!skip_comment(lexer))
			break;
	}
}

/* Prose under "#if 0" has apostrophes, so the end of the line ends a literal too. */
static void skip_literal(struct cqs_lexer *lexer)
{
	char quote = *lexer->next++;

	while (!at_line_end(lexer) && *lexer->next != quote) {
		if (*lexer->next == '\\' && !cqs_splice_len(lexer->next))
			step(lexer);
		step(lexer);
	}
	lexer->next += *lexer->next == quote;
}

static bool is_word_letter(u8 letter)
{
	return isalnum(letter) || letter == '_' || letter == '$' || letter >= 0x80;
}

static void skip_word(struct cqs_lexer *lexer)
{
	bool is_number = isdigit((u8)*lexer->next);

	while (is_word_letter(*lexer->next) || (is_number && *lexer->next == '\''))
		lexer->next++;
}

/* C++'s R"name(text)name", of which the R has been read. False if it is none. */
static bool skip_raw_string(struct cqs_lexer *lexer, const char *word)
{
	static const char *const prefixes[] = { "R", "LR", "uR", "UR", "u8R", NULL };
	struct cqs_token prefix = { .text = word, .len = lexer->next - word };
	const char *end;
	char *closing;
	size_t len;

	if (*lexer->next != '"' || !cqs_token_is_any(&prefix, prefixes))
		return false;
	len = strcspn(lexer->next + 1, "() \\\r\n");
	if (lexer->next[1 + len] != '(')
		return false;
	closing = cqs_format(")%.*s\"", (int)len, lexer->next + 1);
	end = strstr(lexer->next, closing);
	free(closing);
	while (end && lexer->next < end + len + 2)
		step(lexer);
	return end;
}

static enum cqs_token_kind read_token(struct cqs_lexer *lexer)
{
	char first = *lexer->next;

	if (lexer->in_directive && at_line_end(lexer)) {
		lexer->in_directive = false;
		return CQS_TOKEN_DIRECTIVE_END;
	}
	if (!first)
		return CQS_TOKEN_END;
	if (first == '"' || first == '\'') {
		skip_literal(lexer);
		return CQS_TOKEN_LITERAL;
	}
	if (is_word_letter(first)) {
		const char *word = lexer->next;

		skip_word(lexer);
		return skip_raw_string(lexer, word) ? CQS_TOKEN_LITERAL : CQS_TOKEN_WORD;
	}
	lexer->next += 1 + cqs_starts_with(lexer->next, "->");
	if (first != '#' || lexer->in_line)
		return CQS_TOKEN_SIGN;
	lexer->in_directive = true;
	return CQS_TOKEN_DIRECTIVE;
}

struct cqs_lexer cqs_lexer_on(const char *text)
{
	return (struct cqs_lexer){ .next = text, .line_start = text, .line = 1 };
}

struct cqs_token cqs_lexer_next(struct cqs_lexer *lexer)
{
	struct cqs_token token;

	skip_space(lexer);
	token = (struct cqs_token){ .text = lexer->next,
				    .line = lexer->line,
				    .column = lexer->next - lexer->line_start + 1 };
	token.kind = read_token(lexer);
	token.len = lexer->next - token.text;
	lexer->in_line = true;
	return token;
}

bool cqs_token_is(const struct cqs_token *token, const char *text)
{
	return token->len && token->len == strlen(text) && !memcmp(token->text, text, token->len);
}

bool cqs_token_is_any(const struct cqs_token *token, const char *const *texts)
{
	while (*texts && !cqs_token_is(token, *texts))
		texts++;
	return *texts;
}
