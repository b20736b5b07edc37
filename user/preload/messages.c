// SPDX-License-Identifier: GPL-2.0
/*
 * A program's name does not tell its protocol. A QP's first message does, since iSER begins with a
 * login and NVMe with a Connect; NFS is told by its port. No later message of any other QP is read.
 */
#include "preload/messages.h"
#include "preload/peek.h"
#include "preload/regions.h"
#include "preload/shared.h"
#include "record/commands.h"

#define NFS_PORT 20049
#define ISCSI_LOGIN_REQUEST 0x43
#define NVME_FLAGS_OF_FABRICS 0x40
#define NVME_CONNECT 0x01
#define NVME_CONNECT_FORMAT 40

static bool read_header(const struct cqs_queue *queue, const struct cqs_program_message *message,
			u8 *bytes, u32 wanted)
{
	u32 len = min(message->length, wanted);

	return len <= message->first.length &&
	       (message->is_inline ||
		cqs_region_is_plain(queue->context->device, message->first.lkey)) &&
	       cqs_peek(bytes, message->first.address, len);
}

/* Each test is of at least 32 bits, since benchmarks send random bytes. */
static enum cqs_protocol_id tell_protocol(const struct cqs_queue *queue,
					  const struct cqs_program_message *message)
{
	const struct cqs_endpoints *ends = &queue->info.ends;
	u8 bytes[CQS_ISER_HEADER_LEN];

	if ((ends->side == CQS_CM_SIDE_PASSIVE ? ends->local : ends->remote).port == NFS_PORT)
		return CQS_PROTOCOL_RPC;
	if (message->length < CQS_NVME_COMMAND_LEN ||
	    !read_header(queue, message, bytes, sizeof(bytes)))
		return CQS_PROTOCOL_NONE;
	/* The two bytes after a login's flags are its versions. */
	if (message->length >= CQS_ISER_HEADER_LEN && bytes[0] == CQS_ISER_CONTROL &&
	    bytes[CQS_ISER_OPCODE] == ISCSI_LOGIN_REQUEST && !cqs_be16(bytes + CQS_ISER_FLAGS + 1))
		return CQS_PROTOCOL_ISER;
	if (bytes[CQS_NVME_OPCODE] == CQS_NVME_FABRICS_COMMAND &&
	    bytes[CQS_NVME_FLAGS] == NVME_FLAGS_OF_FABRICS &&
	    bytes[CQS_NVME_FABRICS_TYPE] == NVME_CONNECT && !cqs_le16(bytes + NVME_CONNECT_FORMAT))
		return CQS_PROTOCOL_NVME;
	return CQS_PROTOCOL_NONE;
}

static void create_table(struct cqs_queue *queue, enum cqs_protocol_id protocol)
{
	const struct cqs_queue_info *info = &queue->info;
	/* Each command takes a receive. A shared queue has far more than one QP will use. */
	u32 nr = cqs_commands_slots_for(info->srq ? min(info->max_recv_wr, info->max_send_wr) :
						    info->max_recv_wr);
	struct cqs_commands *commands;

	CQS_LOCKED;
	if (!queue->reads_messages || queue->commands)
		return;
	commands = cqs_block_alloc(cqs_commands_size(nr));
	if (!commands) {
		WRITE_ONCE(queue->reads_messages, false);
		return;
	}
	cqs_commands_init(commands, nr, protocol, info->adopted);
	cqs_block_publish(commands, CQS_BLOCK_COMMANDS, info->serial);
	smp_store_release(&queue->commands, commands); /* pairs with lock_table() */
}

static void meet_first(struct cqs_queue *queue, const struct cqs_program_message *message)
{
	enum cqs_protocol_id protocol = tell_protocol(queue, message);

	if (protocol)
		create_table(queue, protocol);
	else if (!READ_ONCE(queue->commands))
		WRITE_ONCE(queue->reads_messages, false);
}

/* The lock keeps the table from being freed. It is not held if the result is NULL. */
static struct cqs_commands *lock_table(struct cqs_queue *queue)
{
	struct cqs_commands *commands;

	cqs_lock_bare(&queue->commands_lock);
	commands = smp_load_acquire(&queue->commands); /* pairs with create_table() */
	if (commands && cqs_commands_are_read(commands))
		return commands;
	cqs_unlock_bare(&queue->commands_lock);
	return NULL;
}

/* @send is NULL for a message that has arrived. */
static void take(struct cqs_queue *queue, const struct cqs_program_message *message,
		 const struct cqs_carrier *send, u64 now_ns)
{
	struct cqs_header header = { .message_len = message->length };
	struct cqs_commands *commands;
	u8 bytes[CQS_MAX_HEADER_LEN];

	if (!READ_ONCE(queue->commands))
		meet_first(queue, message);
	commands = lock_table(queue);
	if (!commands)
		return;
	if (read_header(queue, message, bytes, commands->header_len))
		header.bytes = bytes;
	if (send)
		cqs_commands_sent(commands, &header, send, cqs_qp_is_in_error(&queue->home->error),
				  now_ns);
	else
		cqs_commands_received(commands, &header, now_ns);
	cqs_unlock_bare(&queue->commands_lock);
}

void cqs_messages_sent(struct cqs_queue *queue, const struct cqs_program_message *message,
		       const struct cqs_carrier *send, u64 now_ns)
{
	take(queue, message, send, now_ns);
}

void cqs_messages_arrived(struct cqs_queue *queue, const struct cqs_program_message *message,
			  u64 now_ns)
{
	take(queue, message, NULL, now_ns);
}

void cqs_messages_refused(struct cqs_queue *queue, u64 first_number, u64 nr)
{
	struct cqs_commands *commands = lock_table(queue);

	if (!commands)
		return;
	cqs_commands_refused(commands, first_number, nr);
	cqs_unlock_bare(&queue->commands_lock);
}
