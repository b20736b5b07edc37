// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/source.h"

#include "live/evidence.h"
#include "output/findings.h"
#include "util/units.h"
#include "util/wait.h"

enum {
	OLDER_THAN = CQS_LONG_ONLY
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	struct cqs_why_options *options = state->input;

	if (key != OLDER_THAN)
		return ARGP_ERR_UNKNOWN;
	options->stuck_ns = cqs_units_argument(CQS_TIME, "older-than", text, 1, CQS_MAX_DURATION);
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "older-than", OLDER_THAN, "TIME", 0,
			  "Work that has waited this long is stuck (default 5s)" },
			{},
		},
	.parser = parse,
	.args_doc = "[CAPTURE...]",
	.doc = "Say what is wrong, the root cause first: on this machine, or on those whose captures "
	       "are given. A CAPTURE may be a folder of them. Exits 1 if work has failed or is "
	       "stuck, and 2 if it cannot tell.\v"
	       "Examples:\n"
	       "  cqscope why\n"
	       "  cqscope why host.json target.json\n"
	       "  cqscope why --json captures/ | jq -r '.findings[].code'",
	.children = (const struct argp_child[]){ { &cqs_source_several_argp }, {} },
};

static void read_evidence(struct cqs_recording *recording)
{
	if (!recording->lacks_module && access("/sys/module/" CQS_GENL_NAME, F_OK)) {
		cqs_warn("the module is not loaded, so there is no record of what happened\n"
			 "to keep one: modprobe cqscope watch=1");
		cqs_live_devices_by_sysfs(recording);
		cqs_live_glance(recording);
		recording->read_ns = cqs_known(cqs_wall_ns());
		return;
	}
	cqs_live_status(recording);
	cqs_live_glance(recording);
	cqs_live_evidence(recording);
}

int cqs_cmd_why(int argc, char **argv)
{
	struct cqs_why_options options = { CQS_DEFAULT_STUCK_NS,
					   .fetch_frames = cqs_source_fetch_frames };
	struct cqs_verdict verdict;
	struct cqs_fleet *fleet;
	bool has_failure;

	/* So that a script can tell a failure that was found from one to look. */
	cqs_failure_status = CQS_EXIT_USAGE;
	cqs_command_parse(&argp, argc, argv, &options);
	fleet = cqs_source_open_fleet(read_evidence);
	verdict = cqs_why(fleet, &options);
	has_failure = cqs_verdict_has_failure(&verdict);
	cqs_source_name_parties(&verdict.findings);
	cqs_command_print(&cqs_verdict_type, &verdict, cqs_verdict_print);
	cqs_source_close_fleet(fleet);
	return has_failure ? CQS_EXIT_FAILED : 0;
}
