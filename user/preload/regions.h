/* SPDX-License-Identifier: GPL-2.0 */
/* The program's memory regions. */
#ifndef CQS_PRELOAD_REGIONS_H
#define CQS_PRELOAD_REGIONS_H

#include "preload/device.h"

/* Are the addresses under this key the program's own, of memory that is pinned? */
bool cqs_region_is_plain(const struct cqs_device *device, u32 lkey);

#endif
