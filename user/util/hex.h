/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_HEX_H
#define CQS_HEX_H

#include <stdio.h>
#include <stdlib.h>

#include "util/base.h"

/* In lower case. The caller frees it. */
static inline char *cqs_hex(const u8 *bytes, size_t len)
{
	char *hex = cqs_must(calloc(len + 1, 2));

	for (size_t i = 0; i < len; i++)
		sprintf(hex + 2 * i, "%02x", bytes[i]);
	return hex;
}

#endif
