// SPDX-License-Identifier: GPL-2.0
#include "model/unanswered.h"

const struct cqs_type cqs_unanswered_type =
	CQS_TYPE(cqs_unanswered, CQS_VALUE(cqs_unanswered, protocol, "protocol", CQS_A_PROTOCOL),
		 CQS_VALUE(cqs_unanswered, id, "id", CQS_A_ID),
		 CQS_VALUE(cqs_unanswered, operation, "operation", CQS_A_OPERATION),
		 CQS_VALUE(cqs_unanswered, lun, "lun", CQS_A_LUN),
		 CQS_VALUE(cqs_unanswered, block, "block", CQS_A_BLOCK, CQS_NULLABLE),
		 CQS_VALUE(cqs_unanswered, bytes, "bytes", CQS_A_BYTES),
		 CQS_VALUE(cqs_unanswered, rkey, "rkey", CQS_A_RKEY),
		 CQS_VALUE(cqs_unanswered, role, "role", CQS_A_SIDE),
		 CQS_VALUE(cqs_unanswered, progress, "progress", CQS_A_PROGRESS),
		 CQS_VALUE(cqs_unanswered, idle, "idle", CQS_A_IDLE),
		 CQS_VALUE(cqs_unanswered, age_ns, "age_ns", CQS_A_AGE),
		 CQS_INLINE(cqs_unanswered, poster, 0, cqs_caller));

const struct cqs_type cqs_pending_command_type =
	CQS_TYPE(cqs_pending_command, CQS_INLINE(cqs_pending_command, queue, 0, cqs_queue_id),
		 CQS_INLINE(cqs_pending_command, command, 0, cqs_unanswered));

const struct cqs_type cqs_unseen_commands_type =
	CQS_TYPE(cqs_unseen_commands, CQS_INLINE(cqs_unseen_commands, queue, 0, cqs_queue_id),
		 CQS_VALUE(cqs_unseen_commands, protocol, "protocol", CQS_A_PROTOCOL),
		 CQS_VALUE(cqs_unseen_commands, reason, "reason", CQS_A_REASON));

const struct cqs_type cqs_dead_commands_type =
	CQS_TYPE(cqs_dead_commands, CQS_VALUE(cqs_dead_commands, count, "count", CQS_A_COUNT),
		 CQS_LIST(cqs_dead_commands, oldest, "oldest", CQS_A_OLDEST, cqs_unanswered));

u64 cqs_oldest_command_ns(const struct cqs_pending_commands *commands,
			  const struct cqs_queue_id *whole)
{
	u64 oldest = 0;

	cqs_list_for_each(each, commands) {
		if (!each->command.idle && cqs_queue_belongs(&each->queue, whole))
			oldest = MAX(oldest, each->command.age_ns);
	}
	return oldest;
}
