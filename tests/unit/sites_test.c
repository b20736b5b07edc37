// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "audit/lexer.h"
#include "audit/variant.h"

static struct cqs_sites find(const char *source)
{
	struct cqs_hint_macros macros = { { (char *[]){ "OWN" }, 1 } };
	struct cqs_sites sites = {};

	cqs_hint_macros_learn(&macros, source);
	cqs_sites_find(&sites, source, &macros);
	cqs_argv_free(&macros.conditions);
	cqs_argv_free(&macros.values);
	return sites;
}

/* @expected has "LINE:FUNCTION:HINT " for each site. */
static void check(const char *source, const char *expected)
{
	struct cqs_sites sites = find(source);
	char found[256] = "";
	FILE *out = fmemopen(found, sizeof(found), "w");

	cqs_each(site, sites)
		fprintf(out, "%u:%s:%s ", site->line, site->function, site->hint);
	fclose(out);
	assert_string_equal(found, expected);
	cqs_sites_free(&sites);
}

static void what_only_looks_like_a_hint_is_no_site(void **state)
{
	check("void f() { /* likely(a) */ g(\"\\\"likely(a)\", '\"'); // likely(a) \\\n likely(a)\n}",
	      "");
	check("void f() { s.likely(a); s->likely(a); very_likely(a); int likely; }", "");
	check("#ifndef likely\n#define likely(x) !unlikely(!(x))\n#endif\n#if likely(1)\n#endif",
	      "");
	check("static inline int likely(int x) { return x; }", "");
	check("#pragma once\n#pragma clang loop vectorize(enable)\n#pragma GCC ivdep", "");
}

static void hints_are_found_however_they_are_laid_out(void **state)
{
	check("void f() { if likely /* */\n(unlikely(a)) g(); }", "1:f:likely 2:f:unlikely ");
	check("#if 0\nit's prose\n#endif\rvoid f() {\r\n1'000 + likely(a); }", "5:f:likely ");
	check("void f() {\n # pragma nounroll\n#pragma GCC unroll 4\n_Pragma(\"unroll 2\") }",
	      "2:f:nounroll 3:f:unroll 4:f:unroll ");
	check("HANDLER { return likely(a); }", "1::likely ");
	check("int f(a) int a; { return likely(a); }", "1::likely ");
}

static void the_function_is_named_among_attributes_and_conditionals(void **state)
{
	check("SEC(\"x\") int f(void (*g)(int)) __acquires(l) { likely(a); }", "1:f:likely ");
	check("int (*f(int a))(int) { likely(a); }", "1:f:likely ");
	check("struct s x = { M(1), { 2 } }; int __attribute__((cold)) f() { likely(a); }",
	      "1:f:likely ");
	check("void f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}}\nvoid g() { likely(a); }",
	      "8:g:likely ");
}

static void builtins_and_attributes_need_no_option(void **state)
{
	check("void f() { if (__builtin_expect(a, 0)) [[unlikely]] g(); else [[ x(1), likely ]] g(); }",
	      "1:f:__builtin_expect 1:f:[[unlikely]] 1:f:[[likely]] ");
	check("#if __has_cpp_attribute(likely) && __has_builtin(__builtin_expect)\n#endif\n"
	      "void f() { a[likely]; [[deprecated(\"likely\")]] int b; g(R\"x(\n\" likely(a))x\"); }",
	      "");
}

static void a_macro_that_only_wraps_a_hint_is_one(void **state)
{
	check("#define HOT(x) (__builtin_expect(!!(x), 1))\n#define RAW(y) __builtin_expect(y, true)\n"
	      "void f() { HOT(a); RAW(a); }",
	      "3:f:HOT 3:f:RAW ");
	check("#define NOT(x) __builtin_expect(!(x), 0)\n#define BIG(x) __builtin_expect(x > 9, 0)\n"
	      "#define AND(x) __builtin_expect(x, 0) && y\nvoid f() { NOT(a); BIG(a); AND(a); }",
	      "1::__builtin_expect 2::__builtin_expect 3::__builtin_expect ");
}

static void operators_and_constructors_are_functions(void **state)
{
	check("struct s { s(int a) : b(a), c(1) { likely(a); }\n"
	      "bool operator==(s a) const noexcept(true) { if (likely(a)) g(); } };",
	      "1:s:likely 2:operator:likely ");
}

static void a_pragma_keeps_its_other_clauses(void **state)
{
	const char *source =
		"#pragma clang loop vectorize(enable) unroll_count(4) interleave(enable)";
	struct cqs_sites sites = find(source);
	char *text;

	assert_int_equal(sites.nr, 1);
	text = cqs_variant_without(source, "a.c", sites.at);
	assert_non_null(strstr(text, "#pragma clang loop vectorize(enable)    interleave(enable)"));
	free(text);
	cqs_sites_free(&sites);
}

static unsigned int count_lines(const char *text)
{
	struct cqs_lexer lexer = cqs_lexer_on(text);

	while (cqs_lexer_next(&lexer).kind != CQS_TOKEN_END)
		continue;
	return lexer.line;
}

static void no_edit_of_any_text_moves_a_line(void **state)
{
	static const char *const parts[] = {
		"likely",
		"OWN",
		"(",
		")",
		"{",
		"}",
		",",
		" ",
		"\n",
		"\r\n",
		"\\\n",
		"\\",
		"\"",
		"'",
		"/*",
		"*/",
		"//",
		"\n#define ",
		"\n#pragma ",
		"unroll ",
		"clang loop ",
		"_Pragma(\"",
		"\")",
		"\n#if ",
		"\n#else",
		"\n#endif",
		" for ",
		";",
		"__builtin_expect(",
		"[[",
		"]]",
		"R\"(",
	};
	size_t nr_sites = 0;

	srand48(6);
	for (int i = 0; i < 20000; i++) {
		char source[1024] = "", *end = source, *text;
		struct cqs_sites sites;
		unsigned int lines;

		for (int part = 0; part < 30; part++)
			end = stpcpy(end, parts[lrand48() % ARRAY_SIZE(parts)]);
		sites = find(source);
		text = cqs_variant_without(source, "a.c", NULL);
		lines = count_lines(text);
		free(text);
		cqs_each(site, sites) {
			text = cqs_variant_without(source, "a.c", site);
			assert_int_equal(count_lines(text), lines);
			free(text);
		}
		free(cqs_variant_marked(source, "a.c", &sites));
		nr_sites += sites.nr;
		cqs_sites_free(&sites);
	}
	assert_true(nr_sites > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_only_looks_like_a_hint_is_no_site),
		cmocka_unit_test(hints_are_found_however_they_are_laid_out),
		cmocka_unit_test(the_function_is_named_among_attributes_and_conditionals),
		cmocka_unit_test(builtins_and_attributes_need_no_option),
		cmocka_unit_test(a_macro_that_only_wraps_a_hint_is_one),
		cmocka_unit_test(operators_and_constructors_are_functions),
		cmocka_unit_test(a_pragma_keeps_its_other_clauses),
		cmocka_unit_test(no_edit_of_any_text_moves_a_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
