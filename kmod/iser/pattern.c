// SPDX-License-Identifier: GPL-2.0
/*
 * The word at an offset is (salt ^ offset) * GOLDEN_RATIO_64, where the salt comes from the seed and
 * the version. That factor is odd, so it can be divided out again: a wrong word tells its origin.
 */
#include <linux/hash.h>
#include <linux/sched.h>

#include "iser/pattern.h"
#include "uapi/cqscope.h"

/* Modulo 2^64 */
#define GOLDEN_INVERSE 0x0e217c1e66c88cc3ULL
static_assert(GOLDEN_RATIO_64 * GOLDEN_INVERSE == 1);

/* So many versions are tried on data that may be another block's. */
#define MAX_SEARCHED_VERSIONS SZ_1M

#define WORD sizeof(__le64)

const char *const cqs_miscompare_names[CQS_NR_MISCOMPARE_KINDS] = {
	[CQS_DATA_CORRUPT] = "corrupt",	    [CQS_DATA_MISSING] = "missing",
	[CQS_DATA_ZEROS] = "zeros",	    [CQS_DATA_STALE] = "stale",
	[CQS_DATA_MISPLACED] = "misplaced", [CQS_DATA_OTHER_LOAD] = "other_load",
};

/* Each bit of the result depends on every bit of @value, and no two values share a result. */
u64 cqs_scramble(u64 value)
{
	for (unsigned int round = 0; round < 2; round++)
		value = (value ^ value >> 32) * GOLDEN_RATIO_64;
	return value ^ value >> 32;
}

/* Scrambled, or the data of a nearby seed would pass for that of a nearby block. */
static u64 salt_of(u64 seed, u32 version)
{
	return cqs_scramble(seed + GOLDEN_RATIO_64) + version * GOLDEN_RATIO_64;
}

/* Little-endian, so that what one machine wrote another can check. */
static __le64 word_for(u64 salt, u64 offset)
{
	return cpu_to_le64((salt ^ offset) * GOLDEN_RATIO_64);
}

void cqs_pattern_fill(struct cqs_ram *ram, struct cqs_pattern pattern)
{
	u64 salt = salt_of(pattern.seed, pattern.version);

	for (u64 offset = 0; offset < ram->size; offset += CQS_EXTENT_SIZE) {
		u32 len = min_t(u64, ram->size - offset, CQS_EXTENT_SIZE);
		__le64 *words = cqs_ram_at(ram, offset, &len);

		for (u32 i = 0; i < len / WORD; i++)
			words[i] = word_for(salt, pattern.offset + offset + i * WORD);
		if (offset >= SZ_1M) /* a whole disk, not an I/O */
			cond_resched();
	}
}

bool cqs_pattern_matches(const struct cqs_ram *ram, struct cqs_pattern pattern)
{
	u64 salt = salt_of(pattern.seed, pattern.version);

	for (u64 offset = 0; offset < ram->size; offset += CQS_EXTENT_SIZE) {
		u32 len = min_t(u64, ram->size - offset, CQS_EXTENT_SIZE);
		const __le64 *words = cqs_ram_at(ram, offset, &len);

		for (u32 i = 0; i < len / WORD; i++) {
			if (words[i] != word_for(salt, pattern.offset + offset + i * WORD))
				return false;
		}
	}
	return true;
}

static const __le64 *word_at(const struct cqs_ram *ram, u64 offset)
{
	u32 len = WORD;

	return cqs_ram_at(ram, offset, &len);
}

/* @found is the first wrong word. The next one can be read if it is in the same sector. */
static enum cqs_miscompare_kind classify(const __le64 *found, struct cqs_pattern pattern, u64 used,
					 struct cqs_miscompare *miscompare)
{
	u64 offset = round_down(miscompare->offset, WORD);
	u64 salted = le64_to_cpu(*found) * GOLDEN_INVERSE;
	u64 version = ((salted ^ offset) - salt_of(pattern.seed, 0)) * GOLDEN_INVERSE;

	if (!*found)
		return CQS_DATA_ZEROS;
	if (*found == word_for(salt_of(cqs_pattern_poison(pattern).seed, pattern.version), offset))
		return CQS_DATA_MISSING;
	if (version <= S32_MAX) {
		miscompare->found_version = version;
		return CQS_DATA_STALE;
	}
	for (version = 0; version < MAX_SEARCHED_VERSIONS; version++) {
		u64 origin = salted ^ salt_of(pattern.seed, version);

		if (origin < used && IS_ALIGNED(origin, WORD)) {
			miscompare->found_offset = origin;
			return CQS_DATA_MISPLACED;
		}
	}
	if (!IS_ALIGNED(offset + WORD, CQS_SECTOR_SIZE) &&
	    found[1] == word_for(salted ^ offset, offset + WORD))
		return CQS_DATA_OTHER_LOAD;
	return CQS_DATA_CORRUPT;
}

void cqs_pattern_diagnose(const struct cqs_ram *ram, struct cqs_pattern pattern, u64 used,
			  struct cqs_miscompare *miscompare)
{
	u64 salt = salt_of(pattern.seed, pattern.version);

	*miscompare = (struct cqs_miscompare){};
	for (u64 at = 0; at < ram->size; at += WORD) {
		__le64 expected = word_for(salt, pattern.offset + at);
		const __le64 *found = word_at(ram, at);
		u64 wrong = le64_to_cpu(*found ^ expected);

		if (wrong && !miscompare->wrong_bytes) {
			miscompare->offset = pattern.offset + at + __ffs64(wrong) / BITS_PER_BYTE;
			miscompare->expected = expected;
			miscompare->found = *found;
			miscompare->kind = classify(found, pattern, used, miscompare);
		}
		for (; wrong; wrong >>= BITS_PER_BYTE)
			miscompare->wrong_bytes += !!(u8)wrong;
	}
}
