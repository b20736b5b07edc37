// SPDX-License-Identifier: GPL-2.0
/* The memory budget, and the bounded wait for a job's end. */
#include <linux/mm.h>
#include <linux/sizes.h>

#include "iser/cleanup.h"
#include "lib/budget.h"
#include "support.h"

KUNIT_DEFINE_ACTION_WRAPPER(release, cqs_budget_release_all, struct cqs_reservation *);

static struct cqs_reservation *new_job(struct kunit *test, const char *name, pid_t pid)
{
	struct cqs_reservation *reservation = zeroed(test, sizeof(*reservation));

	cqs_reservation_init(reservation, name);
	reservation->pid = pid;
	at_end(test, release, reservation);
	return reservation;
}

/* Nothing is allocated, so a look at the free memory would admit them all. */
static void what_is_reserved_counts_before_it_is_used(struct kunit *test)
{
	u64 third = ((u64)si_mem_available() << PAGE_SHIFT) / 3;
	struct cqs_reservation *first = new_job(test, "load", 1),
			       *second = new_job(test, "load", 2);
	char *why = zeroed(test, CQS_REFUSAL_LEN);

	KUNIT_EXPECT_EQ(test, cqs_budget_reserve(first, third, why), 0);
	KUNIT_EXPECT_EQ(test, cqs_budget_reserve(second, third, why), -ENOMEM);
	EXPECT_HAS(test, why, "(half of the free memory); load (pid 1) holds");
	cqs_budget_release_all(first);
	KUNIT_EXPECT_EQ(test, cqs_budget_reserve(second, third, why), 0);
}

static void refusal_names_the_largest_holders(struct kunit *test)
{
	char *why = zeroed(test, CQS_REFUSAL_LEN);
	struct cqs_reservation *asker = new_job(test, "profile", 99);

	set_parameter(test, "memory_budget_mb", 30);
	for (unsigned int i = 1; i <= 6; i++)
		KUNIT_ASSERT_EQ(test, cqs_budget_reserve(new_job(test, "serve", i), i * SZ_1M, why),
				0);
	KUNIT_EXPECT_EQ(test, cqs_budget_reserve(asker, 9 * SZ_1M, why), 0);
	KUNIT_EXPECT_EQ(test, cqs_budget_reserve(asker, 1, why), -ENOMEM);
	EXPECT_HAS(test, why,
		   "profile needs at least 10 MiB, and the budget for all jobs is 30 MiB");
	EXPECT_HAS(test, why, "; serve (pid 6) holds 6 MiB, serve (pid 5) holds 5 MiB, ");
	EXPECT_HAS(test, why, "(pid 3) holds 3 MiB, others 3 MiB");
}

struct stuck_job {
	struct cqs_cleanup cleanup;
};

static DECLARE_COMPLETION(driver_recovers);

static void drain(void *job)
{
	wait_for_completion(&driver_recovers);
}

static void stuck_job_lets_its_process_go(struct kunit *test)
{
	struct stuck_job *stuck = kzalloc(sizeof(*stuck), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, stuck);
	cqs_cleanup_run(&stuck->cleanup, drain, stuck);
	KUNIT_EXPECT_FALSE(test, completion_done(&stuck->cleanup.done));
	complete(&driver_recovers);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(what_is_reserved_counts_before_it_is_used),
	KUNIT_CASE(refusal_names_the_largest_holders),
	KUNIT_CASE(stuck_job_lets_its_process_go),
	{},
};

static struct kunit_suite suite = { .name = "budget", .test_cases = cases };

kunit_test_suite(suite);
