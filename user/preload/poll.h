/* SPDX-License-Identifier: GPL-2.0 */
/* The hooks that each extended CQ gets. Those for all CQs are in its context. */
#ifndef CQS_PRELOAD_POLL_H
#define CQS_PRELOAD_POLL_H

#include "preload/cq.h"

cqs_start_poll_fn cqs_hook_start_poll;
cqs_next_poll_fn cqs_hook_next_poll;

#endif
