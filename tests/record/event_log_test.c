// SPDX-License-Identifier: GPL-2.0
/* The event log, a port counter's moves, and what is made of a peer's reject. */
#include "record/event_counter.h"
#include "record/event_log.h"
#include "record/event_reason.h"
#include "support.h"

#define CAPACITY 64
#define START_NS (1000ULL * NSEC_PER_SEC)

struct fixture {
	struct cqs_event_log *log;
	struct cqs_event *copy;
	size_t nr;
	u64 now_ns;
	u64 added;
};

static struct fixture new_fixture(void)
{
	size_t size = cqs_event_log_size(CAPACITY);
	struct fixture f = { memset(aligned_alloc(64, DIV_ROUND_UP(size, 64) * 64), 0, size) };

	cqs_event_log_init(f.log, CAPACITY);
	f.copy = zeroed(cqs_event_log_most(f.log) * sizeof(*f.copy));
	f.now_ns = START_NS;
	return f;
}

static void free_fixture(struct fixture *f)
{
	free(f->log);
	free(f->copy);
}

/* Events with the same @type and @peer are repeats, though their QPs and source ports differ. */
static struct cqs_event event_of(enum cqs_event_type type, u32 peer, u32 qpn)
{
	struct cqs_event event = { .type = type, .qpn = qpn, .cm_id = qpn };

	cqs_event_set(event.device, "rxe0");
	event.ends.side = CQS_CM_SIDE_ACTIVE;
	event.ends.local.port = 32768 + qpn % 30000;
	event.ends.remote = (struct cqs_address){ .port = 4420, .family = CQS_ADDRESS_IPV4 };
	memcpy(event.ends.remote.bytes, &peer, sizeof(peer));
	return event;
}

static struct cqs_event add(struct fixture *f, enum cqs_event_type type, u32 peer, u32 qpn)
{
	struct cqs_event event = event_of(type, peer, qpn);

	f->now_ns += NSEC_PER_MSEC;
	f->added++;
	cqs_event_log_add(f->log, &event, f->now_ns);
	return event;
}

/* Copies the log, in which each event must be counted once or else be lost. Returns the lost. */
static u64 check(struct fixture *f)
{
	struct cqs_event_log_status status;
	u64 counted = 0;

	f->nr = cqs_event_log_copy(f->log, f->copy);
	cqs_event_log_status(f->log, &status);
	require(f->nr <= cqs_event_log_most(f->log));
	for (size_t i = 0; i < f->nr; i++) {
		const struct cqs_event *event = &f->copy[i];

		require(!i || event->id > event[-1].id);
		require(event->id >= status.first_id && event->id <= status.last_id);
		require(event->count > 0);
		require_equal(event->series, cqs_event_series(event));
		counted += event->count;
	}
	require_equal(counted + status.lost, f->added);
	return status.lost;
}

static const struct cqs_event *find(const struct fixture *f, u64 id)
{
	for (size_t i = 0; i < f->nr; i++) {
		if (f->copy[i].id == id)
			return &f->copy[i];
	}
	return NULL;
}

static void every_event_is_counted_once_or_is_lost(void **state)
{
	u64 lost = 0;

	for_each_seed(30) {
		unsigned int random = seed, nr_peers = 1 << below(&random, 9);
		struct fixture f = new_fixture();

		for (unsigned int i = 0; i < 3000; i++) {
			add(&f, below(&random, CQS_NR_EVENT_TYPES), below(&random, nr_peers),
			    below(&random, 3));
			if (!below(&random, 100))
				f.now_ns += below(&random, 300) * NSEC_PER_SEC;
			if (!below(&random, 1000))
				f.now_ns -= 100 * NSEC_PER_SEC;
			if (!below(&random, 3000)) {
				cqs_event_log_clear(f.log);
				f.added = 0;
			}
			if (!below(&random, 500))
				check(&f);
		}
		lost += check(&f);
		free_fixture(&f);
	}
	assert_true(lost > 0 || getenv("SEED"));
}

static void a_loop_leaves_what_began_it(void **state)
{
	static const enum cqs_event_type attempt[] = {
		CQS_EVENT_RESOLVING, CQS_EVENT_QP_CREATED, CQS_EVENT_CONNECTING,
		CQS_EVENT_REJECTED,  CQS_EVENT_INCIDENT,   CQS_EVENT_QP_DESTROYED
	};

	for_each_seed(10) {
		unsigned int random = seed, rounds = 20 + below(&random, 3000);
		u64 pause_ns = below(&random, 2) ? 0 : 2 * CQS_EVENT_QUIET_NS;
		struct fixture f = new_fixture();
		struct cqs_event cause = add(&f, CQS_EVENT_PORT_DOWN, 0, 0);

		for (u32 qpn = 1; qpn <= rounds; qpn++) {
			for (size_t i = 0; i < ARRAY_SIZE(attempt); i++)
				add(&f, attempt[i], seed, qpn);
			f.now_ns += pause_ns;
		}
		require_equal(check(&f), 0);
		require(f.nr <= CAPACITY + 1 + 6 * ARRAY_SIZE(attempt));
		require_equal(f.copy[0].time_ns, cause.time_ns);
		for (size_t i = 0; i < ARRAY_SIZE(attempt); i++) {
			require_equal(f.copy[1 + i].type, attempt[i]);
			require_equal(f.copy[1 + i].qpn, 1);
		}
		require_equal(f.copy[f.nr - 1].qpn, rounds);
		free_fixture(&f);
	}
}

