/* SPDX-License-Identifier: GPL-2.0 */
/* C source as tokens, without its comments. Nothing is expanded. */
#ifndef CQS_LEXER_H
#define CQS_LEXER_H

#include "util/base.h"

enum cqs_token_kind {
	CQS_TOKEN_END,
	CQS_TOKEN_WORD, /* a name or a number */
	CQS_TOKEN_LITERAL,
	CQS_TOKEN_SIGN, /* one character, or "->" */
	CQS_TOKEN_DIRECTIVE, /* its '#' */
	CQS_TOKEN_DIRECTIVE_END,
};

struct cqs_token {
	enum cqs_token_kind kind;
	const char *text;
	size_t len;
	unsigned int line, column;
};

/* A copy reads ahead without moving the original. */
struct cqs_lexer {
	const char *next, *line_start;
	unsigned int line;
	bool in_directive, in_line;
};

struct cqs_lexer cqs_lexer_on(const char *text);
struct cqs_token cqs_lexer_next(struct cqs_lexer *lexer);

static inline struct cqs_token cqs_lexer_peek(struct cqs_lexer lexer)
{
	return cqs_lexer_next(&lexer);
}

bool cqs_token_is(const struct cqs_token *token, const char *text);

/* @texts ends with NULL. */
bool cqs_token_is_any(const struct cqs_token *token, const char *const *texts);

/* The length of the backslash and line break at @text; 0 if that is not what is there. */
size_t cqs_splice_len(const char *text);

#endif
