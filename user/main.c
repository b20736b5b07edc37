// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/command.h"
#include "cqscope.h"

static const struct command {
	const char *name;
	cqs_command_fn *run;
	const char *summary;
	/* Set in the first command of each group in --help. */
	const char *heading;
} commands[] = {
	{ "why", cqs_cmd_why, "What is wrong, the root cause first",
	  "Find the cause of a failure" },
	{ "incidents", cqs_cmd_incidents, "What failed first, and who posted it" },
	{ "events", cqs_cmd_events, "What happened to connections, QPs and ports" },
	{ "pending", cqs_cmd_pending, "What is still outstanding" },

	{ "run", cqs_cmd_run, "Record a program's verbs, without root or the module", "Record" },
	{ "watch", cqs_cmd_watch, "Start recording the kernel, or record it while a command runs" },
	{ "unwatch", cqs_cmd_unwatch, "Stop recording" },
	{ "reset", cqs_cmd_reset, "Clear what was recorded" },

	{ "stat", cqs_cmd_stat, "Counters and latency", "Measure" },
	{ "top", cqs_cmd_top, "Rates, latency and incidents, full-screen" },
	{ "chains", cqs_cmd_chains, "Which code posts requests, by call chain" },
	{ "profile", cqs_cmd_profile, "Where the kernel spends CPU time, or where tasks wait" },

	{ "save", cqs_cmd_save, "Write all that was recorded to a capture file",
	  "Share a recording" },
	{ "report", cqs_cmd_report, "Show a recording as one web page" },

	{ "load", cqs_cmd_load, "Run an iSER load", "Generate load" },
	{ "serve", cqs_cmd_serve, "Be an iSER target with a disk in RAM" },

	{ "hints", cqs_cmd_hints, "Are a module's branch hints true?",
	  "Check a micro-optimization" },
	{ "audit", cqs_cmd_audit, "Which hints in a C file change its code?" },
	{ "codediff", cqs_cmd_codediff, "Which functions and data differ between two objects?" },
	{ "compare", cqs_cmd_compare, "Do two benchmark results differ in speed?" },

	{ "doctor", cqs_cmd_doctor, "Why cqscope does not work on this machine", "Set up" },
};

/* The man page and the completion take each indented line for a command. */
static void usage(FILE *out)
{
	fputs("Usage: cqscope COMMAND [OPTION...]\n", out);
	fputs("A flight recorder and load tester for RDMA, in the kernel and in programs.\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i].heading)
			fprintf(out, "\n%s:\n", commands[i].heading);
		fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].summary);
	}
	fputs("\n'cqscope COMMAND --help' gives its options and examples.\n", out);
}

static int dispatch(int argc, char **argv)
{
	static char name[32];

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[0], commands[i].name)) {
			snprintf(name, sizeof(name), "cqscope %s", commands[i].name);
			argv[0] = name;
			return commands[i].run(argc, argv);
		}
	}
	cqs_die_usage("there is no command '%s'\n'cqscope --help' lists them", argv[0]);
}

static void *allocate(size_t size)
{
	return cqs_must(malloc(size));
}

int main(int argc, char **argv)
{
	int status = 0;

	setlocale(LC_CTYPE, "");
	json_set_alloc_funcs(allocate, free);
	if (argc < 2) {
		usage(stderr);
		return CQS_EXIT_USAGE;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		status = dispatch(2, (char *[]){ argv[2], "--help", NULL });
	else if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		usage(stdout);
	else if (!strcmp(argv[1], "--version"))
		puts("cqscope " CQS_VERSION);
	else
		status = dispatch(argc - 1, argv + 1);
	cqs_flush();
	return status;
}
