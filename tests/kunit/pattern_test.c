// SPDX-License-Identifier: GPL-2.0
/* Wrong data is told for what it is, wherever in a buffer it begins. */
#include "iser/pattern.h"
#include "support.h"
#include "uapi/cqscope.h"

#define SIZE SZ_8K
#define USED SZ_1G

struct buffers {
	struct cqs_ram read;
	struct cqs_ram other;
	struct cqs_pattern expected;
	u32 from; /* the start of a sector */
};

KUNIT_DEFINE_ACTION_WRAPPER(destroy, cqs_ram_destroy, struct cqs_ram *);

static struct buffers *random_read(struct kunit *test, struct rnd_state *random)
{
	struct buffers *buffers = zeroed(test, sizeof(*buffers));

	KUNIT_ASSERT_EQ(test, cqs_ram_init(&buffers->read, SIZE), 0);
	at_end(test, destroy, &buffers->read);
	KUNIT_ASSERT_EQ(test, cqs_ram_init(&buffers->other, SIZE), 0);
	at_end(test, destroy, &buffers->other);
	buffers->expected = (struct cqs_pattern){ below(random, 1000),
						  (u64)below(random, USED / SIZE - 1) * SIZE,
						  1 + below(random, 1000) };
	buffers->from = below(random, SIZE / CQS_SECTOR_SIZE) * CQS_SECTOR_SIZE;
	return buffers;
}

static struct cqs_miscompare diagnose(struct kunit *test, struct buffers *buffers, const char *kind)
{
	struct cqs_miscompare miscompare;

	KUNIT_EXPECT_FALSE(test, cqs_pattern_matches(&buffers->read, buffers->expected));
	cqs_pattern_diagnose(&buffers->read, buffers->expected, USED, &miscompare);
	KUNIT_EXPECT_STREQ(test, cqs_miscompare_names[miscompare.kind], kind);
	return miscompare;
}

/* The read is right up to a sector, and has the data of @pattern from there on; or zeros. */
static struct cqs_miscompare torn(struct kunit *test, struct buffers *buffers,
				  const struct cqs_pattern *pattern, const char *kind)
{
	struct cqs_miscompare miscompare;

	cqs_pattern_fill(&buffers->read, buffers->expected);
	KUNIT_EXPECT_TRUE(test, cqs_pattern_matches(&buffers->read, buffers->expected));
	if (pattern)
		cqs_pattern_fill(&buffers->other, *pattern);
	cqs_ram_write(&buffers->read, buffers->from, buffers->other.extents[0] + buffers->from,
		      SIZE - buffers->from);
	miscompare = diagnose(test, buffers, kind);
	KUNIT_EXPECT_EQ(test, round_down(miscompare.offset, sizeof(u64)),
			buffers->expected.offset + buffers->from);
	return miscompare;
}

static void wrong_data_tells_its_origin(struct kunit *test)
{
	struct rnd_state *random = seeded(test);
	struct buffers *buffers = random_read(test, random);
	struct cqs_pattern other = cqs_pattern_poison(buffers->expected);
	struct cqs_miscompare miscompare;

	torn(test, buffers, NULL, "zeros");
	torn(test, buffers, &other, "missing");

	other = buffers->expected;
	other.version = below(random, other.version);
	miscompare = torn(test, buffers, &other, "stale");
	KUNIT_EXPECT_EQ(test, miscompare.found_version, other.version);

	other.offset += SIZE;
	miscompare = torn(test, buffers, &other, "misplaced");
	KUNIT_EXPECT_EQ(test, miscompare.found_offset, other.offset + buffers->from);

	other = buffers->expected;
	other.seed ^= 8;
	torn(test, buffers, &other, "other_load");
}

static void flipped_bit_is_only_corrupt(struct kunit *test)
{
	struct rnd_state *random = seeded(test);
	struct buffers *buffers = random_read(test, random);
	u32 byte = below(random, SIZE), bit = below(random, BITS_PER_BYTE);
	struct cqs_miscompare miscompare;

	cqs_pattern_fill(&buffers->read, buffers->expected);
	((u8 *)buffers->read.extents[0])[byte] ^= BIT(bit);
	miscompare = diagnose(test, buffers, "corrupt");
	KUNIT_EXPECT_EQ(test, miscompare.offset, buffers->expected.offset + byte);
	KUNIT_EXPECT_EQ(test, miscompare.wrong_bytes, 1);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(miscompare.expected ^ miscompare.found),
			BIT_ULL(byte % sizeof(u64) * BITS_PER_BYTE + bit));
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(wrong_data_tells_its_origin, seeds_gen_params),
	KUNIT_CASE_PARAM(flipped_bit_is_only_corrupt, seeds_gen_params),
	{},
};

static struct kunit_suite suite = { .name = "pattern", .test_cases = cases };

kunit_test_suite(suite);
