// SPDX-License-Identifier: GPL-2.0
/* The module's parameter "driver", which runs the suites under a personality of the fake device. */
#include <linux/module.h>

#include "peer.h"

/* KUnit's own filter takes a single glob. It reads this list only once the module is live. */
static void keep_suites_on_the_rig(struct module *module)
{
	int nr = 0;

	for (int i = 0; i < module->num_kunit_suites; i++) {
		struct kunit_suite *suite = module->kunit_suites[i];

		if (suite->init == rig_begin_case || suite->init == peer_begin_case)
			module->kunit_suites[nr++] = suite;
	}
	module->num_kunit_suites = nr;
}

static int set_driver(const char *name, const struct kernel_param *param)
{
	fake_driver = fake_driver_named(name);
	if (!fake_driver)
		return -EINVAL;
	if (fake_driver->id != RDMA_DRIVER_UNKNOWN)
		keep_suites_on_the_rig(THIS_MODULE);
	return 0;
}

static const struct kernel_param_ops driver_ops = { .set = set_driver };

module_param_cb(driver, &driver_ops, NULL, 0);
MODULE_PARM_DESC(driver, "The personality of the fake device (default plain)");
