/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_SYSFS_H
#define CQS_SYSFS_H

#include "util/base.h"

#define CQS_HOW_TO_MAKE_A_DEVICE "to make a software one: rdma link add rxe0 type rxe netdev NETDEV"

/* How often @device has turned a message away for want of a receive; 0 if it does not say. */
u64 cqs_sysfs_refusals(const char *device);

#endif
