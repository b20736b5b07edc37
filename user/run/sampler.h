/* SPDX-License-Identifier: GPL-2.0 */
/* Follows the ports through sysfs, as the module does from within. A program knows nothing of them. */
#ifndef CQS_RUN_SAMPLER_H
#define CQS_RUN_SAMPLER_H

#include "model/recording.h"

/*
 * Returns a recording with only the ports and their events, which continues @before and frees it.
 * At first that is NULL.
 */
struct cqs_recording *cqs_sample_ports(struct cqs_recording *before);

/* Gives a program's recording its own copy of what @sample has on the devices that it used. */
void cqs_sample_lend(const struct cqs_recording *sample, struct cqs_recording *program);

#endif
