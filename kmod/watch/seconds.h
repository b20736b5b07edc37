/* SPDX-License-Identifier: GPL-2.0 */
/* Adds each second's counts to the accounts' histories, and logs the slowest work. All may sleep. */
#ifndef CQS_SECONDS_H
#define CQS_SECONDS_H

#include "watch/qp.h"

struct cqs_history_copy {
	struct cqs_identity who;
	u32 nr;
	struct cqs_second seconds[CQS_HISTORY_SECONDS];
};

/* Under the registry's lock: when a QP begins to be followed, and before that ends. */
void cqs_seconds_start(void);
void cqs_seconds_take(struct cqs_qp *qp);

/* These take it. */
void cqs_seconds_catch_up(void);
bool cqs_seconds_copy(unsigned long *cursor, struct cqs_history_copy *copy);

/* Call when no QP is followed. */
void cqs_seconds_exit(void);

#endif
