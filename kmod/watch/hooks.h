/* SPDX-License-Identifier: GPL-2.0 */
/* Swaps a device's verbs for the hooks, and back. One caller at a time for each device. */
#ifndef CQS_HOOKS_H
#define CQS_HOOKS_H

#include "watch/device.h"

void cqs_hooks_note_driver(struct cqs_device *device);
void cqs_hooks_install(struct cqs_device *device);
bool cqs_hooks_remove(struct cqs_device *device);
void cqs_hooks_wait(void);

#endif
