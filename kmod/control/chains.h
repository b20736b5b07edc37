/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_CHAINS_H
#define CQS_CONTROL_CHAINS_H

#include "callchain/names.h"
#include "control/reply.h"

extern const struct cqs_table cqs_table_chains;

int cqs_chains_get(struct sk_buff *skb, struct genl_info *info);

/* Writes TRUNCATED and FRAMES, and puts @chain. NULL has no frames. */
void cqs_encode_frames(struct cqs_writer *w, struct cqs_named_chain *chain);
void cqs_show_frames(struct seq_file *file, u32 id);

#endif
