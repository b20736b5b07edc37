/* SPDX-License-Identifier: GPL-2.0 */
/* Chains in a form that may leave the kernel, and that outlives their code. All of it may sleep. */
#ifndef CQS_NAMES_H
#define CQS_NAMES_H

#include "callchain/code.h"

#define CQS_FUNCTION_LEN 128

/* A return address. Chains share it. */
struct cqs_frame {
	struct list_head node;
	u32 users;
	u32 offset;
	u32 size; /* of the function, which tells namesakes apart */
	bool gone; /* its code has been unloaded */
	char module[MODULE_NAME_LEN];
	char function[];
};

struct cqs_named_chain {
	u32 users;
	u32 tag;
	u16 nr;
	bool truncated;
	struct cqs_frame *frames[];
};

/* Call while the chain's code is there. Returns NULL without memory. */
struct cqs_named_chain *cqs_chain_name(const struct cqs_chain *chain);

/* Both take NULL. */
struct cqs_named_chain *cqs_chain_share(struct cqs_named_chain *chain);
void cqs_chain_put(struct cqs_named_chain *chain);

/* Call when the chains through @code that are to be kept have been named. */
void cqs_names_forget(const struct cqs_lost_code *code);
void cqs_names_exit(void);

#endif
