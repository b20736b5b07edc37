/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_PREFIX_H
#define CQS_PREFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool cqs_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

#endif
