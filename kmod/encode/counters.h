/* SPDX-License-Identifier: GPL-2.0 */
/* What has been counted. */
#ifndef CQS_ENCODE_COUNTERS_H
#define CQS_ENCODE_COUNTERS_H

#include "encode/values.h"
#include "record/totals.h"

void cqs_encode_totals(struct cqs_writer *w, const struct cqs_totals *totals);
void cqs_encode_last_counts(struct cqs_writer *w, const struct cqs_last_counts *last);

#endif
