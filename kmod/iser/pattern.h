/* SPDX-License-Identifier: GPL-2.0 */
/* Data that tells its place on the disk, its version and its load from all others. */
#ifndef CQS_PATTERN_H
#define CQS_PATTERN_H

#include "iser/ram.h"

struct cqs_pattern {
	u64 seed;
	u64 offset;
	u32 version;
};

/* What a read's buffer gets beforehand, so that data that never came is seen. */
static inline struct cqs_pattern cqs_pattern_poison(struct cqs_pattern pattern)
{
	pattern.seed = ~pattern.seed;
	return pattern;
}

enum cqs_miscompare_kind {
	CQS_DATA_CORRUPT, /* none of the others */
	CQS_DATA_MISSING,
	CQS_DATA_ZEROS,
	CQS_DATA_STALE,
	CQS_DATA_MISPLACED,
	CQS_DATA_OTHER_LOAD,
	CQS_NR_MISCOMPARE_KINDS
};

/* The first wrong word of a buffer, and what the data from there on is. */
struct cqs_miscompare {
	enum cqs_miscompare_kind kind;
	u64 offset; /* on the disk, of the first wrong byte */
	u32 wrong_bytes; /* in the whole buffer */
	__le64 expected;
	__le64 found;
	u64 found_offset; /* where misplaced data belongs */
	u32 found_version; /* of stale data */
};

extern const char *const cqs_miscompare_names[CQS_NR_MISCOMPARE_KINDS];

u64 cqs_scramble(u64 value);
void cqs_pattern_fill(struct cqs_ram *ram, struct cqs_pattern pattern);
bool cqs_pattern_matches(const struct cqs_ram *ram, struct cqs_pattern pattern);

/* @ram does not match. The load has written the first @used bytes of the disk. */
void cqs_pattern_diagnose(const struct cqs_ram *ram, struct cqs_pattern pattern, u64 used,
			  struct cqs_miscompare *miscompare);

#endif
