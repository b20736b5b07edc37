// SPDX-License-Identifier: GPL-2.0
/* Joining machines, comparing their clocks, and making one finding of many. */
#include <stdlib.h>

#include "scene.h"

#define MINUTE 60000

struct pair {
	struct qp *active, *passive;
};

static struct pair connect_at(struct box *host, struct box *target, u64 qpn, u64 ms)
{
	struct pair pair = { new_qp(host, "initiator", qpn, ms),
			     new_qp(target, "server", qpn + 1000, ms + 1) };

	join(pair.active, pair.passive);
	happens_to(pair.active, ms, "connecting");
	happens_to(pair.passive, ms + 1, "accepting");
	happens_to(pair.active, ms + 4, "established");
	return pair;
}

static struct box *numbered_box(unsigned int number, u64 ahead_ms)
{
	return new_box(cqs_pool_format(pool, "node%u", number),
		       cqs_pool_format(pool, "198.51.100.%u", number), ahead_ms);
}

static void a_storm_is_one_finding_and_another_cause_is_another(void **state)
{
	struct box *host = new_box("host", HOST, 0), *target = new_box("target", TARGET, 0);

	for (u64 i = 0; i < 150; i++) {
		struct pair pair = connect_at(host, target, 20, 100 * i + 10);

		fails(pair.passive, 100 * i + 50, "rnr_retry_exc_err", "send");
		ends(pair.active, 100 * i + 51, "unknown");
	}
	assert_why("no_receives");
	assert_int_equal(verdict.findings.at->count, 150);
	assert_int_equal(verdict.findings.at->details.then.qps_closed, 300);
	assert_int_equal(verdict.findings.at->details.then.flushed, 3000);

	fails(connect_at(host, target, 21, 50000).active, 50100, "loc_prot_err", "send");
	assert_why("no_receives request_failed");
}

/* By the raw times, the target's failure would come a minute later. */
static void clocks_a_minute_apart_do_not_change_the_order(void **state)
{
	struct box *host = new_box("host", HOST, 0), *target = new_box("target", TARGET, MINUTE);
	struct pair one = connect_at(host, target, 20, 1000),
		    two = connect_at(host, target, 21, 2000);

	fails(one.passive, 5000, "rnr_retry_exc_err", "send");
	lives(one.active);
	fails(two.active, 6000, "loc_prot_err", "send");
	assert_why("no_receives request_failed");
	assert_in_range(fleet->machines.at[1]->ahead_ns, MS(MINUTE - 2), MS(MINUTE + 2));
	assert_in_range(fleet->machines.at[1]->doubt_ns, MS(2), MS(20));
}

static void machines_that_share_nothing_are_not_ordered(void **state)
{
	struct box *one = numbered_box(1, 0), *other = numbered_box(2, MINUTE);

	assert_why("");
	assert_false(
		cqs_surely_before((struct cqs_moment){ fleet->machines.at[0], one->zero_ns },
				  (struct cqs_moment){ fleet->machines.at[1], other->zero_ns }));
	assert_non_null(strstr(cqs_texts_join(pool, &verdict.unseen, "\n"), "which came first"));
}

static void many_machines_name_the_peer_that_they_share(void **state)
{
	for (unsigned int i = 1; i <= 20; i++) {
		struct qp *qp = new_qp(numbered_box(i, i * 1000ULL), "initiator", 20, 1000);

		point_at(qp, i < 20 ? TARGET : HOST, 30 + i, 30000, 4420);
		fails(qp, 50000, "retry_exc_err", "send");
	}
	assert_why("peer_unreachable peer_unreachable");
	assert_says("seen on 19 machines");
	assert_says("one peer in common, " TARGET);
}

static void one_machine_that_reaches_nobody_is_one_finding(void **state)
{
	struct box *host = new_box("host", HOST, 0);

	for (unsigned int i = 1; i <= 20; i++) {
		struct qp *qp = new_qp(host, "initiator", 20 + i, 1000);

		point_at(qp, cqs_pool_format(pool, "198.51.100.%u", i), 30, 30000, 4420);
		fails(qp, 50000, "retry_exc_err", "send");
	}
	assert_why("peer_unreachable");
	assert_says("all from " HOST);
}

static void a_later_capture_of_one_machine_replaces_the_earlier(void **state)
{
	struct box *later = new_box("host", HOST, 0), *earlier = new_box("host", HOST, 0);

	earlier->recording.read_ns.value -= MS(1000);
	new_box("host", TARGET, 7);
	assert_why("");
	assert_int_equal(fleet->nr_superseded, 1);
	assert_ptr_equal(fleet->machines.at[0]->recording, &later->recording);
	assert_string_equal(fleet->machines.at[1]->name, "host#2");
}

/* Numbers come round again, and half of the connections were not made by the connection manager. */
static void random_fleets_are_matched_and_their_clocks_bounded(void **state)
{
	for (unsigned int seed = 1; seed <= 20; seed++) {
		unsigned int random = seed;
		struct box *boxes[6];

		begin_scene(NULL);
		for (unsigned int i = 0; i < ARRAY_SIZE(boxes); i++)
			boxes[i] = numbered_box(i, rand_r(&random) % (10 * MINUTE));
		for (u64 i = 0; i < 200; i++) {
			size_t from = rand_r(&random) % ARRAY_SIZE(boxes);
			size_t to = (from + 1 + rand_r(&random) % (ARRAY_SIZE(boxes) - 1)) %
				    ARRAY_SIZE(boxes);
			struct pair pair = connect_at(boxes[from], boxes[to],
						      20 + rand_r(&random) % 2, 400 * i + 10);

			if (i % 2) {
				pair.active->info.endpoints = NULL;
				pair.passive->info.endpoints = NULL;
			}
			ends(pair.active, 400 * i + 200, "teardown")->flushed = i;
			ends(pair.passive, 400 * i + 201, "teardown")->flushed = i;
		}
		assert_why("");
		cqs_list_for_each(end, &fleet->ends) {
			assert_non_null((*end)->peer);
			assert_int_equal((*end)->peer->incident->flushed,
					 (*end)->incident->flushed);
		}
		for (size_t i = 0; i < ARRAY_SIZE(boxes); i++) {
			const struct cqs_machine *machine = fleet->machines.at[i];
			s64 truth_ns = (s64)(machine->now_ns - machine->base->now_ns);

			assert_in_range(llabs(machine->ahead_ns - truth_ns), 0, machine->doubt_ns);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene(a_storm_is_one_finding_and_another_cause_is_another),
		scene(clocks_a_minute_apart_do_not_change_the_order),
		scene(machines_that_share_nothing_are_not_ordered),
		scene(many_machines_name_the_peer_that_they_share),
		scene(one_machine_that_reaches_nobody_is_one_finding),
		scene(a_later_capture_of_one_machine_replaces_the_earlier),
		scene(random_fleets_are_matched_and_their_clocks_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
