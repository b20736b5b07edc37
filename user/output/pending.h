/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_PENDING_H
#define CQS_OUTPUT_PENDING_H

#include "model/recording.h"
#include "output/table.h"

#define CQS_MOVED_MEANWHILE \
	"While they waited, these counters moved, which count for the whole port:"

/* What to say if no request is due. */
const char *cqs_pending_none_text(const struct cqs_pending *pending);

/* The CQs on which requests are due. */
struct cqs_cqs cqs_pending_cqs(struct cqs_pool *pool, const struct cqs_pending *pending);

/* A paragraph for each QP that is in the error state, or lacks receives. */
struct cqs_texts cqs_pending_warnings(struct cqs_pool *pool, const struct cqs_pending *pending);

/* A paragraph for each thing that cannot be known. It needs the recording's status too. */
struct cqs_texts cqs_pending_doubts(struct cqs_pool *pool, const struct cqs_recording *recording);

void cqs_pending_print(const struct cqs_recording *recording);

#endif
