// SPDX-License-Identifier: GPL-2.0
/*
 * Any messages, both ways on one QP, through a decoder into the table of commands. The first byte
 * chooses the protocol. Each message follows a byte of flags and two of length.
 */
#include "record/commands.h"
#include "record/unanswered.h"

#define NR_SLOTS 4

enum {
	IS_SENT = 1,
	IS_REFUSED = 2,
	IN_ERROR = 4,
};

static void check(struct cqs_commands *commands)
{
	struct cqs_followed_command at[NR_SLOTS];
	struct cqs_unanswered list = { at, NR_SLOTS };
	u64 ended = 0;

	cqs_unanswered_take(&list, commands, &(struct cqs_sends_view){ U64_MAX }, true);
	assert(list.nr == commands->nr_waiting);
	for (u32 i = 0; i < list.nr; i++) {
		assert(cqs_operation_name(list.protocol, at[i].message.operation).text[0]);
		assert(at[i].message.place == cqs_place(at[i].message.place));
	}
	for (int i = CQS_COMMANDS_ANSWERED; i <= CQS_COMMANDS_PENDING; i++)
		ended += commands->totals.count[i];
	assert(ended == commands->totals.count[CQS_COMMANDS_STARTED]);
}

static void take(struct cqs_commands *commands, u8 flags, const u8 *bytes, u32 len, u64 number)
{
	u32 header_len = min(len, commands->header_len);
	u8 *copy = malloc(header_len); /* so that ASan sees one byte too many */
	struct cqs_header header = { memcpy(copy, bytes, header_len), len };

	if (flags & IS_SENT)
		cqs_commands_sent(commands, &header, &(struct cqs_carrier){ number },
				  flags & IN_ERROR, number);
	else
		cqs_commands_received(commands, &header, number);
	if (flags & IS_REFUSED)
		cqs_commands_refused(commands, number, 1);
	free(copy);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct cqs_commands *commands;

	if (!size)
		return 0;
	commands = calloc(1, cqs_commands_size(NR_SLOTS));
	cqs_commands_init(commands, NR_SLOTS, 1 + bytes[0] % (CQS_NR_PROTOCOLS - 1), false);
	for (size_t at = 1; at + 3 <= size;) {
		u32 len = min_t(size_t, cqs_le16(bytes + at + 1), size - at - 3);

		take(commands, bytes[at], bytes + at + 3, len, at);
		check(commands);
		at += 3 + len;
	}
	free(commands);
	return 0;
}
