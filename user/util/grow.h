/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_GROW_H
#define CQS_GROW_H

#include <stdlib.h>

#include "util/base.h"

/* Makes room for one more in @array, which has grown from NULL to @nr elements in this way. */
static inline void *cqs_grow(void *array, size_t nr, size_t size)
{
	return nr & (nr - 1) ? array : cqs_must(reallocarray(array, nr ? 2 * nr : 1, size));
}

#endif
