// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "cmd/job.h"
#include "util/units.h"
#include "util/wait.h"

#define POLL_NS (200 * NSEC_PER_MSEC)
#define ISCSI_PORT 3260

/* Of text: so many lines may come in a row, and then one in each period. */
#define BURST_LINES 30
#define LINE_PERIOD_NS (10 * NSEC_PER_SEC)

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

struct announcement {
	struct cqs_job_settings settings;
};

static const struct cqs_type announcement_type =
	CQS_TYPE(announcement, CQS_OBJECT(announcement, settings, "settings", 0, cqs_job_settings));

static void announce(struct cqs_job_settings settings)
{
	if (cqs_wants_json)
		cqs_print_json_line(&announcement_type, &(struct announcement){ settings });
	else
		printf("Serving %s (%s) on %s port %llu, without authentication. Ctrl-C ends it.\n",
		       settings.target, cqs_size_text(settings.size.value), settings.address,
		       settings.port.value);
	cqs_flush();
}

static bool has_changed(const struct cqs_server_status *now, const struct cqs_server_status *shown)
{
	return now->connections != shown->connections || now->accepted != shown->accepted ||
	       now->errors != shown->errors || (now->done && now->accepted);
}

static void show_change(const struct cqs_server_status *now, const struct cqs_server_status *shown)
{
	if (cqs_wants_json) {
		cqs_print_json_line(&cqs_server_status_type, now);
		return;
	}
	printf("%llu connected, %llu accepted, %llu failed", now->connections, now->accepted,
	       now->errors);
	if (now->errors > shown->errors && now->failure)
		printf("; the last: %s", now->failure);
	putchar('\n');
	cqs_flush();
}

/* Each line uses up a period of the time that has passed, of which only so much is saved. */
static bool take_line(u64 *spent_until_ns)
{
	u64 now_ns = cqs_now_ns(), until_ns = MAX(*spent_until_ns, now_ns) + LINE_PERIOD_NS;

	if (until_ns > now_ns + BURST_LINES * LINE_PERIOD_NS)
		return false;
	*spent_until_ns = until_ns;
	return true;
}

static void follow(void)
{
	struct cqs_server_status now, shown = {};
	u64 spent_until_ns = 0;
	bool goes_on;

	do {
		struct cqs_pool *pool = cqs_pool_new();

		goes_on = cqs_wait(-1, cqs_now_ns() + POLL_NS);
		cqs_kernel_get(CQS_CMD_SERVE_STATUS, NULL, pool, &cqs_server_status_type, &now);
		if (has_changed(&now, &shown) &&
		    (cqs_wants_json || !goes_on || now.done || take_line(&spent_until_ns))) {
			show_change(&now, &shown);
			shown = now;
		}
		cqs_pool_free(pool);
		if (now.done)
			cqs_die("the target's device or address has been removed");
	} while (goes_on);
}

int cqs_cmd_serve(int argc, char **argv)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_job job = {};
	const char *refusal;

	cqs_request_set(&job.request, CQS_A_SIZE, CQS_DEFAULT_DISK_SIZE);
	cqs_command_parse(&argp, argc, argv, &job);
	if (!job.request.at[CQS_A_ADDRESS].given || !job.request.at[CQS_A_TARGET_NAME].given)
		cqs_die_usage(
			"both --address and --target are needed\n"
			"for example: cqscope serve --address 192.0.2.1 --target iqn.2026-12.com.example:ram");
	cqs_request_set(&job.request, CQS_A_PORT, job.portal.port ?: ISCSI_PORT);

	cqs_wait_catch_signals();
	refusal = cqs_job_start(pool, &job, CQS_CMD_SERVE_START);
	if (refusal)
		cqs_die("%s", refusal);
	announce(cqs_job_settings(&job));
	follow();
	cqs_kernel_do(CQS_CMD_SERVE_STOP, NULL);
	cqs_pool_free(pool);
	return 0;
}
