// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "audit/scope.h"
#include "audit/sites.h"

#define MAX_TEXT 200
#define ANY(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct finder {
	struct cqs_lexer lexer;
	const char *source;
	const struct cqs_hint_macros *macros;
	struct cqs_scope scope;
	CQS_DECLARE_VECTOR(struct cqs_scope, conditionals); /* the scope at each open #if */
	struct cqs_sites *sites;
};

static const struct builtin {
	const char *name;
	size_t nr_arguments;
} builtins[] = {
	{ "__builtin_expect", 2 },
	{ "__builtin_expect_with_probability", 3 },
	{ "__builtin_unpredictable", 1 },
};

static const struct builtin *builtin_named(const struct cqs_token *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
		if (cqs_token_is(name, builtins[i].name))
			return &builtins[i];
	}
	return NULL;
}

static bool is_listed(const struct cqs_token *name, const struct cqs_argv *names)
{
	cqs_each(each, *names) {
		if (cqs_token_is(name, *each))
			return true;
	}
	return false;
}

static bool is_end(const struct cqs_token *token)
{
	return token->kind == CQS_TOKEN_END || token->kind == CQS_TOKEN_DIRECTIVE_END;
}

static bool accept(struct cqs_lexer *lexer, const char *const *texts)
{
	struct cqs_token token = cqs_lexer_peek(*lexer);

	return cqs_token_is_any(&token, texts) && cqs_lexer_next(lexer).len;
}

/* Returns how many there were: 0 if no parenthesis follows. */
static size_t skip_arguments(struct cqs_lexer *lexer)
{
	size_t nr = accept(lexer, ANY("("));

	for (size_t depth = nr; depth;) {
		struct cqs_token token = cqs_lexer_peek(*lexer);

		if (token.kind == CQS_TOKEN_END)
			break;
		cqs_lexer_next(lexer);
		depth += cqs_token_is(&token, "(") - cqs_token_is(&token, ")");
		nr += depth == 1 && cqs_token_is(&token, ",");
	}
	return nr;
}

static char *one_line(const char *start, const char *end)
{
	struct cqs_lexer lexer = cqs_lexer_on(start);
	const char *last = start;
	char *text;
	size_t len;
	FILE *out = cqs_must(open_memstream(&text, &len));

	while (last < end && ftell(out) < MAX_TEXT) {
		struct cqs_token token = cqs_lexer_next(&lexer);

		if (token.kind == CQS_TOKEN_END || token.text >= end)
			break;
		fprintf(out, "%s%.*s", token.text > last ? " " : "", (int)token.len, token.text);
		last = lexer.next;
	}
	fclose(out);
	return cqs_must(text);
}

static struct cqs_site *add_site(struct finder *finder, enum cqs_site_kind kind,
				 const struct cqs_token *first, const char *end)
{
	struct cqs_span span = { first->text,
				 kind == CQS_SITE_PRAGMA ? end : first->text + first->len };

	cqs_push(*finder->sites, { .kind = kind,
				   .source = finder->source,
				   .whole = span,
				   .removable = span,
				   .line = first->line,
				   .column = first->column,
				   .hint = cqs_must(strndup(first->text, first->len)),
				   .text = one_line(first->text, end),
				   .function = cqs_scope_function(&finder->scope) });
	return &finder->sites->at[finder->sites->nr - 1];
}

/* What unrolls in "clang loop vectorize(enable) unroll(full)". Sets @mixed if there is more. */
static struct cqs_span unrolling_clause(struct cqs_lexer *lexer, bool *mixed)
{
	struct cqs_span clause = {};

	while (cqs_lexer_peek(*lexer).kind == CQS_TOKEN_WORD) {
		struct cqs_token name = cqs_lexer_next(lexer);

		skip_arguments(lexer);
		if (cqs_token_is_any(&name, ANY("unroll", "unroll_count")))
			clause = (struct cqs_span){ name.text, lexer->next };
		else
			*mixed = true;
	}
	return clause;
}

/* @body reads the pragma, which lies between @first and @end. */
static void add_pragma(struct finder *finder, struct cqs_lexer body, const struct cqs_token *first,
		       const char *end)
{
	struct cqs_span clause = {};
	struct cqs_site *site;
	struct cqs_token name;
	bool mixed = false;

	if (accept(&body, ANY("clang")) && accept(&body, ANY("loop"))) {
		clause = unrolling_clause(&body, &mixed);
		if (!clause.start)
			return;
		body = cqs_lexer_on(clause.start);
	}
	accept(&body, ANY("GCC"));
	name = cqs_lexer_next(&body);
	if (!cqs_token_is_any(&name, ANY("unroll", "nounroll", "unroll_count", "unroll_and_jam",
					 "nounroll_and_jam")))
		return;
	site = add_site(finder, CQS_SITE_PRAGMA, first, end);
	free(site->hint);
	site->hint = cqs_must(strndup(name.text, name.len));
	if (mixed)
		site->removable = clause;
}

