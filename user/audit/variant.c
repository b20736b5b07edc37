// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "audit/scope.h"
#include "audit/variant.h"
#include "util/prefix.h"

#define MARK "cqscope_site_"
#define PROBED "cqscope_probed_"

static const char *const replacements[] = {
	[CQS_SITE_CONDITION] = "cqscope_condition",
	[CQS_SITE_VALUE] = "cqscope_value",
	[CQS_SITE_BUILTIN] = "cqscope_long",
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
	fputs("#line 1 \"", copy->out);
	for (; *path; path++)
		fprintf(copy->out, strchr("\"\\\r\n", *path) ? "\\%03o" : "%c", *path);
	fputs("\"\n", copy->out);
}

/* The span's line breaks stay, spliced, since it may lie in a directive. */
static void replace(struct copy *copy, struct cqs_span span, const char *replacement)
{
	fwrite(copy->rest, 1, span.start - copy->rest, copy->out);
	fprintf(copy->out, " %s ", replacement);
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

static void define_probe(FILE *out, const struct cqs_site *site, size_t index)
{
	fprintf(out, "extern volatile char " CQS_PROBE "%zu;\n#define " PROBED "%zu", index, index);
	if (site->kind == CQS_SITE_PRAGMA)
		fprintf(out, " if ((" CQS_PROBE "%zu = 0, 0)) {} else\n", index);
	else
		fprintf(out, "(...) (" CQS_PROBE "%zu = 0, %s(__VA_ARGS__))\n", index, site->hint);
}

char *cqs_variant_prelude(const struct cqs_sites *sites)
{
	char *text;
	size_t len;
	FILE *out = cqs_must(open_memstream(&text, &len));

	fputs("#define cqscope_condition(...) (!!(__VA_ARGS__))\n"
	      "#define cqscope_first(x, ...) (x)\n"
	      "#define cqscope_value(...) cqscope_first(__VA_ARGS__, 0)\n"
	      "#define cqscope_long(...) ((long)(__VA_ARGS__))\n",
	      out);
	for (size_t i = 0; i < sites->nr; i++)
		define_probe(out, &sites->at[i], i);
	fclose(out);
	return cqs_must(text);
}

char *cqs_variant_without(const char *source, const char *path, const struct cqs_site *site)
{
	struct copy copy;

	begin(&copy, source, path);
	if (site && site->source == source) {
		replace(&copy, site->removable, replacements[site->kind]);
		if (site->expectation.start)
			replace(&copy, site->expectation, "");
	}
	return finish(&copy);
}

static char *with_numbered(const char *source, const char *path, const struct cqs_sites *sites,
			   const char *prefix, bool only_probed)
{
	struct copy copy;

	begin(&copy, source, path);
	for (size_t i = 0; i < sites->nr; i++) {
		const struct cqs_site *site = &sites->at[i];
		char *name = cqs_format("%s%zu", prefix, i);

		if (site->source == source && site->whole.start >= copy.rest &&
		    (site->probed || !only_probed))
			replace(&copy, site->whole, name);
		free(name);
	}
	return finish(&copy);
}

char *cqs_variant_probed(const char *source, const char *path, const struct cqs_sites *sites)
{
	return with_numbered(source, path, sites, PROBED, true);
}

char *cqs_variant_marked(const char *source, const char *path, const struct cqs_sites *sites)
{
	return with_numbered(source, path, sites, MARK, false);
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
