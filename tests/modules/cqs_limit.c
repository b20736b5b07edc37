// SPDX-License-Identifier: GPL-2.0
/*
 * Makes Soft-RoCE a stricter adapter for one consumer, the module named by 'victim'. Its new QPs
 * get 'send_sge' scatter entries, unless that is 0. It can allocate 'mrs' more memory regions,
 * unless that is negative. The probes lie in the driver, below the hooks of cqscope.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>

static char victim[MODULE_NAME_LEN];
module_param_string(victim, victim, sizeof(victim), 0644);

static unsigned int send_sge;
module_param(send_sge, uint, 0644);

static int mrs = -1;
module_param(mrs, int, 0644);

static bool is_victims(const struct ib_pd *pd)
{
	return pd && pd->res.kern_name && sysfs_streq(victim, pd->res.kern_name);
}

static int narrow_qp(struct kprobe *probe, struct pt_regs *regs)
{
	/* Where create_qp() returns the QP, it is given only the PD. */
	const bool is_qp =
		__same_type(((struct ib_device_ops *)NULL)->create_qp(NULL, NULL, NULL), int);
	const void *first = (void *)regs_get_kernel_argument(regs, 0);
	struct ib_qp_init_attr *attr = (void *)regs_get_kernel_argument(regs, 1);

	if (send_sge && is_victims(is_qp ? ((const struct ib_qp *)first)->pd : first))
		attr->cap.max_send_sge = send_sge;
	return 0;
}

/* Past the ration, the call asks for a type of region that the driver refuses with EINVAL. */
static int ration_mrs(struct kprobe *probe, struct pt_regs *regs)
{
	if (!is_victims((void *)regs_get_kernel_argument(regs, 0)))
		return 0;
	if (mrs > 0)
		mrs--;
	else if (!mrs)
		regs->si = IB_MR_TYPE_INTEGRITY;
	return 0;
}

static struct kprobe *probes[] = {
	&(struct kprobe){ .symbol_name = "rxe_create_qp", .pre_handler = narrow_qp },
	&(struct kprobe){ .symbol_name = "rxe_alloc_mr", .pre_handler = ration_mrs },
};

static int __init limit_init(void)
{
	return register_kprobes(probes, ARRAY_SIZE(probes));
}

static void __exit limit_exit(void)
{
	unregister_kprobes(probes, ARRAY_SIZE(probes));
}

module_init(limit_init);
module_exit(limit_exit);
MODULE_DESCRIPTION("Gives one consumer fewer scatter entries or memory regions");
MODULE_LICENSE("GPL");
