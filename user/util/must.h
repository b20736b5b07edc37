/* SPDX-License-Identifier: GPL-2.0 */
/* Apart from base.h, since code that is shared with the module has those names from elsewhere. */
#ifndef CQS_MUST_H
#define CQS_MUST_H

/* Returns @memory, or dies if an allocation gave none. */
void *cqs_must(void *memory) __attribute__((returns_nonnull));

#endif
