// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/pending.h"

const struct cqs_type cqs_request_group_type =
	CQS_TYPE(cqs_request_group, CQS_VALUE(cqs_request_group, opcode, "opcode", CQS_A_OPCODE),
		 CQS_VALUE(cqs_request_group, signalled, "signalled", CQS_A_SIGNALLED),
		 CQS_VALUE(cqs_request_group, idle, "idle", CQS_A_IDLE),
		 CQS_VALUE(cqs_request_group, unpolled, "unpolled", CQS_A_UNPOLLED, CQS_IF_TRUE),
		 CQS_VALUE(cqs_request_group, uncertain, "uncertain", CQS_A_UNCERTAIN, CQS_IF_TRUE),
		 CQS_VALUE(cqs_request_group, count, "count", CQS_A_COUNT),
		 CQS_VALUE(cqs_request_group, age_ns, "age_ns", CQS_A_AGE),
		 CQS_VALUE(cqs_request_group, bytes, "bytes", CQS_A_BYTES),
		 CQS_INLINE(cqs_request_group, oldest, 0, cqs_transfer),
		 CQS_INLINE(cqs_request_group, poster, 0, cqs_caller));

/* Here an SRQ's number is null, and not left out. */
static const struct cqs_type queue_type = CQS_TYPE(
	cqs_queue_id, CQS_VALUE(cqs_queue_id, device, "device", 0),
	CQS_VALUE(cqs_queue_id, qpn, "qpn", 0, CQS_NULLABLE),
	CQS_VALUE(cqs_queue_id, owner, "owner", 0), CQS_VALUE(cqs_queue_id, serial, "serial", 0),
	CQS_VALUE(cqs_queue_id, pid, "pid", 0));

const struct cqs_type cqs_outstanding_type = CQS_TYPE(
	cqs_outstanding, CQS_FIELD(cqs_outstanding, queue, NULL, 0, &queue_type, CQS_FORM_INLINE),
	CQS_INLINE(cqs_outstanding, group, 0, cqs_request_group),
	CQS_VALUE(cqs_outstanding, state, "state", 0, CQS_OPTIONAL),
	CQS_OBJECT(cqs_outstanding, cq, "cq", 0, cqs_cq, CQS_OPTIONAL));

const struct cqs_type cqs_starved_queue_type =
	CQS_TYPE(cqs_starved_queue,
		 CQS_FIELD(cqs_starved_queue, queue, NULL, 0, &queue_type, CQS_FORM_INLINE),
		 CQS_VALUE(cqs_starved_queue, evidence, "evidence", 0, CQS_OPTIONAL),
		 CQS_VALUE(cqs_starved_queue, witness, "witness", 0, CQS_OPTIONAL));

const struct cqs_type cqs_pending_type = CQS_TYPE(
	cqs_pending, CQS_LIST(cqs_pending, pending, "pending", 0, cqs_outstanding),
	CQS_LIST(cqs_pending, no_receives, "no_receives", 0, cqs_starved_queue),
	CQS_LIST(cqs_pending, partial, "partial", 0, cqs_queue_id, CQS_OPTIONAL),
	CQS_LIST(cqs_pending, port_counters, "port_counters", 0, cqs_moved_counter, CQS_OPTIONAL),
	CQS_LIST(cqs_pending, commands, "commands", 0, cqs_pending_command, CQS_OPTIONAL),
	CQS_LIST(cqs_pending, unseen_commands, "unseen_commands", 0, cqs_unseen_commands,
		 CQS_OPTIONAL));

bool cqs_opcode_is_receive(const char *opcode)
{
	return !strcmp(opcode, "recv") || !strcmp(opcode, "drain_rq");
}

bool cqs_opcode_takes_a_receive(const char *opcode)
{
	return !strncmp(opcode, "send", strlen("send")) || !strcmp(opcode, "rdma_write_with_imm");
}

bool cqs_opcode_is_drain_marker(const char *opcode)
{
	return !strcmp(opcode, "drain_sq") || !strcmp(opcode, "drain_rq");
}

static int most_worrying_first(const void *left, const void *right)
{
	const struct cqs_outstanding *a = left, *b = right;

	return a->group.idle - b->group.idle ?:
					       cqs_compare_numbers(b->group.age_ns, a->group.age_ns);
}

static int idle_last_and_oldest_first(const void *left, const void *right)
{
	const struct cqs_pending_command *a = left, *b = right;

	return a->command.idle - b->command.idle ?:
		       cqs_compare_numbers(b->command.age_ns, a->command.age_ns);
}

void cqs_pending_sort(struct cqs_pending *pending)
{
	cqs_list_sort(&pending->pending, most_worrying_first);
	cqs_list_sort(&pending->commands, idle_last_and_oldest_first);
}