static void try_pragma_operator(struct finder *finder, const struct cqs_token *name)
{
	struct cqs_lexer ahead = finder->lexer;
	struct cqs_token string;

	if (!accept(&ahead, ANY("(")))
		return;
	string = cqs_lexer_next(&ahead);
	if (string.kind == CQS_TOKEN_LITERAL && accept(&ahead, ANY(")")))
		add_pragma(finder, cqs_lexer_on(string.text + 1), name, ahead.next);
}

static bool is_hint(const struct cqs_hint_macros *macros, const struct cqs_token *name)
{
	return name->kind == CQS_TOKEN_WORD &&
	       (cqs_token_is_any(name, ANY("likely", "unlikely")) || builtin_named(name) ||
		is_listed(name, &macros->given) || is_listed(name, &macros->conditions) ||
		is_listed(name, &macros->values));
}

/* Counts from the end, since a template's arguments put commas in the first one. */
static void add_builtin(struct finder *finder, const struct cqs_token *name, size_t nr_skipped)
{
	struct cqs_lexer ahead = finder->lexer, end = ahead;
	struct cqs_site *site;

	skip_arguments(&end);
	site = add_site(finder, CQS_SITE_BUILTIN, name, end.next);
	for (size_t depth = 0; nr_skipped && ahead.next < end.next;) {
		struct cqs_token token = cqs_lexer_next(&ahead);

		depth += cqs_token_is(&token, "(") - cqs_token_is(&token, ")");
		if (depth == 1 && cqs_token_is(&token, ",") && !--nr_skipped && end.next[-1] == ')')
			site->expectation = (struct cqs_span){ token.text, end.next - 1 };
	}
}

static void try_macro(struct finder *finder, const struct cqs_token *name,
		      const struct cqs_token *before)
{
	struct cqs_lexer ahead = finder->lexer;
	size_t nr_arguments = skip_arguments(&ahead);
	const struct builtin *builtin = builtin_named(name);
	struct cqs_token after = cqs_lexer_peek(ahead);
	bool heads_loop = cqs_token_is_any(&after, ANY("for", "while", "do")) &&
			  !cqs_token_is_any(before, ANY("if", "while"));

	if (cqs_token_is_any(before, ANY(".", "->", "#")))
		return;
	if (builtin && nr_arguments >= builtin->nr_arguments)
		add_builtin(finder, name, nr_arguments - builtin->nr_arguments + 1);
	else if (is_listed(name, &finder->macros->given) && (heads_loop || !nr_arguments))
		add_site(finder, CQS_SITE_PRAGMA, name, ahead.next);
	else if (nr_arguments > 1 ||
		 (nr_arguments && (builtin || is_listed(name, &finder->macros->values))))
		add_site(finder, CQS_SITE_VALUE, name, ahead.next);
	else if (nr_arguments)
		add_site(finder, CQS_SITE_CONDITION, name, ahead.next);
}

/* [[likely]], also in a list with other attributes. */
static void try_attributes(struct finder *finder, const struct cqs_token *bracket)
{
	struct cqs_lexer ahead = finder->lexer;
	struct cqs_token token, name = {};
	struct cqs_site *site;

	if (!cqs_token_is(bracket, "[") || !accept(&ahead, ANY("[")))
		return;
	while (token = cqs_lexer_next(&ahead), !is_end(&token) && !cqs_token_is(&token, "]")) {
		if (cqs_token_is_any(&token,
				     ANY("likely", "unlikely", "__likely__", "__unlikely__")))
			name = token;
		skip_arguments(&ahead);
	}
	if (!name.len || !accept(&ahead, ANY("]")))
		return;
	site = add_site(finder, CQS_SITE_PRAGMA, bracket, ahead.next);
	site->removable = (struct cqs_span){ name.text, name.text + name.len };
	free(site->hint);
	site->hint = cqs_format("[[%.*s]]", (int)name.len, name.text);
}

static void try_word(struct finder *finder, const struct cqs_token *word,
		     const struct cqs_token *before)
{
	if (cqs_token_is(word, "_Pragma"))
		try_pragma_operator(finder, word);
	else if (is_hint(finder->macros, word))
		try_macro(finder, word, before);
}

/* Returns where its last token ends. */
static const char *skip_directive(struct cqs_lexer *lexer)
{
	const char *end = lexer->next;

	while (lexer->in_directive) {
		if (cqs_lexer_next(lexer).len)
			end = lexer->next;
	}
	return end;
}

