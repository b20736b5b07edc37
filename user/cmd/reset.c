// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "kernel/family.h"

static const struct argp argp = {
	.doc = "Clear the module's counts, incidents and events. Watching goes on, and what is "
	       "outstanding stays listed.\v"
	       "Example:\n"
	       "  cqscope reset; fio job.fio; cqscope stat",
};

int cqs_cmd_reset(int argc, char **argv)
{
	cqs_command_parse(&argp, argc, argv, NULL);
	cqs_kernel_do(CQS_CMD_RESET, NULL);
	if (cqs_wants_json)
		puts("{}");
	return 0;
}
