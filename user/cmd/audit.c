// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <sched.h>
#include <unistd.h>

#include "audit/audit.h"
#include "audit/print.h"
#include "cmd/command.h"
#include "util/units.h"
#include "util/wait.h"

#define MAX_JOBS 1024
#define LOG_EVERY_NS (2 * NSEC_PER_SEC)

enum {
	KEY_JOBS = CQS_LONG_ONLY,
	KEY_OBJDUMP,
	KEY_HEADER,
	KEY_NO_HEADERS,
	KEY_ENTRY,
};

struct request {
	const char *path;
	struct cqs_audit_options audit;
};

static bool is_identifier(const char *text)
{
	const char *end = text;

	while (isalnum((u8)*end) || *end == '_')
		end++;
	return end > text && !*end && !isdigit((u8)*text);
}

static void add_macros(struct cqs_argv *macros, char *list)
{
	while (list) {
		const char *name = strsep(&list, ",");

		name += strspn(name, " ");
		if (!is_identifier(name))
			cqs_die_usage("--macro cannot be '%s'\ngive only the macro's name", name);
		cqs_argv_add(macros, name);
	}
}

/* N, or HEADER:N. */
static void add_line(struct cqs_unit_options *unit, char *text)
{
	char *colon = strrchr(text, ':');

	if (colon)
		*colon = '\0';
	cqs_push(unit->lines,
		 { colon ? text : NULL,
		   cqs_units_argument(CQS_COUNT, "line", colon ? colon + 1 : text, 1, UINT_MAX) });
}

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;
	struct cqs_audit_options *audit = &request->audit;

	if (key == 'm')
		add_macros(&audit->unit.macros, text);
	else if (key == 'l')
		add_line(&audit->unit, text);
	else if (key == KEY_HEADER)
		cqs_argv_add(&audit->unit.headers, text);
	else if (key == KEY_NO_HEADERS)
		audit->unit.skips_own_headers = true;
	else if (key == KEY_ENTRY)
		audit->build.entry = cqs_units_argument(CQS_COUNT, "entry", text, 1, UINT_MAX);
	else if (key == 'p')
		audit->build.path = text;
	else if (key == 'C')
		audit->build.directory = text;
	else if (key == 'd')
		audit->diff.disassemble = true;
	else if (key == KEY_OBJDUMP)
		audit->diff.disassembler = text;
	else if (key == KEY_JOBS)
		audit->nr_jobs = cqs_units_argument(CQS_COUNT, "jobs", text, 1, MAX_JOBS);
	else if (key == 'q')
		audit->progress = NULL;
	else if (key == ARGP_KEY_ARG && !state->arg_num)
		request->path = text;
	else if (key == ARGP_KEY_NO_ARGS)
		argp_error(state, "give a C file");
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option options[] = {
	{ "macro", 'm', "NAME", 0, "Take this macro for a hint too; may be repeated" },
	{ "line", 'l', "[HEADER:]N", 0, "Try only the hints on this line; may be repeated" },
	{ "header", KEY_HEADER, "NAME", 0,
	  "Also try the hints in this header of the kernel or a library; may be repeated" },
	{ "no-headers", KEY_NO_HEADERS, NULL, 0, "Leave out the hints in the file's own headers" },
	{ "build", 'p', "PATH", 0,
	  "The build's folder, or the .cmd file or compile_commands.json itself" },
	{ "entry", KEY_ENTRY, "N", 0,
	  "Take the Nth of the file's commands in compile_commands.json" },
	{ "directory", 'C', "FOLDER", 0, "Run the command here: for a module, in the headers" },
	{ "disassemble", 'd', NULL, 0, "Show each change, side by side" },
	{ "objdump", KEY_OBJDUMP, "PROGRAM", 0, "Disassemble with this objdump" },
	{ "jobs", KEY_JOBS, "N", 0, "So many compiles at once (default: one for each CPU)" },
	{ "quiet", 'q', NULL, 0, "Show no progress" },
	{},
};

static const struct argp argp = {
	options,
	parse,
	"FILE.c [-- COMPILER FLAG...]",
	"Compile a file without each branch hint and unroll pragma in turn, also those in its own "
	"headers, and report which of them change its code.\v"
	"Hints are likely(), unlikely(), __builtin_expect(), [[likely]] and [[unlikely]]. "
	"The command is the file's own, from Kbuild's .cmd file or from compile_commands.json, "
	"unless one follows '--'. Nothing is written in the file's tree.\n\n"
	"Examples:\n"
	"  cqscope audit drivers/infiniband/ulp/isert/ib_isert.c\n"
	"  cqscope audit --build ../out --macro LIKELY --line 120 -d src/ring.c\n"
	"  cqscope audit filter.bpf.c -- clang -target bpf -O2",
};

/* A terminal gets one line that is rewritten; a log gets a new one now and then. */
static void show_progress(size_t done, size_t all)
{
	static u64 next_ns;

	if (isatty(STDERR_FILENO)) {
		fputs("\033[K", stderr);
		if (done < all)
			fprintf(stderr, "%zu of %zu hints tried\r", done, all);
	} else if (cqs_now_ns() >= next_ns) {
		if (done)
			fprintf(stderr, "%zu of %zu hints tried\n", done, all);
		next_ns = cqs_now_ns() + LOG_EVERY_NS;
	}
}

static size_t count_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? MAX_JOBS : CPU_COUNT(&cpus);
}

/* Ends the arguments at a "--" that follows the file, and returns what comes after it. */
static char **cut_command(int *argc, char **argv)
{
	for (int i = 2; i + 2 <= *argc; i++) {
		if (!strcmp(argv[i], "--")) {
			*argc = i;
			return argv + i + 1;
		}
	}
	return NULL;
}

int cqs_cmd_audit(int argc, char **argv)
{
	struct request request = { .audit = { .nr_jobs = count_cpus(),
					      .progress = show_progress } };
	const json_t *site;
	json_t *model;
	int status = 0;

	request.audit.build.command = cut_command(&argc, argv);
	cqs_command_parse(&argp, argc, argv, &request);
	if (request.audit.build.command && request.audit.build.path)
		cqs_die_usage("--build and -- both give the compile command\ngive one of them");
	model = cqs_audit(request.path, &request.audit);
	cqs_for_each(site, json_object_get(model, "sites")) {
		if (json_object_get(site, "error"))
			status = CQS_EXIT_FAILED;
	}
	cqs_command_show(model, cqs_print_audit);
	cqs_argv_free(&request.audit.unit.macros);
	cqs_argv_free(&request.audit.unit.headers);
	free(request.audit.unit.lines.at);
	return status;
}
