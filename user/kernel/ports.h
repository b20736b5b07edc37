/* SPDX-License-Identifier: GPL-2.0 */
/* The devices and their ports, as sysfs shows them now. It needs neither the module nor root. */
#ifndef CQS_KERNEL_PORTS_H
#define CQS_KERNEL_PORTS_H

#include "model/port.h"

struct cqs_texts cqs_sysfs_devices(struct cqs_pool *pool);

/* Appends those of @device, with the values of their counters. */
void cqs_sysfs_read_ports(struct cqs_pool *pool, const char *device, struct cqs_ports *ports);

#endif
