// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "audit/flags.h"
#include "util/prefix.h"
#include "util/text.h"

#define MAX_NESTING 8

/* They keep copies, or compile where our standard input is not. */
static const char *const launchers[] = { "ccache", "sccache", "distcc", "icecc", NULL };

/* What chooses the compiler's output, or makes it write more. */
static const char *const dropped[] = {
	"-[cSE]",
	"-o?*",
	"--output=*",
	"-M*",
	"--write-*dependencies",
	"-save-temps*",
	"--save-temps*",
	"-save-stats*",
	"-fdump-*",
	"-fopt-info*",
	"-ftime-trace*",
	"-fsave-optimization-record*",
	"-foptimization-record-file=*",
	"-fprofile-note=*",
	"-fproc-stat-report*",
	"-fdiagnostics-format=*",
	"-fdiagnostics-color*",
	"-fcolor-diagnostics",
	"-gsplit-dwarf*",
	"-flto*",
	/* The other inputs of a command that links too. */
	"[!-]*.[aco]",
	"--",
	NULL,
};

static const char *const dropped_with_argument[] = {
	"-o",
	"--output",
	"-M[FTQJ]",
	"-aux-info",
	"-dumpdir",
	"-dumpbase",
	"-dumpbase-ext",
	"--serialize-diagnostics",
	"-serialize-diagnostics",
	NULL,
};

/* Their argument is no flag of the compiler's. */
static const char *const kept_with_argument[] = { "-mllvm",   "-Xclang", "-Xassembler", "-include",
						  "-imacros", "-I",	 "-D",		NULL };

static const char *const added[] = {
	/* A warning that a hint had hidden must not be an error. */
	"-w",
	/* Thus a change in one function does not move the next. */
	"-ffunction-sections",
	"-fdata-sections",
	/* Every compile must be as the last was. */
	"-frandom-seed=0",
	"-D__DATE__=\"Jan  1 1970\"",
	"-D__TIME__=\"00:00:00\"",
	"-D__TIMESTAMP__=\"Thu Jan  1 00:00:00 1970\"",
	/* By a name, so that no header is sought in the current folder. */
	"/proc/self/fd/0",
	NULL,
};

static bool matches(const char *word, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, word, 0))
		patterns++;
	return *patterns;
}

/* Puts the arguments in a response file in place of its name. */
static void add_expanded(struct cqs_argv *argv, const char *word, const char *directory, int depth)
{
	struct cqs_argv inner;
	char *path, *text;

	if (*word != '@')
		return cqs_argv_add(argv, word);
	path = word[1] == '/' ? cqs_format("%s", word + 1) :
				cqs_format("%s/%s", directory, word + 1);
	if (depth == MAX_NESTING)
		cqs_die("response files are nested more than %d deep, at %s", MAX_NESTING, path);
	text = cqs_text_read(path);
	for (char *at = text; (at = strpbrk(at, "\r\n"));)
		*at = ' ';
	inner = cqs_argv_split(text);
	cqs_each(each, inner)
		add_expanded(argv, *each, directory, depth + 1);
	cqs_argv_free(&inner);
	free(text);
	free(path);
}

/* Of -Wp,A,B or -Wa,A,B, keeps all but dependency files and listings. */
static void add_passed_on(struct cqs_argv *argv, char *list)
{
	static const char *const with_file[] = { "-MD", "-MMD", "-M[FTQ]", "--MD", NULL };
	static const char *const writing[] = { "-M*", "--MD=*", "-a*=*", NULL };
	const char *tool = strsep(&list, ",");

	while (list) {
		const char *flag = strsep(&list, ",");

		if (matches(flag, with_file))
			strsep(&list, ",");
		else if (!matches(flag, writing))
			cqs_push(*argv, cqs_format("%s,%s", tool, flag));
	}
}

static void add_harmless(struct cqs_argv *argv, const struct cqs_argv *flags)
{
	for (size_t i = 0; i < flags->nr; i++) {
		char *flag = flags->at[i];

		if (matches(flag, dropped_with_argument)) {
			i++;
		} else if (cqs_starts_with(flag, "-Wp,") || cqs_starts_with(flag, "-Wa,")) {
			add_passed_on(argv, flag);
		} else if (matches(flag, kept_with_argument) && i + 1 < flags->nr) {
			cqs_argv_add(argv, flag);
			cqs_argv_add(argv, flags->at[++i]);
		} else if (!matches(flag, dropped)) {
			cqs_argv_add(argv, flag);
		}
	}
}

static const char *language_of(const char *source)
{
	static const char *const plus_plus[] = { "*.cc", "*.cpp", "*.cxx", NULL };

	return matches(source, plus_plus) ? "-xc++" : "-xc";
}

/* Debug information only slows a compile, except that BPF's CO-RE does not compile without it. */
static bool needs_debug_info(const struct cqs_argv *argv)
{
	static const char *const bpf[] = { "bpf*", "--target=bpf*", "*/bpf-*gcc*", NULL };

	cqs_each(word, *argv) {
		if (matches(*word, bpf))
			return true;
	}
	return false;
}

/* All before the first flag or input is the compiler: "env LANG=C gcc", "zig cc". */
static bool ends_compiler(const char *word)
{
	return strchr("-@", *word) || matches(word, dropped);
}

struct cqs_argv cqs_flags_rewrite(const struct cqs_compile_command *command)
{
	const char *source = command->argv.at[command->source_at];
	int folder_len = (int)(basename(source) - source);
	size_t first = matches(basename(command->argv.at[0]), launchers) && command->source_at > 1;
	struct cqs_argv argv = {}, flags = {};

	while (first < command->source_at && (!argv.nr || !ends_compiler(command->argv.at[first])))
		cqs_argv_add(&argv, command->argv.at[first++]);
	cqs_argv_add(&argv, language_of(source));
	cqs_push(argv, cqs_format("-iquote%.*s", folder_len ?: 1, folder_len ? source : "."));
	for (size_t i = first; i < command->argv.nr; i++) {
		if (i != command->source_at)
			add_expanded(&flags, command->argv.at[i], command->directory, 0);
	}
	add_harmless(&argv, &flags);
	if (!needs_debug_info(&argv))
		cqs_argv_add(&argv, "-g0");
	for (const char *const *flag = added; *flag; flag++)
		cqs_argv_add(&argv, *flag);
	cqs_argv_free(&flags);
	return argv;
}

bool cqs_flags_optimize(const struct cqs_argv *argv)
{
	bool optimizes = false;

	cqs_each(word, *argv) {
		if (cqs_starts_with(*word, "-O"))
			optimizes = strcmp(*word, "-O0") != 0;
	}
	return optimizes;
}
