// SPDX-License-Identifier: GPL-2.0
/* Holds up a closing netlink socket after it has given up its port id, and before cqscope hears. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/netlink.h>
#include <linux/sched/signal.h>

static unsigned int portid;
module_param(portid, uint, 0644);
MODULE_PARM_DESC(portid, "Sockets with this port id wait until it is changed");

static int socket_closed(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *notice = data;

	while (notice->portid == READ_ONCE(portid) && !fatal_signal_pending(current))
		msleep(20);
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = socket_closed, .priority = INT_MAX };

static int __init linger_init(void)
{
	return netlink_register_notifier(&notifier);
}

static void __exit linger_exit(void)
{
	netlink_unregister_notifier(&notifier);
}

module_init(linger_init);
module_exit(linger_exit);
MODULE_DESCRIPTION("Widens a race between netlink sockets, for cqscope's tests");
MODULE_LICENSE("GPL");
