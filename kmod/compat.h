/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernels. Kbuild defines each CQS_HAVE_ by looking at the headers. */
#ifndef CQS_COMPAT_H
#define CQS_COMPAT_H

#include <net/genetlink.h>
#include <rdma/ib_verbs.h>

#ifdef CQS_HAVE_LINUX_UNALIGNED
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifndef CQS_HAVE_GENL_INFO_DUMP
#define genl_info_dump genl_dumpit_info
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

/* Does the core go on listing a QP while its driver destroys it? */
#if defined(CQS_KUNIT)
extern bool cqs_lists_dying_qps;
#define CQS_LISTS_DYING_QPS READ_ONCE(cqs_lists_dying_qps)
#elif defined(CQS_HAVE_RESTRACK_BEGIN_DEL)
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

#ifndef CQS_HAVE_RESTRACK_DETAILS
#define rdma_restrack_count(device, type, details) rdma_restrack_count(device, type)
#endif

#endif
