/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CHAIN_TREE_H
#define CQS_CHAIN_TREE_H

#include "model/chain.h"

/* As @min_share: what suits the source. */
#define CQS_DEFAULT_SHARE (-1.0)

/* A tree for each source. Branches below @min_share percent are summed up in one line. */
void cqs_chain_tree_print(const struct cqs_chain_list *chains, double min_share);

#endif
