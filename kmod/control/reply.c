// SPDX-License-Identifier: GPL-2.0
/* Sends what was encoded: as an answer, as a dump, or as an event. */
#include <linux/sizes.h>

#include "control/reply.h"

/* No nest can be longer. A row of a dump can have several that are nearly so. */
#define LARGEST_MESSAGE SZ_64K

static bool fill(struct sk_buff *skb, u32 portid, u32 seq, int flags, u8 command,
		 cqs_encode_fn *encode, const void *what)
{
	void *header = genlmsg_put(skb, portid, seq, &cqs_family, flags, command);
	struct cqs_writer writer = { .skb = skb };

	if (!header)
		return false;
	encode(&writer, what);
	if (writer.full)
		genlmsg_cancel(skb, header);
	else
		genlmsg_end(skb, header);
	return !writer.full;
}

static struct sk_buff *build(u32 portid, u32 seq, u8 command, cqs_encode_fn *encode,
			     const void *what)
{
	for (size_t size = GENLMSG_DEFAULT_SIZE; size <= LARGEST_MESSAGE; size *= 2) {
		struct sk_buff *skb = genlmsg_new(size, GFP_KERNEL);

		if (!skb)
			return ERR_PTR(-ENOMEM);
		if (fill(skb, portid, seq, 0, command, encode, what))
			return skb;
		nlmsg_free(skb);
	}
	return ERR_PTR(-EMSGSIZE);
}

int cqs_reply(struct genl_info *info, cqs_encode_fn *encode, const void *what)
{
	struct sk_buff *skb =
		build(info->snd_portid, info->snd_seq, info->genlhdr->cmd, encode, what);

	return IS_ERR(skb) ? PTR_ERR(skb) : genlmsg_reply(skb, info);
}

/* An event that cannot be sent leaves a gap in the sequence, which tells the reader. */
void cqs_reply_event(enum cqs_command command, cqs_encode_fn *encode, const void *what)
{
	struct sk_buff *skb;

	if (!genl_has_listeners(&cqs_family, &init_net, 0))
		return;
	skb = build(0, 0, command, encode, what);
	if (!IS_ERR(skb))
		genlmsg_multicast(&cqs_family, skb, 0, 0, GFP_KERNEL);
}

/*
 * Datagrams stay as small as the reader's buffer until one row needs more. An empty one would read
 * as the end, so the one that was too small carries a no-op.
 */
static int ask_for_more_room(struct sk_buff *skb, struct netlink_callback *cb)
{
	if (skb_tailroom(skb) >= 2 * LARGEST_MESSAGE)
		return -EMSGSIZE;
	cb->min_dump_alloc = 2 * skb_tailroom(skb);
	nlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, NLMSG_NOOP, 0, NLM_F_MULTI);
	return skb->len;
}

/* Resumes by index, so a row that lives throughout is sent once, whatever comes and goes. */
int cqs_reply_dump(struct sk_buff *skb, struct netlink_callback *cb, const struct cqs_table *table)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);
	long *index = &cb->args[0], *has_started = &cb->args[1];
	struct cqs_cursor cursor = {
		.index = *index,
		.request = genl_info_dump(cb)->attrs,
		.message = cb->skb,
		.portid = NETLINK_CB(cb->skb).portid,
		.snapshot = (void *)cb->args[2],
	};
	void *row = kvzalloc(table->row_size, GFP_KERNEL);
	int result = row ? 0 : -ENOMEM;

	if (!result && table->start && !*has_started)
		result = table->start(&cursor);
	*has_started = true;
	while (!result && table->read(&cursor, row)) {
		if (fill(skb, cursor.portid, cb->nlh->nlmsg_seq, NLM_F_MULTI, request->cmd,
			 table->encode, row))
			cursor.index++;
		else
			result = skb->len ?: ask_for_more_room(skb, cb);
	}
	*index = cursor.index;
	cb->args[2] = (long)cursor.snapshot;
	kvfree(row);
	return result;
}

/* Needed by the tables that leave a snapshot. */
int cqs_reply_dump_done(struct netlink_callback *cb)
{
	kvfree((void *)cb->args[2]);
	return 0;
}
