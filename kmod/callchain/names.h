/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_NAMES_H
#define CQS_NAMES_H

#include "callchain/memo.h"

#define CQS_FUNCTION_LEN 128

/* A return address, in a form that may leave the kernel. It lasts as long as the module. */
struct cqs_frame {
	struct list_head node;
	u32 offset;
	u32 size; /* of the function, which tells namesakes apart */
	bool gone; /* its code has been unloaded */
	char module[MODULE_NAME_LEN];
	char function[];
};

const struct cqs_frame *cqs_names_frame(struct cqs_chain *chain, unsigned int index);
void cqs_names_retire(struct cqs_store *store, cqs_within_fn *within, const struct module *module);
void cqs_names_exit(struct cqs_store *store);

#endif
