/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_STAMP_H
#define CQS_STAMP_H

#include "util/base.h"

/* What stands in for the build id of a file that has none. The caller frees it. */
static inline char *cqs_program_stamp(u64 size, u64 mtime_ns)
{
	return cqs_format("%llu@%llu", size, mtime_ns);
}

#endif