/* No two of these fold, so most of them are lost. */
static void a_flood_from_many_peers_leaves_its_first_and_its_cause(void **state)
{
	struct fixture f = new_fixture();
	struct cqs_event cause = add(&f, CQS_EVENT_PORT_DOWN, 0, 0);
	struct cqs_event first = add(&f, CQS_EVENT_REJECTED, 0, 1);

	for (u32 peer = 1; peer < 10000; peer++) {
		add(&f, CQS_EVENT_CONNECTING, peer, peer);
		add(&f, CQS_EVENT_REJECTED, peer, peer);
	}
	assert_true(check(&f) > 19000);
	assert_non_null(find(&f, cause.id));
	assert_non_null(find(&f, first.id));
	free_fixture(&f);
}

static void a_storm_takes_one_slot_and_is_not_hidden_from_a_follower(void **state)
{
	struct fixture f = new_fixture();
	struct cqs_event read;

	for (unsigned int i = 0; i < 1000; i++)
		add(&f, CQS_EVENT_POST_REFUSED, 0, 17);
	check(&f);
	assert_int_equal(f.nr, 1);
	assert_int_equal(f.copy[0].last_ns, f.now_ns);

	cqs_event_log_end_storms(f.log);
	add(&f, CQS_EVENT_POST_REFUSED, 0, 17);
	add(&f, CQS_EVENT_POST_REFUSED, 0, 17);
	assert_true(cqs_event_log_follow(f.log, 2, &read));
	assert_int_equal(read.count, 2);
	add(&f, CQS_EVENT_POST_REFUSED, 0, 17);
	assert_true(cqs_event_log_follow(f.log, 3, &read));
	assert_int_equal(read.count, 1);
	assert_false(cqs_event_log_follow(f.log, 4, &read));
	check(&f);
	free_fixture(&f);
}

#define RACED 4000

/* A copy that races with writers may miss their latest events, but counts none twice. */
static void add_and_copy(void *context, unsigned int index)
{
	struct fixture *f = context;
	struct cqs_event *copy = zeroed(cqs_event_log_most(f->log) * sizeof(*copy));
	unsigned int random = seed + index;

	for (unsigned int i = 1; i <= RACED; i++) {
		struct cqs_event event =
			event_of(below(&random, 2) ? CQS_EVENT_POST_REFUSED : CQS_EVENT_REJECTED,
				 index, below(&random, 2));
		u64 own = 0;
		size_t nr;

		cqs_event_log_add(f->log, &event, START_NS);
		if (i % 100)
			continue;
		nr = cqs_event_log_copy(f->log, copy);
		for (size_t at = 0; at < nr; at++) {
			require(!at || copy[at].id > copy[at - 1].id);
			own += copy[at].ends.remote.bytes[0] == index ? copy[at].count : 0;
		}
		require_equal(own, i);
	}
	free(copy);
}

static void writers_and_readers_can_race(void **state)
{
	for_each_seed(3) {
		struct fixture f = new_fixture();

		race(add_and_copy, &f);
		f.added = (u64)NR_RACERS * RACED;
		require_equal(check(&f), 0);
		free_fixture(&f);
	}
}

static void moves_add_up_and_cover_each_rise(void **state)
{
	for_each_seed(100) {
		unsigned int random = seed, odds = 1 + below(&random, 20);
		u64 value = 1000, risen = 0, last_rise_ns = 0, sum = 0;
		struct cqs_port_counter counter = {};

		cqs_port_counter_sample(&counter, value, START_NS);
		for (u64 i = 1; i < 500; i++) {
			u64 rise = below(&random, odds) ? 0 : 1 + below(&random, 1000);

			value = !rise && !below(&random, 50) ? 0 : value + rise;
			risen += rise;
			last_rise_ns = rise ? START_NS + i * NSEC_PER_SEC : last_rise_ns;
			cqs_port_counter_sample(&counter, value, START_NS + i * NSEC_PER_SEC);
		}
		require(counter.nr_moves && counter.nr_moves <= CQS_COUNTER_MOVES);
		for (unsigned int i = 0; i < counter.nr_moves; i++) {
			require(counter.moves[i].from_ns < counter.moves[i].to_ns);
			require(!i || counter.moves[i].from_ns > counter.moves[i - 1].to_ns);
			sum += counter.moves[i].delta;
		}
		require_equal(sum, risen);
		require_equal(counter.moves[counter.nr_moves - 1].to_ns, last_rise_ns);
	}
}

static void only_known_codes_of_a_reject_are_kept(void **state)
{
	unsigned int nr_known = 0;

	for_each_seed(3000) {
		static const u8 common[] = { 0, 0, 0, 0, 1, 6, 0xc2, 0xff };
		unsigned int random = seed, len = below(&random, 10);
		struct cqs_event event = event_of(CQS_EVENT_REJECTED, 1, 1);
		u8 *data = malloc(len);

		for (unsigned int i = 0; i < len; i++)
			data[i] = common[below(&random, sizeof(common))];
		cqs_event_add_reject_data(&event, data, len);
		require_equal(event.numbers.nr, !!cqs_event_reason(&event));
		nr_known += event.numbers.nr;
		free(data);
	}
	assert_true(nr_known > 0 || getenv("SEED"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_event_is_counted_once_or_is_lost),
		cmocka_unit_test(a_loop_leaves_what_began_it),
		cmocka_unit_test(a_flood_from_many_peers_leaves_its_first_and_its_cause),
		cmocka_unit_test(a_storm_takes_one_slot_and_is_not_hidden_from_a_follower),
		cmocka_unit_test(writers_and_readers_can_race),
		cmocka_unit_test(moves_add_up_and_cover_each_rise),
		cmocka_unit_test(only_known_codes_of_a_reject_are_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
