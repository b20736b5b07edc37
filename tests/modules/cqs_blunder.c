// SPDX-License-Identifier: GPL-2.0
/*
 * Gives the stock consumer that 'victim' names a mistake of its own. Unlike those of cqs_spoil, its
 * probes lie on cqscope's hooks, which so see the faulty request.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>

#define UNUSED_INDEX 0x550000

static char victim[MODULE_NAME_LEN];
module_param_string(victim, victim, sizeof(victim), 0644);

static int no_access;
module_param(no_access, int, 0644);
MODULE_PARM_DESC(no_access, "Take these flags from the next registration");

static int wrong_rkey;
module_param(wrong_rkey, int, 0644);
MODULE_PARM_DESC(wrong_rkey, "Give the next RDMA WRITE a key that was never given out");

static int before_hook(struct kprobe *probe, struct pt_regs *regs)
{
	const struct ib_qp *qp = (void *)regs_get_kernel_argument(regs, 0);
	struct ib_send_wr *wr = (void *)regs_get_kernel_argument(regs, 1);

	if (!qp->pd->res.kern_name || !sysfs_streq(victim, qp->pd->res.kern_name))
		return 0;
	for (; wr; wr = wr->next) {
		if (wr->opcode == IB_WR_REG_MR)
			container_of(wr, struct ib_reg_wr, wr)->access &= ~xchg(&no_access, 0);
		else if (wr->opcode == IB_WR_RDMA_WRITE && wr->num_sge && xchg(&wrong_rkey, 0))
			container_of(wr, struct ib_rdma_wr, wr)->rkey ^= UNUSED_INDEX;
	}
	return 0;
}

static struct kprobe probe = { .symbol_name = "cqs_hook_post_send", .pre_handler = before_hook };

static int __init blunder_init(void)
{
	return register_kprobe(&probe);
}

static void __exit blunder_exit(void)
{
	unregister_kprobe(&probe);
}

module_init(blunder_init);
module_exit(blunder_exit);
MODULE_DESCRIPTION("Makes a stock consumer post faulty requests, for cqscope's tests");
MODULE_LICENSE("GPL");
