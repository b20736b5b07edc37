/* SPDX-License-Identifier: GPL-2.0 */
/* Reads commands, regions and history. Each part stays absent if the module is too old for it. */
#ifndef CQS_LIVE_WORK_H
#define CQS_LIVE_WORK_H

#include "model/recording.h"

void cqs_live_commands(struct cqs_recording *recording, u64 min_age_ns);
void cqs_live_region_totals(struct cqs_recording *recording);
void cqs_live_regions(struct cqs_recording *recording);
void cqs_live_history(struct cqs_recording *recording);

#endif
