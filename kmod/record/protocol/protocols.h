/* SPDX-License-Identifier: GPL-2.0 */
/* The list of protocols whose commands can be followed. */
#ifndef CQS_PROTOCOLS_H
#define CQS_PROTOCOLS_H

#include "record/protocol/protocol.h"

/* NULL for CQS_PROTOCOL_NONE. */
extern const struct cqs_protocol *const cqs_protocols[CQS_NR_PROTOCOLS];

/* By value, since one without a name is given as its code. */
struct cqs_operation_name {
	char text[24];
};

enum cqs_protocol_id cqs_protocol_of_owner(const char *owner);
struct cqs_operation_name cqs_operation_name(enum cqs_protocol_id protocol, u16 operation);

#endif
