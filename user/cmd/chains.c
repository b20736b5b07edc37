// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/source.h"
#include "output/chains.h"

static const struct argp_child children[] = { { &cqs_source_argp }, {} };

static const struct argp argp = {
	.doc = "Show who posts work requests, by call chain.\v"
	       "Examples:\n"
	       "  cqscope chains\n"
	       "  cqscope chains --json | jq '.chains[0].frames'",
	.children = children,
};

int cqs_cmd_chains(int argc, char **argv)
{
	cqs_command_parse(&argp, argc, argv, NULL);
	cqs_command_show(cqs_source_chains(), cqs_chains_print);
	return 0;
}
