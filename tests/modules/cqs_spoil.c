// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a stock consumer's work requests fail. It works inside Soft-RoCE, by kprobes, so that
 * cqscope's hooks see only what the consumer posted.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <rdma/ib_verbs.h>

#define DISARMED (-1)
#define KEY_SPOILER 0x33

static char victim[MODULE_NAME_LEN];
module_param_string(victim, victim, sizeof(victim), 0644);
MODULE_PARM_DESC(victim, "The module whose QPs suffer");

static int rkey_of = DISARMED;
module_param(rkey_of, int, 0644);
MODULE_PARM_DESC(rkey_of, "Spoil the rkey of the next request with this ib_wr_opcode");

static int lkey_of = DISARMED;
module_param(lkey_of, int, 0644);
MODULE_PARM_DESC(lkey_of, "Spoil the lkey of a task's next request with this ib_wr_opcode");

static bool lose_receives;
module_param(lose_receives, bool, 0644);
MODULE_PARM_DESC(lose_receives, "Accept receives without posting them");

static int retries = DISARMED;
module_param(retries, int, 0644);
MODULE_PARM_DESC(retries, "The retry count of every new QP; Soft-RoCE takes 7 as for ever");

/* While the parameter is set, the victim's drains wait for a receive that was never posted. */
static bool hold_drains;
static atomic_t nr_held;
static struct {
	struct ib_qp *qp;
	const struct ib_recv_wr *wr; /* on the stack of the task that waits */
} held[8];

static int set_hold_drains(const char *text, const struct kernel_param *param)
{
	int err = param_set_bool(text, param);

	if (err || hold_drains)
		return err;
	synchronize_rcu(); /* for the probes that still saw it set */
	for (int i = min_t(int, atomic_xchg(&nr_held, 0), ARRAY_SIZE(held)); i--;)
		err = ib_post_recv(held[i].qp, held[i].wr, NULL) ?: err;
	return err;
}

module_param_call(hold_drains, set_hold_drains, param_get_bool, &hold_drains, 0644);
MODULE_PARM_DESC(hold_drains, "Hold back the receives of drains, and post them when cleared");

static void *argument(struct pt_regs *regs, unsigned int index)
{
	return (void *)regs_get_kernel_argument(regs, index);
}

static bool is_victim(const struct ib_qp *qp)
{
	const char *owner = qp->qp_type == IB_QPT_RC ? qp->pd->res.kern_name : NULL;

	return owner && sysfs_streq(owner, victim);
}

static bool fires(int *trigger, const struct ib_send_wr *wr)
{
	return wr->num_sge && cmpxchg(trigger, wr->opcode, DISARMED) == wr->opcode;
}

static int before_send(struct kprobe *probe, struct pt_regs *regs)
{
	if (!is_victim(argument(regs, 0)))
		return 0;
	for (struct ib_send_wr *wr = argument(regs, 1); wr; wr = wr->next) {
		if (fires(&rkey_of, wr))
			container_of(wr, struct ib_rdma_wr, wr)->rkey ^= KEY_SPOILER;
		/* A timer's ping must not take the fault that is meant for an I/O. */
		if (!in_serving_softirq() && fires(&lkey_of, wr))
			wr->sg_list->lkey ^= KEY_SPOILER;
	}
	return 0;
}

static bool hold(struct ib_qp *qp, const struct ib_recv_wr *wr)
{
	int index = hold_drains ? atomic_fetch_inc(&nr_held) : INT_MAX;

	if (index >= ARRAY_SIZE(held))
		return false;
	held[index].qp = qp;
	held[index].wr = wr;
	return true;
}

/* A drain's receive has no buffer, and is never lost. */
static int before_recv(struct kprobe *probe, struct pt_regs *regs)
{
	const struct ib_recv_wr *wr = argument(regs, 1);

	if (!wr || !is_victim(argument(regs, 0)) ||
	    !(wr->num_sge ? lose_receives : hold(argument(regs, 0), wr)))
		return 0;
#ifdef CONFIG_X86_64
	regs->si = 0;
#else
	regs->regs[1] = 0;
#endif
	return 0;
}

static int before_modify(struct kprobe *probe, struct pt_regs *regs)
{
	struct ib_qp_attr *attr = argument(regs, 1);

	if (retries != DISARMED && (regs_get_kernel_argument(regs, 2) & IB_QP_RETRY_CNT))
		attr->retry_cnt = retries;
	return 0;
}

static struct kprobe *probes[] = {
	&(struct kprobe){ .symbol_name = "rxe_post_send", .pre_handler = before_send },
	&(struct kprobe){ .symbol_name = "rxe_post_recv", .pre_handler = before_recv },
	&(struct kprobe){ .symbol_name = "rxe_modify_qp", .pre_handler = before_modify },
};

static int __init spoil_init(void)
{
	return register_kprobes(probes, ARRAY_SIZE(probes));
}

static void __exit spoil_exit(void)
{
	unregister_kprobes(probes, ARRAY_SIZE(probes));
}

module_init(spoil_init);
module_exit(spoil_exit);
MODULE_DESCRIPTION("Spoils work requests inside Soft-RoCE, for cqscope's tests");
MODULE_LICENSE("GPL");
