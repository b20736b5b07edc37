// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "kernel/family.h"
#include "model/live.h"
#include "output/devices.h"

static const struct argp argp = {
	.doc = "Stop recording, and take the hooks out. What was recorded stays readable. A running "
	       "'cqscope watch -- COMMAND' or 'cqscope top' keeps its devices watched.\v"
	       "Example:\n"
	       "  cqscope unwatch; cqscope stat",
};

int cqs_cmd_unwatch(int argc, char **argv)
{
	cqs_command_parse(&argp, argc, argv, NULL);
	cqs_kernel_call(CQS_CMD_UNWATCH, NULL);
	cqs_command_show(cqs_live_devices(), cqs_devices_print);
	return 0;
}
