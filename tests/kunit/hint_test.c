// SPDX-License-Identifier: GPL-2.0
#include "lib/hint.h"
#include "lib/hint_row.h"
#include "support.h"

static unsigned int nr_evaluations;

static noinline bool mostly_right(bool value)
{
	return cqs_likely(++nr_evaluations && value);
}

static noinline bool mostly_wrong(bool value)
{
	return cqs_unlikely(++nr_evaluations && value);
}

static void run_both(struct kunit *test)
{
	nr_evaluations = 0;
	for (unsigned int i = 0; i < 10; i++) {
		KUNIT_EXPECT_EQ(test, mostly_right(i < 7), i < 7);
		KUNIT_EXPECT_EQ(test, mostly_wrong(i < 9), i < 9);
	}
	KUNIT_EXPECT_EQ(test, nr_evaluations, 20);
}

static const char *hints(struct kunit *test)
{
	struct cqs_hint_rows *rows = cqs_hints_read();
	char *text = new_text(test);

	KUNIT_ASSERT_NOT_NULL(test, rows);
	for (const struct cqs_hint_row *row = rows->at; row < rows->at + rows->nr; row++) {
		if (row->right || row->wrong)
			add_item(text, "%s %llu:%llu", row->function, row->right, row->wrong);
	}
	kvfree(rows);
	return text;
}

static void counts_only_while_on_and_lists_the_worst_first(struct kunit *test)
{
	run_both(test);
	KUNIT_EXPECT_STREQ(test, hints(test), "");

	cqs_hints_count(true);
	run_both(test);
	cqs_hints_count(false);
	run_both(test);
	KUNIT_EXPECT_STREQ(test, hints(test), "mostly_wrong 1:9, mostly_right 7:3");

	cqs_hints_reset();
	KUNIT_EXPECT_STREQ(test, hints(test), "");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(counts_only_while_on_and_lists_the_worst_first),
	{},
};

static struct kunit_suite suite = { .name = "hint", .test_cases = cases };

kunit_test_suite(suite);
