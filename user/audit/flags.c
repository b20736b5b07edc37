// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "audit/flags.h"
#include "util/prefix.h"
#include "util/text.h"

#define MAX_NESTING 8

/* They keep copies, or compile on another machine. */
static const char *const launchers[] = { "ccache", "sccache", "distcc", "icecc", NULL };

/* What chooses the compiler's output, or makes it write more. */
static const char *const dropped[] = {
	"-[cSEPH]",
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
	"[!-]*.[acoS]",
	"[!-]*.so",
	"[!-]*.cc",
	"[!-]*.c[px][px]",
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
	"-include-pch",
	NULL,
};

/* Their argument is no flag of the compiler's. */
static const char *const kept_with_argument[] = { "-mllvm", "-Xclang", "-Xassembler", "-D", NULL };

/* Their argument is a folder of headers, or a header, and may be joined to them. */
static const char *const with_folder[] = { "-I", "-iquote", "-isystem", "-idirafter", NULL };
static const char *const with_header[] = { "-include", "-imacros", NULL };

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
	path = cqs_path_from(directory, word + 1);
	if (depth == MAX_NESTING)
		cqs_die("response files are nested more than %d deep, at %s", MAX_NESTING, path);
	text = cqs_text_read(path);
	for (char *at = text; (at = strpbrk(at, "\r\n"));)
		*at = ' ';
	inner = cqs_argv_take(&(const char *){ text });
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

/* The option that @flag is or begins with, if that takes a path. */
static const char *path_option(const char *flag)
{
	const char *const *lists[] = { with_folder, with_header };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const char *const *option = lists[i]; *option; option++) {
			if (cqs_starts_with(flag, *option) && flag[strlen(*option)] != '-')
				return *option;
		}
	}
	return NULL;
}

/* A header's own name stays: if it is a link, what it includes is sought beside the link. */
static char *resolve(const char *directory, const char *name, bool is_header)
{
	char *path = cqs_path_from(directory, name), *real = NULL;

	if (!is_header) {
		real = realpath(path, NULL);
	} else if (!access(path, F_OK)) {
		char *slash = strrchr(path, '/'), *folder;

		*slash = '\0';
		folder = realpath(path, NULL);
		real = folder ? cqs_path_from(folder, slash + 1) : NULL;
		free(folder);
	}
	free(path);
	return real ?: cqs_must(strdup(name));
}

static void add_harmless(struct cqs_argv *argv, const struct cqs_argv *flags, const char *directory)
{
	for (size_t i = 0; i < flags->nr; i++) {
		/* CMake passes a precompiled header as -Xclang -include -Xclang FILE. */
		bool wrapped = i + 3 < flags->nr && !strcmp(flags->at[i], "-Xclang") &&
			       cqs_starts_with(flags->at[i + 1], "-include");
		char *flag = flags->at[i + wrapped];
		const char *option = path_option(flag);

		i += wrapped ? 2 : 0;
		if (matches(flag, dropped_with_argument)) {
			i++;
		} else if (option && (flag[strlen(option)] || i + 1 < flags->nr)) {
			const char *name = flag[strlen(option)] ? flag + strlen(option) :
								  flags->at[++i];

			cqs_argv_add(argv, option);
			cqs_push(*argv, resolve(directory, name, matches(option, with_header)));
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

/* Left to itself, the compiler would precompile a header. */
static void add_language(struct cqs_flags *flags, const char *source)
{
	static const char *const plus_plus[] = { "*.hh", "*.h[px][px]", "*++*", NULL };
	const char *compiler = flags->compiler.at[flags->compiler.nr - 1];

	if (matches(basename(source), plus_plus) || matches(basename(compiler), plus_plus))
		cqs_argv_add(&flags->flags, "-xc++");
	else
		cqs_argv_add(&flags->flags, "-xc");
}

/* Debug information only slows a compile, except that BPF's CO-RE does not compile without it. */
static bool needs_debug_info(const struct cqs_argv *argv)
{
	static const char *const bpf[] = { "bpf*", "--target=bpf*", "*/bpf-*gcc*", "*-bpf-*",
					   NULL };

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

struct cqs_flags cqs_flags_rewrite(const struct cqs_compile_command *command)
{
	static const char *const sources[] = { "*.[cC]", "*.cc", "*.c[px+][px+]", NULL };
	const struct cqs_argv *argv = &command->argv;
	const char *source = argv->at[command->source_at];
	struct cqs_argv expanded = {};
	struct cqs_flags flags = {};
	size_t i;

	/* The shell would have put a leading NAME=VALUE in the environment. */
	if (strchr(argv->at[0], '='))
		cqs_argv_add(&flags.compiler, "env");
	for (i = 0; i < command->source_at && (!i || !ends_compiler(argv->at[i])); i++) {
		if (!matches(basename(argv->at[i]), launchers) || i + 1 == command->source_at)
			cqs_argv_add(&flags.compiler, argv->at[i]);
	}
	if (!flags.compiler.nr)
		cqs_argv_add(&flags.compiler, argv->at[0]);
	if (!matches(source, sources))
		add_language(&flags, source);
	for (; i < argv->nr; i++) {
		if (i != command->source_at)
			add_expanded(&expanded, argv->at[i], command->directory, 0);
	}
	add_harmless(&flags.flags, &expanded, command->directory);
	if (!needs_debug_info(&flags.compiler) && !needs_debug_info(&flags.flags))
		cqs_argv_add(&flags.flags, "-g0");
	for (const char *const *flag = added; *flag; flag++)
		cqs_argv_add(&flags.flags, *flag);
	cqs_argv_free(&expanded);
	return flags;
}

void cqs_flags_free(struct cqs_flags *flags)
{
	cqs_argv_free(&flags->compiler);
	cqs_argv_free(&flags->flags);
}

static bool leads_into(const struct cqs_mirror *mirror, const char *option, const char *path)
{
	char *folder;
	bool found;

	if (!matches(option, with_header))
		return matches(option, with_folder) && cqs_mirror_has_folder(mirror, path);
	folder = cqs_format("%.*s", (int)((strrchr(path, '/') ?: path) - path), path);
	found = cqs_mirror_has_folder(mirror, folder);
	free(folder);
	return found;
}

struct cqs_argv cqs_flags_command(const struct cqs_flags *flags, const char *source,
				  const struct cqs_mirror *mirror, const char *root)
{
	struct cqs_argv argv = {};
	const char *before = "";

	cqs_each(argument, flags->compiler)
		cqs_argv_add(&argv, *argument);
	if (root) {
		cqs_argv_add(&argv, "-include");
		cqs_push(argv, cqs_format("%s" CQS_PRELUDE, root));
	}
	cqs_each(flag, flags->flags) {
		bool redirected = root && leads_into(mirror, before, *flag);

		cqs_push(argv, cqs_format("%s%s", redirected ? root : "", *flag));
		before = *flag;
	}
	/* Thus __FILE__ is the same in each compile's mirror. */
	if (root)
		cqs_push(argv, cqs_format("-fmacro-prefix-map=%s=", root));
	cqs_push(argv, cqs_format("%s%s", root ?: "", source));
	return argv;
}

bool cqs_flags_optimize(const struct cqs_flags *flags)
{
	bool optimizes = false;

	cqs_each(flag, flags->flags) {
		if (cqs_starts_with(*flag, "-O"))
			optimizes = strcmp(*flag, "-O0") != 0;
	}
	return optimizes;
}
