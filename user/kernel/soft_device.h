/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_SOFT_DEVICE_H
#define CQS_SOFT_DEVICE_H

#include "util/portal.h"

/*
 * Makes a Soft-RoCE device that lasts as long as this process, and returns its address. Dies with
 * the cause if it cannot. The RDMA core must be loaded.
 */
struct cqs_portal cqs_soft_device_add(void);

#endif
