// SPDX-License-Identifier: GPL-2.0
/*
 * Starts the parts under test once, for all suites. KUnit runs those from a module notifier, where
 * cqs_capture_init() could not register its own.
 */
#include <linux/module.h>

#include "callchain/capture.h"
#include "iser/conn.h"
#include "lib/hint.h"
#include "rig.h"

static const struct part {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	{ cqs_hints_init, cqs_hints_exit },
	{ cqs_capture_init, cqs_capture_exit },
	{ cqs_conns_init, cqs_conns_exit },
	{ rig_init, rig_exit },
};

static size_t nr_started;

static void stop_parts(void)
{
	while (nr_started)
		parts[--nr_started].exit();
}

static int __init start_parts(void)
{
	for (; nr_started < ARRAY_SIZE(parts); nr_started++) {
		int err = parts[nr_started].init();

		if (err) {
			stop_parts();
			return err;
		}
	}
	return 0;
}

module_init(start_parts);
module_exit(stop_parts);
MODULE_DESCRIPTION("KUnit suites for cqscope");
MODULE_LICENSE("GPL");
