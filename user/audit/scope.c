// SPDX-License-Identifier: GPL-2.0
#include "audit/scope.h"

static bool names_function(const struct cqs_scope *scope, const struct cqs_token *word,
			   struct cqs_lexer ahead)
{
	static const char *const keywords[] = {
		"__attribute__", "__attribute", "typeof",   "__typeof__", "__typeof",
		"_Atomic",	 "noexcept",	"decltype", "requires",	  NULL
	};
	struct cqs_token opening = cqs_lexer_next(&ahead), inside = cqs_lexer_next(&ahead);

	if (!cqs_token_is(&opening, "(") || cqs_token_is(&inside, "*") ||
	    cqs_token_is_any(word, keywords))
		return false;
	/* int (*name(void))(int) */
	if (scope->parentheses)
		return !scope->name.len && cqs_token_is(&scope->last, "*");
	/* SEC("xdp") int name(void) __acquires(lock) */
	return !scope->name.len || !cqs_token_is(&scope->last, ")");
}

void cqs_scope_follow(struct cqs_scope *scope, const struct cqs_token *token,
		      const struct cqs_lexer *lexer)
{
	static const char *const enders[] = { ";", "}", "=", NULL };

	if (scope->braces) {
		scope->braces += cqs_token_is(token, "{") - cqs_token_is(token, "}");
		if (!scope->braces)
			*scope = (struct cqs_scope){};
	} else if (cqs_token_is(token, "(")) {
		scope->parentheses++;
	} else if (cqs_token_is(token, ")")) {
		scope->parentheses -= !!scope->parentheses;
	} else if (cqs_token_is(token, "operator") &&
		   cqs_lexer_peek(*lexer).kind == CQS_TOKEN_SIGN) {
		scope->name = *token;
		scope->has_name = true;
	} else if (!scope->parentheses && cqs_token_is(token, ":") &&
		   cqs_token_is(&scope->last, ")")) {
		scope->has_name = true;
	} else if (token->kind == CQS_TOKEN_WORD && !scope->has_name &&
		   names_function(scope, token, *lexer)) {
		scope->name = *token;
	} else if (!scope->parentheses && cqs_token_is(token, "{")) {
		scope->braces = !!scope->name.len;
	} else if (!scope->parentheses && cqs_token_is_any(token, enders) &&
		   !(scope->has_name && cqs_token_is(token, "="))) {
		*scope = (struct cqs_scope){};
	}
	scope->last = *token;
}

char *cqs_scope_function(const struct cqs_scope *scope)
{
	return scope->braces ? cqs_format("%.*s", (int)scope->name.len, scope->name.text) :
			       cqs_format("%s", "");
}
