/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a process's shared memory that holds its call chains. It has no pointers. */
#ifndef CQS_STACKS_LAYOUT_H
#define CQS_STACKS_LAYOUT_H

#define CQS_STACKS_SIZE (4UL << 20)

#endif
