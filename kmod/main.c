// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "callchain/capture.h"
#include "control/control.h"
#include "iser/conn.h"
#include "lib/hint.h"

static bool watch;
module_param(watch, bool, 0444);
MODULE_PARM_DESC(watch, "Watch every device from the start");

static int __init cqs_init(void)
{
	static const struct cqs_watch_set everything __initconst = { .all = true };
	int err;

	err = cqs_hints_init();
	if (err)
		return err;
	err = cqs_capture_init();
	if (err)
		goto err_hints;
	err = cqs_conns_init();
	if (err)
		goto err_capture;
	err = cqs_watch_init();
	if (err)
		goto err_conns;
	cqs_clients_init();
	if (watch)
		err = cqs_watch_start(&cqs_lasting_watch, &everything);
	if (err)
		goto err_clients;
	err = cqs_netlink_init();
	if (err)
		goto err_clients;
	/* Last, since a failed load frees the module even if one of these files is open. */
	cqs_debugfs_init();
	return 0;

err_clients:
	cqs_clients_exit();
	cqs_watch_exit();
err_conns:
	cqs_conns_exit();
err_capture:
	cqs_capture_exit();
err_hints:
	cqs_hints_exit();
	return err;
}

static void __exit cqs_exit(void)
{
	cqs_debugfs_exit();
	cqs_netlink_exit();
	cqs_clients_exit();
	cqs_watch_exit();
	cqs_conns_exit();
	cqs_capture_exit();
	cqs_hints_exit();
}

module_init(cqs_init);
module_exit(cqs_exit);
MODULE_DESCRIPTION("Flight recorder and load tester for kernel RDMA");
MODULE_LICENSE("GPL");
MODULE_VERSION(CQS_VERSION);
#ifdef CQS_RDMA_DIR
MODULE_INFO(rdma_dir, CQS_RDMA_DIR);
#endif
