/* SPDX-License-Identifier: GPL-2.0 */
/* The answers that are about a process's queues. Each is that of the command of its name. */
#ifndef CQS_SEGMENT_QUEUE_ROWS_H
#define CQS_SEGMENT_QUEUE_ROWS_H

#include "segment/writer.h"

void cqs_rows_accounts(struct cqs_writer *w);
void cqs_rows_qps(struct cqs_writer *w);
void cqs_rows_cqs(struct cqs_writer *w);
void cqs_rows_pending(struct cqs_writer *w);
void cqs_rows_commands(struct cqs_writer *w);
void cqs_rows_incidents(struct cqs_writer *w);

void cqs_encode_owner(struct cqs_writer *w, u32 device);

#endif
