/* SPDX-License-Identifier: GPL-2.0 */
/* Chains as flame graphs take them. */
#ifndef CQS_STACKS_H
#define CQS_STACKS_H

#include "model/chain.h"
#include "model/tree.h"

/* Whose chain it is: an owner, an error branch or a task. */
const char *cqs_chain_origin(struct cqs_pool *pool, const struct cqs_chain *chain);
const char *cqs_waker_origin(const struct cqs_waker *waker);

/* The origin, the frames from the outermost, then "--" and the waker's. */
struct cqs_labels cqs_chain_labels(struct cqs_pool *pool, const struct cqs_chain *chain);

void cqs_stacks_print_folded(const struct cqs_chain_list *chains);

#endif