/* A hint's own definition holds no site. */
static void read_definition(struct finder *finder)
{
	struct cqs_token before = cqs_lexer_next(&finder->lexer), token;

	if (is_end(&before) || is_hint(finder->macros, &before))
		return;
	for (; token = cqs_lexer_next(&finder->lexer), !is_end(&token); before = token) {
		try_attributes(finder, &token);
		try_word(finder, &token, &before);
	}
}

/* Each arm of an #if may open the same brace. */
static void follow_conditional(struct finder *finder, const struct cqs_token *name)
{
	if (cqs_token_is_any(name, ANY("if", "ifdef", "ifndef")))
		cqs_push(finder->conditionals, finder->scope);
	else if (finder->conditionals.nr && cqs_token_is_any(name, ANY("else", "elif")))
		finder->scope = finder->conditionals.at[finder->conditionals.nr - 1];
	else if (finder->conditionals.nr && cqs_token_is(name, "endif"))
		finder->conditionals.nr--;
}

static void read_directive(struct finder *finder, const struct cqs_token *hash)
{
	struct cqs_token name = cqs_lexer_next(&finder->lexer);
	struct cqs_lexer body = finder->lexer;

	if (cqs_token_is(&name, "pragma"))
		add_pragma(finder, body, hash, skip_directive(&finder->lexer));
	else if (cqs_token_is(&name, "define"))
		read_definition(finder);
	else
		follow_conditional(finder, &name);
	skip_directive(&finder->lexer);
}

/* As in "static inline bool likely(bool x)". A body whose head is a macro has no braces counted. */
static bool is_declared(const struct cqs_scope *scope)
{
	return !scope->braces && !scope->parentheses && !cqs_token_is(&scope->last, "return") &&
	       (scope->last.kind == CQS_TOKEN_WORD || cqs_token_is(&scope->last, "*"));
}

void cqs_sites_find(struct cqs_sites *sites, const char *source,
		    const struct cqs_hint_macros *macros)
{
	struct finder finder = { cqs_lexer_on(source), source, macros, .sites = sites };
	struct cqs_token token;

	while ((token = cqs_lexer_next(&finder.lexer)).kind != CQS_TOKEN_END) {
		if (token.kind == CQS_TOKEN_DIRECTIVE) {
			read_directive(&finder, &token);
			continue;
		}
		try_attributes(&finder, &token);
		if (!is_declared(&finder.scope))
			try_word(&finder, &token, &finder.scope.last);
		cqs_scope_follow(&finder.scope, &token, &finder.lexer);
	}
	free(finder.conditionals.at);
}

static struct cqs_token next_past_parentheses(struct cqs_lexer *lexer)
{
	while (accept(lexer, ANY("(", ")")))
		continue;
	return cqs_lexer_next(lexer);
}

/* Reads "NAME(x) __builtin_expect(!!(x), 1)", with any parentheses, and with or without the "!!". */
static void learn_definition(struct cqs_hint_macros *macros, struct cqs_lexer lexer)
{
	struct cqs_token name = cqs_lexer_next(&lexer), parameter, token;
	size_t nr_negations = 0;

	if (*lexer.next != '(' || is_hint(macros, &name))
		return;
	parameter = next_past_parentheses(&lexer);
	token = next_past_parentheses(&lexer);
	if (!cqs_token_is(&token, "__builtin_expect"))
		return;
	while (token = next_past_parentheses(&lexer), cqs_token_is(&token, "!"))
		nr_negations++;
	if (nr_negations % 2 || token.len != parameter.len ||
	    memcmp(token.text, parameter.text, token.len) != 0)
		return;
	token = next_past_parentheses(&lexer);
	if (!cqs_token_is(&token, ",") || next_past_parentheses(&lexer).kind != CQS_TOKEN_WORD ||
	    next_past_parentheses(&lexer).kind != CQS_TOKEN_DIRECTIVE_END)
		return;
	if (nr_negations)
		cqs_push(macros->conditions, cqs_must(strndup(name.text, name.len)));
	else
		cqs_push(macros->values, cqs_must(strndup(name.text, name.len)));
}

void cqs_hint_macros_learn(struct cqs_hint_macros *macros, const char *source)
{
	struct cqs_lexer lexer = cqs_lexer_on(source);
	struct cqs_token token;

	while ((token = cqs_lexer_next(&lexer)).kind != CQS_TOKEN_END) {
		if (token.kind == CQS_TOKEN_DIRECTIVE && accept(&lexer, ANY("define")))
			learn_definition(macros, lexer);
	}
}

void cqs_sites_free(struct cqs_sites *sites)
{
	cqs_each(site, *sites) {
		free(site->hint);
		free(site->text);
		free(site->function);
	}
	free(sites->at);
}
