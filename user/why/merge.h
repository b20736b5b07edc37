/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_MERGE_H
#define CQS_MERGE_H

#include "why/clue.h"

/* One finding for each cause, in the order in which they are shown. */
struct cqs_findings cqs_merge_clues(struct cqs_inquiry *inquiry);

#endif
