/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the library, and sets the environment in which a command loads it. */
#ifndef CQS_RUN_PRELOAD_H
#define CQS_RUN_PRELOAD_H

#include "util/base.h"

struct cqs_preload {
	const char *folder;
	u64 memory; /* 0 for the default */
	bool reads_commands;
};

/* If that cannot be done, it says why, changes nothing and returns false. */
bool cqs_preload_set_up(const struct cqs_preload *preload);

#endif
