/* SPDX-License-Identifier: GPL-2.0 */
/* The one place where a request's addresses are written out, as places. */
#ifndef CQS_ENCODE_TRANSFERS_H
#define CQS_ENCODE_TRANSFERS_H

#include "encode/values.h"
#include "record/request.h"

void cqs_encode_access(struct cqs_writer *w, u32 access);
void cqs_encode_transfer(struct cqs_writer *w, u8 opcode, const struct cqs_transfer *transfer);

#endif
