/* SPDX-License-Identifier: GPL-2.0 */
/* Work requests: those that are outstanding, and those around a failure. */
#ifndef CQS_ENCODE_REQUESTS_H
#define CQS_ENCODE_REQUESTS_H

#include "encode/values.h"
#include "record/pending.h"
#include "record/qp_error.h"

void cqs_encode_groups(struct cqs_writer *w, const struct cqs_groups *groups);
void cqs_encode_incident_record(struct cqs_writer *w, const struct cqs_incident_record *record);

/* NULL unless all candidates have the same. */
const char *cqs_cause_shared_opcode(const struct cqs_cause *cause);

#endif
