/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_CHAINS_H
#define CQS_CONTROL_CHAINS_H

#include "callchain/store.h"
#include "control/reply.h"
#include "watch/watch.h"

struct cqs_chain_row {
	u32 id;
	u64 count;
	struct cqs_chain *chain;
	const char *source;
	struct cqs_identity who; /* of a post */
	const char *side; /* of an error branch, as is the next */
	const char *branch;
};

extern const struct cqs_table cqs_table_chains;

int cqs_chains_get(struct sk_buff *skb, struct genl_info *info);
void cqs_show_frames(struct seq_file *file, u32 id);

#endif
