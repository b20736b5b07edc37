// SPDX-License-Identifier: GPL-2.0
#include "cmd/job.h"
#include "util/units.h"
#include "util/wait.h"

#define POLL_NS (200 * NSEC_PER_MSEC)
#define ISCSI_PORT 3260

static const struct argp_option options[] = {
	{ "address", CQS_SETS(ADDRESS), "ADDRESS[:PORT]", 0,
	  "Listen on this address of a local RDMA device (port 3260 by default)" },
	{ "target", CQS_SETS(TARGET_NAME), "IQN", 0, "The target's name" },
	{ "size", CQS_SETS(SIZE), "SIZE", 0, "Of its disk, LUN 0 (default 64MiB)" },
	{ "connections", CQS_SETS(CONNECTIONS), "N", 0, "Admit so many at once (default 64)" },
	{ "timeout", CQS_SETS(TIMEOUT), "TIME", 0,
	  "For a login, and before a silent initiator is pinged and then dropped (default 30s)" },
	{ "local-invalidate", CQS_SETS(LOCAL_INVALIDATE), NULL, 0, "Never Send with Invalidate" },
	{},
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = state->input;
	return cqs_job_parse(state->input, options, key, text);
}

static const struct argp argp = {
	.options = options,
	.parser = parse,
	.doc = "Be an iSER target with one disk in RAM, until interrupted. There is no "
	       "authentication: whoever reaches the address can read and write the disk.\v"
	       "Example:\n"
	       "  cqscope serve --address 192.0.2.1 --target iqn.2026-12.com.example:ram\n"
	       "and on the initiator:\n"
	       "  iscsiadm -m discovery -t sendtargets -I iser -p 192.0.2.1 --login",
	.children = (const struct argp_child[]){ { &cqs_fault_argp, 0, "Faults:", 1 }, {} },
};

static void announce(const struct cqs_job *job)
{
	json_t *settings = cqs_job_settings(job), *line = json_pack("{so}", "settings", settings);

	if (cqs_wants_json)
		cqs_json_print_line(line);
	else
		printf("Serving %s (%s) on %s port %llu, without authentication. Ctrl-C ends it.\n",
		       cqs_string(settings, "target"), cqs_size_text(cqs_number(settings, "size")),
		       job->portal.host, cqs_number(settings, "port"));
	cqs_flush();
	json_decref(line);
}

static void show_change(const json_t *status, const json_t *before)
{
	if (cqs_wants_json) {
		cqs_json_print_line(status);
		return;
	}
	printf("%llu connected, %llu accepted, %llu failed", cqs_number(status, "connections"),
	       cqs_number(status, "accepted"), cqs_number(status, "errors"));
	if (cqs_number(status, "errors") > cqs_number(before, "errors"))
		printf("; the last: %s", cqs_string(status, "failure"));
	putchar('\n');
	cqs_flush();
}

static void follow(void)
{
	json_t *before = NULL;
	bool goes_on;

	do {
		json_t *status;

		goes_on = cqs_wait(-1, cqs_now_ns() + POLL_NS);
		status = cqs_kernel_call(CQS_CMD_SERVE_STATUS, NULL);
		if (cqs_number(status, "accepted") && !json_equal(status, before))
			show_change(status, before);
		if (cqs_flag(status, "done"))
			cqs_die("the target's device or address has been removed");
		json_decref(before);
		before = status;
	} while (goes_on);
	json_decref(before);
}

int cqs_cmd_serve(int argc, char **argv)
{
	struct cqs_job job = {};

	cqs_request_set(&job.request, CQS_A_SIZE, CQS_DEFAULT_DISK_SIZE);
	cqs_command_parse(&argp, argc, argv, &job);
	if (!job.request.at[CQS_A_ADDRESS].given || !job.request.at[CQS_A_TARGET_NAME].given)
		cqs_die_usage(
			"both --address and --target are needed\n"
			"for example: cqscope serve --address 192.0.2.1 --target iqn.2026-12.com.example:ram");
	cqs_request_set(&job.request, CQS_A_PORT, job.portal.port ?: ISCSI_PORT);

	cqs_wait_catch_signals();
	cqs_job_start(&job, CQS_CMD_SERVE_START);
	announce(&job);
	follow();
	cqs_kernel_call(CQS_CMD_SERVE_STOP, NULL);
	return 0;
}
