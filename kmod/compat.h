/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernels. Kbuild defines each CQS_HAVE_ by looking at the headers. */
#ifndef CQS_COMPAT_H
#define CQS_COMPAT_H

#include <linux/seq_file.h>
#include <linux/string_helpers.h>
#include <linux/uaccess.h>
#include <net/genetlink.h>
#include <rdma/ib_verbs.h>

#ifdef CQS_HAVE_LINUX_UNALIGNED
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifdef CQS_HAVE_PANIC_NOTIFIER
#include <linux/panic_notifier.h>
#endif

/* A load that faults can be made to give 0. */
#if defined(CONFIG_X86_64) && defined(EX_TYPE_ZERO_REG)
#define CQS_HAVE_ZEROING_FIXUP
#endif

#ifndef CQS_HAVE_NLA_STRSCPY
#define nla_strscpy nla_strlcpy
#endif

#ifndef CQS_HAVE_KTHREAD_COMPLETE_AND_EXIT
#define kthread_complete_and_exit complete_and_exit
#endif

#ifndef CQS_HAVE_GET_KRETPROBE
#define get_kretprobe(instance) ((instance)->rp)
#endif

#ifdef CQS_HAVE_FILTER_IRQ_STACKS
#include <linux/stackdepot.h> /* its first home */
#define CQS_CHAIN_LIMITATION ""
#else
#define filter_irq_stacks(entries, nr) (nr)
#define CQS_CHAIN_LIMITATION "; a CPU profile's chains run on into the interrupted task"
#endif

#ifndef in_hardirq
#define in_hardirq() in_irq()
#endif

#ifndef lockdep_assert
#ifdef CONFIG_LOCKDEP
#define lockdep_assert(condition) WARN_ON(debug_locks && !(condition))
#else
#define lockdep_assert(condition) ((void)0)
#endif
#endif

#ifndef CQS_HAVE_IRQ_WORK_IS_BUSY
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#define irq_work_is_busy(work) (atomic_read(&(work)->flags) & IRQ_WORK_BUSY)
#endif

#ifndef CQS_HAVE_RB_ADD
static inline void rb_add(struct rb_node *node, struct rb_root *tree,
			  bool (*less)(struct rb_node *, const struct rb_node *))
{
	struct rb_node *above = NULL, **place;

	for (place = &tree->rb_node; *place;
	     place = less(node, above) ? &above->rb_left : &above->rb_right)
		above = *place;
	rb_link_node(node, above, place);
	rb_insert_color(node, tree);
}
#endif

#ifndef ESCAPE_NAP
#define ESCAPE_NAP ESCAPE_NP
#define string_escape_str cqs_string_escape_str

/* ESCAPE_NP alone would let Latin-1 through. */
static inline int string_escape_str(const char *from, char *to, size_t size, unsigned int flags,
				    const char *only)
{
	size_t len = 0;

	for (; *from; from++) {
		size_t used = min(len, size);

		len += string_escape_mem(from, 1, to + used, size - used,
					 *from & 0x80 ? flags & ~ESCAPE_NP : flags, only);
	}
	return len;
}
#endif

#ifndef CQS_HAVE_SEQ_ESCAPE_STR
static inline void seq_escape_str(struct seq_file *file, const char *text, unsigned int flags,
				  const char *only)
{
	char *room;
	size_t size = seq_get_buf(file, &room);
	int len = string_escape_str(text, room, size, flags, only);

	seq_commit(file, len < size ? len : -1);
}
#endif

/* The last parameters of a probe of sched_switch, and the state of its parameter prev. */
#ifdef CQS_HAVE_SWITCH_PREV_STATE
#define CQS_SWITCH_PARAMETERS struct task_struct *next, unsigned int prev_state
#define CQS_SWITCH_PREV_STATE prev_state
#elif defined(CQS_HAVE_TASK_IS_RUNNING)
#define CQS_SWITCH_PARAMETERS struct task_struct *next
#define CQS_SWITCH_PREV_STATE READ_ONCE(prev->__state)
#else
#define CQS_SWITCH_PARAMETERS struct task_struct *next
#define CQS_SWITCH_PREV_STATE READ_ONCE(prev->state)
#endif

#ifndef CQS_HAVE_GENL_INFO_DUMP
#define genl_info_dump genl_dumpit_info
#endif

#ifndef __no_stack_protector
#define __no_stack_protector
#endif

#ifndef __uninitialized
#define __uninitialized
#endif

#ifndef GENL_MCAST_CAP_NET_ADMIN
#define GENL_MCAST_CAP_NET_ADMIN GENL_UNS_ADMIN_PERM
#endif

#ifndef CQS_HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#ifndef CQS_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/*
 * Do drivers allocate and free each struct ib_qp? Then create_qp() is given a PD, or none for an XRC
 * target, and returns the QP. Else it is given the QP, and returns an error.
 */
