/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting that Ctrl-C ends. */
#ifndef CQS_WAIT_H
#define CQS_WAIT_H

#include "util/base.h"

#define CQS_FOR_EVER (~0ULL)

/* The first is monotonic, and the second counts from 1970. */
u64 cqs_now_ns(void);
u64 cqs_wall_ns(void);

/* From now on SIGINT, SIGTERM and SIGHUP are only noted. The second one kills. */
void cqs_wait_catch_signals(void);

/*
 * Waits for the monotonic @deadline_ns, or for input on @fd unless that is -1. False: interrupted,
 * or nobody reads stdout any more.
 */
bool cqs_wait(int fd, u64 deadline_ns);

#endif
