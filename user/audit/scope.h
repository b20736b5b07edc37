/* SPDX-License-Identifier: GPL-2.0 */
/* Follows a file's tokens, to tell which function each lies in. Exact once it is preprocessed. */
#ifndef CQS_SCOPE_H
#define CQS_SCOPE_H

#include "audit/lexer.h"

/* Begins zeroed. */
struct cqs_scope {
	struct cqs_token name; /* of the function, or of what may yet prove to be one */
	struct cqs_token last;
	unsigned int braces; /* 0 outside a function */
	unsigned int parentheses;
	bool has_name; /* for good: an operator's signs or a constructor's initializers follow */
};

/* For each token outside directives; @lexer has just given it. */
void cqs_scope_follow(struct cqs_scope *scope, const struct cqs_token *token,
		      const struct cqs_lexer *lexer);

/* To be freed; "" outside a function. */
char *cqs_scope_function(const struct cqs_scope *scope);

#endif
