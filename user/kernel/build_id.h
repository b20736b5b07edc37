/* SPDX-License-Identifier: GPL-2.0 */
/* The build ids of the running kernel, whose own module is called "vmlinux". */
#ifndef CQS_BUILD_ID_H
#define CQS_BUILD_ID_H

#include "model/recording.h"

/* In hex; NULL if no such module is loaded, or it has none. @pool remembers the answer. */
const char *cqs_build_id(struct cqs_pool *pool, const char *module);

/* Of all that are loaded. */
struct cqs_builds cqs_build_ids(struct cqs_pool *pool);

#endif