#ifdef CQS_HAVE_CREATE_QP_ON_PD
#define CQS_DRIVERS_OWN_QPS true
#define CQS_QP_LIMITATION "; a new QP is seen only from its first modify"
#define cqs_create_qp_base ib_pd
#define cqs_create_qp_result struct ib_qp *
#define cqs_create_qp_device(pd, init) ((pd) ? (pd)->device : (init)->xrcd->device)
#define cqs_create_qp_owner(pd) ((pd) ? &(pd)->res : &(struct rdma_restrack_entry){})
#define cqs_create_qp_error(result) PTR_ERR_OR_ZERO(result)
#define cqs_created_qp(pd, result) (result)
#else
#define CQS_DRIVERS_OWN_QPS false
#define CQS_QP_LIMITATION ""
#define cqs_create_qp_base ib_qp
#define cqs_create_qp_result int
#define cqs_create_qp_device(qp, init) ((qp)->device)
#define cqs_create_qp_owner(qp) (&(qp)->res)
#define cqs_create_qp_error(result) (result)
#define cqs_created_qp(qp, result) (qp)
#endif

/* Does the core go on listing a QP while its driver destroys it? */
#if defined(CQS_KUNIT)
extern bool cqs_lists_dying_qps;
#define CQS_LISTS_DYING_QPS READ_ONCE(cqs_lists_dying_qps)
#elif defined(CQS_HAVE_RESTRACK_BEGIN_DEL) || defined(CQS_HAVE_CREATE_QP_ON_PD)
#define CQS_LISTS_DYING_QPS false
#else
#define CQS_LISTS_DYING_QPS true
#endif

/* What create_cq() gets of a program's request. */
#ifdef CQS_HAVE_CREATE_CQ_BUNDLE
#define cqs_create_cq_data uverbs_attr_bundle
#else
#define cqs_create_cq_data ib_udata
#endif

/* The last parameters of reg_user_mr(). */
#ifdef CQS_HAVE_USER_MR_DMAH
#define CQS_USER_MR_PARAMETERS struct ib_dmah *dmah, struct ib_udata *udata
#define CQS_USER_MR_ARGUMENTS dmah, udata
#else
#define CQS_USER_MR_PARAMETERS struct ib_udata *udata
#define CQS_USER_MR_ARGUMENTS udata
#endif

#ifdef CQS_HAVE_RESTRACK_SRQ
#define cqs_srq_owner(srq) (&(srq)->res)
#define CQS_SRQ_LIMITATION ""
#else
#define cqs_srq_owner(srq) (&(srq)->pd->res)
#define RDMA_RESTRACK_SRQ RDMA_RESTRACK_MAX
#define CQS_SRQ_LIMITATION "; when an SRQ is refused, the others are not counted"
#endif

/* irdma took over the id of i40iw, which must not get its quirks. The driver nes is long gone. */
#ifndef CQS_HAVE_DRIVER_IRDMA
#define RDMA_DRIVER_IRDMA RDMA_DRIVER_NES
#endif

#ifndef CQS_HAVE_IB_MAP_SGTABLE
static inline int ib_dma_map_sgtable_attrs(struct ib_device *ib, struct sg_table *table,
					   enum dma_data_direction direction, unsigned long attrs)
{
	table->nents = ib_dma_map_sg_attrs(ib, table->sgl, table->orig_nents, direction, attrs);
	return table->nents ? 0 : -EIO;
}

#define ib_dma_unmap_sgtable_attrs(ib, table, direction, attrs) \
	ib_dma_unmap_sg_attrs(ib, (table)->sgl, (table)->orig_nents, direction, attrs)
#endif

/* The counters of *@port, or else those of the whole device, and then *@port becomes 0. */
static inline struct rdma_hw_stats *cqs_alloc_hw_stats(struct ib_device *ib, u32 *port)
{
#ifdef CQS_HAVE_HW_PORT_STATS
	if (ib->ops.alloc_hw_port_stats)
		return ib->ops.alloc_hw_port_stats(ib, *port);
	*port = 0;
	return ib->ops.alloc_hw_device_stats ? ib->ops.alloc_hw_device_stats(ib) : NULL;
#else
	struct rdma_hw_stats *stats;

	if (!ib->ops.alloc_hw_stats)
		return NULL;
	stats = ib->ops.alloc_hw_stats(ib, *port);
	if (stats)
		return stats;
	*port = 0;
	return ib->ops.alloc_hw_stats(ib, 0);
#endif
}

#ifdef CQS_HAVE_STAT_DESC
#define cqs_hw_stats_have_names(stats) ((stats)->descs)
#define cqs_hw_stat_name(stats, i) ((stats)->descs[i].name)
#define cqs_hw_stat_is_optional(stats, i) ((stats)->descs[i].flags & IB_STAT_FLAG_OPTIONAL)
#else
#define cqs_hw_stats_have_names(stats) ((stats)->names)
#define cqs_hw_stat_name(stats, i) ((stats)->names[i])
#define cqs_hw_stat_is_optional(stats, i) false
#define rdma_free_hw_stats_struct kfree
#endif

#ifndef CQS_HAVE_RESTRACK_DETAILS
#define rdma_restrack_count(device, type, details) rdma_restrack_count(device, type)
#endif

/* What an old kernel cannot give, for 'cqscope doctor'. */
#define CQS_LIMITATIONS CQS_QP_LIMITATION CQS_SRQ_LIMITATION CQS_CHAIN_LIMITATION

#endif
