/* SPDX-License-Identifier: GPL-2.0 */
/* The build ids of the running kernel, whose own module is called "vmlinux". */
#ifndef CQS_BUILD_ID_H
#define CQS_BUILD_ID_H

#include "util/json.h"

/* A new string, in hex; NULL if no such module is loaded, or it has none. */
json_t *cqs_build_id(const char *module);

/* {MODULE: ID} of all that are loaded. */
json_t *cqs_build_ids(void);

#endif
