/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CPUTIME_H
#define CQS_CPUTIME_H

#include <linux/types.h>

/* Of the whole machine, since a driver works in interrupts and in threads of its own. */
struct cqs_cputime {
	u64 busy_ns;
	unsigned int cpus;
};

struct cqs_cputime cqs_cputime_now(void);

/* 0 if it cannot be told, since CPUs have come or gone. */
u64 cqs_cputime_since(struct cqs_cputime start);

#endif
