// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "audit/scope.h"
#include "audit/variant.h"
#include "util/prefix.h"

#define MARK "cqscope_site_"

static const char *const replacements[] = {
	[CQS_SITE_CONDITION] = "cqscope_condition",
	[CQS_SITE_VALUE] = "cqscope_value",
	[CQS_SITE_PRAGMA] = "",
};

struct copy {
	const char *rest; /* of the source */
	char *text;
	size_t len;
	FILE *out;
};

static void begin(struct copy *copy, const char *source, const char *path)
{
	copy->rest = source;
	copy->out = cqs_must(open_memstream(&copy->text, &copy->len));
	fputs("#define cqscope_condition(x) (!!(x))\n", copy->out);
	fputs("#define cqscope_value(x, ...) (x)\n", copy->out);
	fputs("#line 1 \"", copy->out);
	for (; *path; path++)
		fprintf(copy->out, strchr("\"\\\r\n", *path) ? "\\%03o" : "%c", *path);
	fputs("\"\n", copy->out);
}

/* The span's line breaks stay, spliced, since it may lie in a directive. */
static void replace(struct copy *copy, struct cqs_span span, const char *replacement)
{
	fwrite(copy->rest, 1, span.start - copy->rest, copy->out);
	fprintf(copy->out, "%s ", replacement);
	for (const char *at = span.start; at < span.end; at++) {
		if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
			fputs("\\\n", copy->out);
	}
	copy->rest = span.end;
}

static char *finish(struct copy *copy)
{
	fputs(copy->rest, copy->out);
	fclose(copy->out);
	return cqs_must(copy->text);
}

char *cqs_variant_without(const char *source, const char *path, const struct cqs_site *site)
{
	struct copy copy;

	begin(&copy, source, path);
	if (site)
		replace(&copy, site->removable, replacements[site->kind]);
	return finish(&copy);
}

char *cqs_variant_marked(const char *source, const char *path, const struct cqs_sites *sites)
{
	struct copy copy;

	begin(&copy, source, path);
	for (size_t i = 0; i < sites->nr; i++) {
		char *mark = cqs_format(MARK "%zu", i);

		if (sites->at[i].whole.start >= copy.rest)
			replace(&copy, sites->at[i].whole, mark);
		free(mark);
	}
	return finish(&copy);
}

void cqs_variant_read_marks(const char *output, struct cqs_sites *sites)
{
	struct cqs_lexer lexer = cqs_lexer_on(output);
	struct cqs_scope scope = {};
	struct cqs_token token;

	while ((token = cqs_lexer_next(&lexer)).kind != CQS_TOKEN_END) {
		size_t index = sites->nr;

		if (lexer.in_directive || token.kind == CQS_TOKEN_DIRECTIVE_END)
			continue;
		if (cqs_starts_with(token.text, MARK))
			index = strtoul(token.text + strlen(MARK), NULL, 10);
		if (index < sites->nr && !sites->at[index].compiled) {
			sites->at[index].compiled = true;
			free(sites->at[index].function);
			sites->at[index].function = cqs_scope_function(&scope);
		}
		cqs_scope_follow(&scope, &token, &lexer);
	}
}
