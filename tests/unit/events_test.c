// SPDX-License-Identifier: GPL-2.0
/* An event's words, and what is said of a port's counters. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "model/event_text.h"
#include "output/ports.h"

#define SECONDS(n) ((n)*NSEC_PER_SEC)
/* clang-format off */
#define ITEMS(type, ...) ((type[]) { __VA_ARGS__ })
#define LIST(...) { ITEMS(__VA_ARGS__), ARRAY_SIZE(ITEMS(__VA_ARGS__)) }
/* clang-format on */
#define NUMBERS(...) LIST(struct cqs_named_amount, __VA_ARGS__)
#define MOVES(...) LIST(struct cqs_move, __VA_ARGS__)

static struct cqs_pool *pool;

static const char *text_of(struct cqs_event event)
{
	static struct cqs_endpoints ends = {
		"2001:db8::2", { 40000, true }, "2001:db8::1", { 4420, true }, "active"
	};

	event.endpoints = &ends;
	cqs_event_describe(pool, &event);
	return event.text;
}

static void each_type_has_words_of_its_own_even_without_facts(void **state)
{
	for (int type = 0; type < CQS_NR_EVENT_TYPES; type++) {
		struct cqs_event bare = { .type = cqs_event_type_names[type] };

		cqs_event_describe(pool, &bare);
		assert_string_not_equal(bare.text, bare.type);
		assert_null(strstr(bare.text, "(null)"));
	}
}

static void a_newer_type_keeps_its_facts(void **state)
{
	assert_string_equal(text_of((struct cqs_event){ .type = "from_the_future",
							.subject = "send",
							.error_number = { 524, true },
							.numbers = NUMBERS({ "bytes", { 512 } }) }),
			    "from_the_future send: bytes 512: error 524");
}

static void a_full_queue_is_told_from_a_long_list(void **state)
{
	struct cqs_event event = {
		.type = "post_refused",
		.subject = "post_send",
		.detail = "send",
		.error_number = { ENOMEM, true },
		.numbers = NUMBERS({ "num_sge", { 1, { 1, true } } },
				   { "queued", { 8, { 8, true } } }, { "unsignalled", { 7 } }),
	};

	assert_string_equal(text_of(event),
			    "post_send refused the send with ENOMEM (Cannot allocate memory); "
			    "the queue is full, with 8 of 8 requests, 7 of them unsignalled");
	event.numbers.at[0].amount.value = 2;
	event.numbers.at[1].amount.value = 0;
	assert_non_null(strstr(text_of(event), "more than the QP's 1; the queue holds 0 of 8"));
}

static void a_verb_shows_what_was_above_its_limit(void **state)
{
	assert_string_equal(
		text_of((struct cqs_event){ .type = "verb_failed",
					    .subject = "create_cq",
					    .error_number = { EINVAL, true },
					    .numbers =
						    NUMBERS({ "comp_vector", { 1, { 1, true } } },
							    { "cqe", { 40000, { 32767, true } } },
							    { "live", { 2, { 1024, true } } },
							    { "worked", { 0 } }) }),
		"create_cq failed with EINVAL (Invalid argument); it asked for comp_vector 1 (limit 1), "
		"cqe 40000 (above the limit of 32767); the device has 2 of at most 1024");
}

static void a_disconnect_blames_only_whom_it_saw(void **state)
{
	assert_non_null(strstr(text_of((struct cqs_event){ .type = "disconnected" }), "not seen"));
	assert_string_equal(
		text_of((struct cqs_event){ .type = "disconnected", .subject = "peer" }),
		"the peer, [2001:db8::1]:4420, disconnected from [2001:db8::2]:40000");
}

static void silence_counts_only_what_was_sent_after_the_last_arrival(void **state)
{
	struct cqs_port port = {
		.since_ns = { SECONDS(1), true },
		.time_ns = { SECONDS(20), true },
		.counters = LIST(struct cqs_port_counter,
				 { "sent_pkts", 0,
				   MOVES({ SECONDS(8), SECONDS(11), 500 },
					 { SECONDS(14), SECONDS(15), 1 },
					 { SECONDS(18), SECONDS(19), 1 }) },
				 { "rcvd_pkts", 0, MOVES({ SECONDS(8), SECONDS(10), 499 }) }),
	};
	const struct cqs_silence *silence = cqs_port_silence(pool, &port, SECONDS(10));

	assert_int_equal(silence->packets_sent, 2);
	assert_int_equal(silence->duration_ns, SECONDS(10));
	assert_null(cqs_port_silence(pool, &port, SECONDS(19)));
	port.counters.at[1].moves.at[0].last_time_ns = SECONDS(19);
	assert_null(cqs_port_silence(pool, &port, SECONDS(10)));
	port.counters.nr = 1;
	assert_null(cqs_port_silence(pool, &port, SECONDS(10)));
}

static void a_count_comes_with_the_span_that_it_is_of(void **state)
{
	struct cqs_ports ports = LIST(
		struct cqs_port, { "rxe0", 1,
				   .counters = LIST(struct cqs_port_counter,
						    { "rcvd_seq_err", 0,
						      MOVES({ SECONDS(1), SECONDS(2), 100 },
							    { SECONDS(5), SECONDS(9), 3 },
							    { SECONDS(11), SECONDS(12), 4 },
							    { SECONDS(30), SECONDS(31), 100 }) },
						    { "send_err" }) });
	struct cqs_moved_counters moved =
		cqs_ports_moved(pool, &ports, "rxe0", SECONDS(8), SECONDS(20));

	assert_int_equal(moved.nr, 1);
	assert_string_equal(cqs_moved_counter_text(pool, moved.at),
			    "rxe0 port 1: rcvd_seq_err rose by 7 between 00:00:05 and 00:00:12");
	assert_int_equal(cqs_ports_moved(pool, &ports, "rxe1", 0, UINT64_MAX).nr, 0);
	assert_int_equal(cqs_ports_moved(pool, &ports, NULL, SECONDS(12), SECONDS(29)).nr, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_type_has_words_of_its_own_even_without_facts),
		cmocka_unit_test(a_newer_type_keeps_its_facts),
		cmocka_unit_test(a_full_queue_is_told_from_a_long_list),
		cmocka_unit_test(a_verb_shows_what_was_above_its_limit),
		cmocka_unit_test(a_disconnect_blames_only_whom_it_saw),
		cmocka_unit_test(silence_counts_only_what_was_sent_after_the_last_arrival),
		cmocka_unit_test(a_count_comes_with_the_span_that_it_is_of),
	};

	pool = cqs_pool_new();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
