/* SPDX-License-Identifier: GPL-2.0 */
/* Finding debug files. A name only says where to look first: the build id decides. */
#ifndef CQS_LOCATE_H
#define CQS_LOCATE_H

#include "symbols/binary.h"

/* Adds a folder, or one file, to look in before the usual places. */
void cqs_locate_add(const char *path);

/*
 * Returns the loaded binary or NULL, and then perhaps in @obstacle why a likely file was no use.
 * The caller frees that.
 */
struct cqs_binary *cqs_locate(const char *release, const char *module, const char *build_id,
			      char **obstacle);

#endif
