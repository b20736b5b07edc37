/* SPDX-License-Identifier: GPL-2.0 */
/* 64-bit FNV-1a. Each function adds to the digest that it is given. */
#ifndef CQS_DIGEST_H
#define CQS_DIGEST_H

#include <string.h>

#include "util/base.h"

#define CQS_DIGEST_EMPTY 0xcbf29ce484222325ULL

static inline u64 cqs_digest(u64 digest, const void *bytes, size_t len)
{
	for (size_t i = 0; i < len; i++)
		digest = (digest ^ ((const u8 *)bytes)[i]) * 0x100000001b3ULL;
	return digest;
}

static inline u64 cqs_digest_number(u64 digest, u64 number)
{
	for (int shift = 0; shift < 64; shift += 8)
		digest = cqs_digest(digest, &(u8){ number >> shift }, 1);
	return digest;
}

static inline u64 cqs_digest_text(u64 digest, const char *text)
{
	return cqs_digest(digest, text, strlen(text) + 1);
}

#endif
