/* SPDX-License-Identifier: GPL-2.0 */
/* Commands that have no answer. */
#ifndef CQS_ENCODE_COMMANDS_H
#define CQS_ENCODE_COMMANDS_H

#include "encode/values.h"
#include "record/unanswered.h"

void cqs_encode_commands(struct cqs_writer *w, enum cqs_protocol_id protocol,
			 const struct cqs_followed_command *commands, u32 nr, u64 now_ns);

/* Their ages are as of @then_ns. */
void cqs_encode_dead_commands(struct cqs_writer *w, enum cqs_protocol_id protocol, u32 nr_died,
			      const struct cqs_followed_command *oldest, u32 nr_oldest,
			      u64 then_ns);

#endif
