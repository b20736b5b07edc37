// SPDX-License-Identifier: GPL-2.0
/* Sizes, times and addresses, as people type them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "util/portal.h"
#include "util/units.h"

static void spellings_agree(void **state)
{
	static const struct {
		enum cqs_unit unit;
		u64 value;
		const char *texts[8];
	} cases[] = {
		{ CQS_SIZE, 4096, { "4k", "4K", "4KiB", "4096", "4 kB", " 4,096\r", "4.0k" } },
		{ CQS_SIZE, 1536 << 10, { "1.5M", "1.5MiB", "1536k" } },
		{ CQS_COUNT, 20000, { "20000", "20k", "20,000", "20_000", "020000" } },
		{ CQS_TIME, 10 * NSEC_PER_SEC, { "10", "10s", "10 seconds", "10000ms" } },
		{ CQS_TIME, 500 * NSEC_PER_MSEC, { "500ms", "0.5", ".5s", "500000\u00b5s" } },
		{ CQS_SIZE, UINT64_MAX, { "99999999999999999999999", "99999999999T" } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (const char *const *text = cases[i].texts; *text; text++) {
			u64 value = 0;

			assert_true(cqs_units_parse(cases[i].unit, *text, &value));
			assert_int_equal(value, cases[i].value);
		}
	}
}

static void doubtful_numbers_are_refused(void **state)
{
	static const char *const texts[] = { "",    "k",     "-1",  "1,5k", "0,500", "1.5",
					     "4kk", "1.2.3", "1e3", "0x10", "4 5",   "10s" };
	u64 value;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_false(cqs_units_parse(CQS_SIZE, texts[i], &value));
}

static void whole_multiples_read_back_as_shown(void **state)
{
	srandom(1);
	for (int i = 0; i < 10000; i++) {
		u64 size = (u64)(1 + random() % 1023) << (10 * (random() % 5)), value = 0;

		assert_true(cqs_units_parse(CQS_SIZE, cqs_size_text(size), &value));
		assert_int_equal(value, size);
	}
}

static void portals_are_understood(void **state)
{
	static const struct {
		const char *text;
		const char *host;
		u16 port;
	} cases[] = {
		{ "192.0.2.1", "192.0.2.1" },
		{ " 192.0.2.1:3261\r\n", "192.0.2.1", 3261 },
		{ "192.0.2.1:3260,1", "192.0.2.1", 3260 },
		{ "2001:DB8:0::1", "2001:db8::1" },
		{ "[2001:db8::1]", "2001:db8::1" },
		{ "[fe80::1%lo]:65535", "fe80::1", 65535 },
	};
	struct cqs_portal portal;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_null(cqs_portal_parse(cases[i].text, &portal));
		assert_string_equal(portal.host, cases[i].host);
		assert_int_equal(portal.port, cases[i].port);
	}
}

static void wrong_portals_are_refused(void **state)
{
	static const char *const texts[] = {
		"",	"192.0.2",   "192.0.2.1:",  "192.0.2.1:65536", "192.0.2.1:0",
		"[::1", "[::1]3260", "example.com", "fe80::1%no-such", "192.0.2.1:-1",
	};
	struct cqs_portal portal;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_non_null(cqs_portal_parse(texts[i], &portal));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spellings_agree),
		cmocka_unit_test(doubtful_numbers_are_refused),
		cmocka_unit_test(whole_multiples_read_back_as_shown),
		cmocka_unit_test(portals_are_understood),
		cmocka_unit_test(wrong_portals_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
