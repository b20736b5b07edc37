// SPDX-License-Identifier: GPL-2.0
#include "cmd/chain_options.h"
#include "cmd/command.h"
#include "cmd/source.h"

static const struct argp argp = {
	.args_doc = "[FILE]",
	.doc = "Show who posts work requests, by call chain.\v"
	       "Examples:\n"
	       "  cqscope chains --owner nvme_rdma\n"
	       "  cqscope chains --format folded | flamegraph.pl >chains.svg\n"
	       "  cqscope chains --format pprof >chains.pb.gz && go tool pprof chains.pb.gz\n"
	       "  cqscope chains capture.json --debug-dir ~/linux",
	.children = (const struct argp_child[]){ { &cqs_chains_argp }, { &cqs_source_argp }, {} },
};

int cqs_cmd_chains(int argc, char **argv)
{
	struct cqs_recording *recording;
	struct cqs_chains *chains;

	cqs_command_parse(&argp, argc, argv, NULL);
	recording = cqs_source_open(cqs_live_chains);
	chains = cqs_chains_choose(recording);
	cqs_source_name_frames(recording, &cqs_chains_type, chains);
	cqs_chains_show(chains, &cqs_chains_type, chains);
	cqs_recording_free(recording);
	return 0;
}
