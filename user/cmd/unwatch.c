// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "kernel/family.h"
#include "live/live.h"
#include "output/devices.h"

static const struct argp argp = {
	.doc = "Stop recording, and take the hooks out. What was recorded stays readable. A running "
	       "'cqscope watch -- COMMAND' or 'cqscope top' keeps its devices watched.\v"
	       "Example:\n"
	       "  cqscope unwatch; cqscope stat",
};

int cqs_cmd_unwatch(int argc, char **argv)
{
	struct cqs_recording *recording = cqs_live_new();

	cqs_command_parse(&argp, argc, argv, NULL);
	cqs_kernel_do(CQS_CMD_UNWATCH, NULL);
	cqs_live_status(recording);
	cqs_command_print(&cqs_status_devices_type, &recording->stat.status, cqs_devices_print);
	cqs_recording_free(recording);
	return 0;
}
