// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/source.h"
#include "output/chains.h"

static const struct argp argp = {
	.doc = "Show who posts work requests, by call chain.\v"
	       "Examples:\n"
	       "  cqscope chains --owner nvme_rdma\n"
	       "  cqscope chains --format folded | flamegraph.pl >chains.svg\n"
	       "  cqscope chains --format pprof >chains.pb.gz && go tool pprof chains.pb.gz\n"
	       "  cqscope chains --from capture.json --debug-dir ~/linux",
	.children = (const struct argp_child[]){ { &cqs_chains_argp }, { &cqs_source_argp }, {} },
};

int cqs_cmd_chains(int argc, char **argv)
{
	cqs_command_parse(&argp, argc, argv, NULL);
	cqs_chains_show(cqs_source_chains(), cqs_wants_json);
	return 0;
}
