// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "cmd/filter.h"
#include "kernel/family.h"
#include "output/hints.h"

struct options {
	struct cqs_request request;
	struct cqs_filter modules;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
	static const char *const words[] = { "off", "on" };
	struct options *options = state->input;

	if (key == 'm')
		cqs_filter_add(&options->modules, "module", text);
	else if (key == ARGP_KEY_ARG && !state->arg_num)
		cqs_request_set(&options->request, CQS_A_COUNTING,
				cqs_command_choice("the argument", text, words, ARRAY_SIZE(words)));
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "module", 'm', "MODULE,...", 0, "Show only the hints of these modules" },
			{},
		},
	.parser = parse,
	.args_doc = "[on|off]",
	.doc = "Count how often each branch hint is right, or show the counts, worst first. "
	       "'cqscope reset' clears them. It counts in cqscope's iSER handlers, and in any module "
	       "that was built with the header count_hints.h, which is installed in include/cqscope.\v"
	       "Examples:\n"
	       "  cqscope hints on; cqscope load --address 192.0.2.1; cqscope hints\n"
	       "  make KCFLAGS='-include /usr/local/include/cqscope/count_hints.h'\n"
	       "  cqscope hints on; insmod nvme-rdma.ko; fio job.fio; cqscope hints -m nvme_rdma",
};

static void require_module(const struct cqs_hint_list *sites, const char *module)
{
	cqs_list_for_each(hint, sites) {
		if (cqs_filter_passes(&(struct cqs_filter){ &module, 1 }, hint->module))
			return;
	}
	cqs_die("no module named %s has counted hints\n"
		"build it with count_hints.h, as 'cqscope hints --help' shows, and load it",
		module);
}

static void read_sites(struct cqs_pool *pool, const struct cqs_filter *modules,
		       struct cqs_hint_list *sites)
{
	cqs_kernel_dump(CQS_CMD_HINTS, NULL, pool, &cqs_hint_type, sites);
	/* The first release of the module had only its own, and did not say so. */
	cqs_list_for_each(hint, sites)
		hint->module = hint->module ?: CQS_GENL_NAME;
	cqs_list_for_each(module, modules)
		require_module(sites, *module);
	cqs_list_keep(hint, sites, cqs_filter_passes(modules, hint->module));
}

int cqs_cmd_hints(int argc, char **argv)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct options options = {};
	struct cqs_hints hints;
	bool switches;

	cqs_command_parse(&argp, argc, argv, &options);
	switches = options.request.at[CQS_A_COUNTING].given;
	if (switches && options.modules.nr)
		cqs_die_usage("counting is on or off for all modules at once\nleave out --module");
	if (switches)
		cqs_kernel_do(CQS_CMD_HINTS, &options.request);
	cqs_kernel_get(CQS_CMD_STATUS, NULL, pool, &cqs_hints_type, &hints);
	if (!switches)
		read_sites(pool, &options.modules, &hints.sites);
	cqs_command_print(&cqs_hints_type, &hints, cqs_hints_print);
	cqs_pool_free(pool);
	return 0;
}
