/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CODE_H
#define CQS_CODE_H

#include <linux/module.h>

#include "callchain/store.h"

/* Code that a module is about to lose. Other code may come to its addresses. */
struct cqs_lost_code {
	bool (*within)(unsigned long ip, const struct module *module);
	const struct module *module;
};

/* For a module notifier. A module loses its init code once it is live, and the rest as it goes. */
static inline bool cqs_module_loses_code(unsigned long state, const struct module *module,
					 struct cqs_lost_code *code)
{
	code->within = state == MODULE_STATE_LIVE ? within_module_init : within_module;
	code->module = module;
	return state == MODULE_STATE_LIVE || state == MODULE_STATE_GOING;
}

static inline bool cqs_code_has(const struct cqs_lost_code *code, unsigned long ip)
{
	return code->within(ip, code->module);
}

static inline bool cqs_chain_runs_through(const struct cqs_chain *chain,
					  const struct cqs_lost_code *code)
{
	for (unsigned int i = 0; i < chain->nr; i++) {
		if (cqs_code_has(code, chain->ip[i]))
			return true;
	}
	return false;
}

#endif
