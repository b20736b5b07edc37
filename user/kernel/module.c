// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <libkmod.h>
#include <string.h>

#include "cqscope.h"
#include "kernel/module.h"
#include "util/base.h"

void cqs_module_load(void)
{
	struct kmod_ctx *context = cqs_must(kmod_new(NULL, NULL));
	struct kmod_module *module;
	int err;

	kmod_set_log_priority(context, 0);
	err = kmod_module_new_from_name(context, CQS_GENL_NAME, &module);
	if (err || !kmod_module_get_path(module))
		cqs_die("the cqscope module is not loaded, and is not installed for this kernel\n"
			"load it (modprobe rdma_cm; insmod cqscope.ko), or install it (make install)");
	err = kmod_module_probe_insert_module(module, 0, NULL, NULL, NULL, NULL);
	if (err == -EPERM)
		cqs_die("the cqscope module is not loaded, and loading it is not permitted\n"
			"run this as root; if you did, 'cqscope doctor' finds the cause");
	if (err)
		cqs_die("the cqscope module could not be loaded: %s\n'cqscope doctor' finds the cause",
			strerror(-err));
	kmod_module_unref(module);
	kmod_unref(context);
}
