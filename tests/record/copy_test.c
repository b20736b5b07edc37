// SPDX-License-Identifier: GPL-2.0
/* A reader in another process: of a ledger whose writer has died, and of garbage. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "post.h"
#include "record/pending.h"
#include "support.h"

#define NR_SLOTS 6
#define NR_REQUESTS 40

struct shared {
	struct cqs_ledger ledger;
	struct cqs_ledger_slot slots[NR_SLOTS];
	u64 outstanding; /* a bit for each wr_id, as of the last whole update */
	u32 nr_updates;
};

/* All of a request follows from its wr_id, so that a mixture of two shows. */
static struct cqs_request request_of(u64 wr_id)
{
	return (struct cqs_request){
		.wr_id = wr_id,
		.posted_ns = 1000 + wr_id,
		.chain = 2000 + wr_id,
		.opcode = wr_id % CQS_OP_RECV,
		.signalled = wr_id % 3 != 0,
		.transfer.length = 3000 + wr_id,
	};
}

static void end_update(struct shared *shared, u64 outstanding)
{
	WRITE_ONCE(shared->outstanding, outstanding);
	smp_store_release(&shared->nr_updates, shared->nr_updates + 1); /* after the set */
}

/* Returns what is outstanding afterwards. */
static u64 complete(struct shared *shared, u64 done, bool fails)
{
	u64 outstanding = shared->outstanding & ~BIT_ULL(done);

	if (fails || !request_of(done).signalled)
		cqs_ledger_fail(&shared->ledger, NULL, done,
				&(struct cqs_cause){ CQS_WC_GENERAL_ERR });
	else
		complete_untimed(&shared->ledger, done);
	for (u64 wr_id = 0; wr_id < done; wr_id += 3)
		outstanding &= ~BIT_ULL(wr_id);
	return outstanding;
}

static void write_at_random(struct shared *shared, unsigned int random)
{
	for (u64 next = 0; next < NR_REQUESTS;) {
		u64 chosen = next - 1 - below(&random, NR_SLOTS), before = shared->outstanding;
		u32 dice = below(&random, 20);

		if (dice < 8 && __builtin_popcountll(before) < NR_SLOTS) {
			struct cqs_post call = post_alone(&shared->ledger, request_of(next));

			end_update(shared, before | BIT_ULL(next));
			if (!dice) {
				cqs_ledger_refuse(&shared->ledger, &call, request_of(next).opcode,
						  0);
				end_update(shared, before);
			}
			next++;
		} else if (dice == 8) {
			cqs_ledger_abandon(&shared->ledger);
			end_update(shared, 0);
		} else if (dice == 9) {
			cqs_ledger_reset(&shared->ledger, NULL);
		} else if (chosen < next && before & BIT_ULL(chosen)) {
			end_update(shared, complete(shared, chosen, dice == 10));
		}
	}
}

/* Copies the bytes to another address, with no regard for the lock. */
static u64 read_outstanding(const struct shared *shared)
{
	struct cqs_ledger_slot slots[NR_SLOTS];
	struct cqs_copy copy = { shared->ledger, memcpy(slots, shared->slots, sizeof(slots)),
				 NR_SLOTS };
	u64 found = 0;

	cqs_copy_check(&copy);
	require_equal(copy.nr_damaged, 0);
	for (u32 i = 0; i < copy.nr_outstanding; i++) {
		const struct cqs_request *request = &slots[i].request;
		struct cqs_request wanted = request_of(request->wr_id);

		require(request->wr_id < NR_REQUESTS && BIT_ULL(request->wr_id) > found);
		require_equal(request->posted_ns, wanted.posted_ns);
		require_equal(request->chain, wanted.chain);
		require_equal(request->opcode, wanted.opcode);
		require_equal(request->transfer.length, wanted.transfer.length);
		require_equal(request->signalled, wanted.signalled);
		found |= BIT_ULL(request->wr_id);
	}
	return found;
}

static struct shared *new_shared(void)
{
	struct shared *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	require(shared != MAP_FAILED);
	cqs_ledger_init(&shared->ledger);
	cqs_ledger_open(&shared->ledger, shared->slots, NR_SLOTS, false, true);
	return shared;
}

static pid_t start_writer(struct shared *shared)
{
	pid_t writer = fork();

	require(writer >= 0);
	if (writer)
		return writer;
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
		_exit(EXIT_FAILURE);
	raise(SIGSTOP);
	write_at_random(shared, seed);
	raise(SIGKILL);
	_exit(EXIT_FAILURE);
}

/*
 * The writer is stopped after each of its instructions, which leaves the memory as its death would.
 * The reader must then find whole requests: all that were outstanding both before and after the
 * update, and none that was at neither time.
 */
static void the_writer_may_die_at_any_instruction(void **state)
{
	for_each_seed(1) {
		struct shared *shared = new_shared();
		u64 before = 0, always = U64_MAX, ever = 0;
		u32 nr_updates = 0, nr_deaths_with_lock = 0;
		pid_t writer = start_writer(shared);
		int status;

		while (waitpid(writer, &status, 0) == writer && WIFSTOPPED(status)) {
			u64 found = read_outstanding(shared), after = shared->outstanding;

			require(WSTOPSIG(status) == SIGTRAP || WSTOPSIG(status) == SIGSTOP);
			always &= found;
			ever |= found;
			nr_deaths_with_lock += !!shared->ledger.lock.taken;
			if (shared->nr_updates != nr_updates) {
				require_equal(found, after);
				require_equal(before & after & ~always, 0);
				require_equal(ever & ~(before | after), 0);
				nr_updates++;
				before = after;
				always = after;
				ever = after;
			}
			require(!ptrace(PTRACE_SINGLESTEP, writer, NULL, NULL));
		}
		munmap(shared, sizeof(*shared));
		if (WIFEXITED(status)) {
			print_message("# this host forbids ptrace\n");
			skip();
		}
		require(nr_updates >= NR_REQUESTS && nr_deaths_with_lock > nr_updates);
	}
}

static u64 nr_grouped(const struct cqs_groups *groups)
{
	u64 nr = 0;

	require(groups->nr <= ARRAY_SIZE(groups->at));
	for (const struct cqs_group *group = groups->at; group < groups->at + groups->nr; group++) {
		require(group->opcode < CQS_NR_OPCODES && group->wait < CQS_NR_WAITS);
		nr += group->count;
	}
	return nr;
}

#define NR_MANY 400

/* A checked copy of so many requests, at ticks from 1. Its ledger is gone, and its slots stay. */
static struct cqs_copy random_copy(unsigned int *random, u32 nr, u32 nr_chains)
{
	struct cqs_copy copy = { .slots = zeroed(nr * sizeof(*copy.slots)), .nr_slots = nr };

	cqs_ledger_init(&copy.ledger);
	cqs_ledger_open(&copy.ledger, copy.slots, nr, false, true);
	for (u32 i = 0; i < nr; i++) {
		post_alone(&copy.ledger, (struct cqs_request){
						 .posted_ns = 1 + i,
						 .chain = 1 + below(random, nr_chains),
						 .opcode = below(random, CQS_OP_RECV),
						 .signalled = !below(random, 4),
					 });
	}
	cqs_copy_check(&copy);
	require_equal(copy.nr_outstanding, nr);
	return copy;
}

static void garbage_is_counted_and_does_no_harm(void **state)
{
	u32 nr_damaged = 0, nr_kept = 0;

	for_each_seed(200) {
		unsigned int random = seed;
		struct cqs_copy copy = random_copy(&random, 1 + below(&random, NR_MANY), 1000);
		size_t size = copy.nr_slots * sizeof(*copy.slots);
		struct cqs_pending_view view = { .now_ns = NR_MANY,
						 .is_polled_on_demand = seed % 2 };
		struct cqs_groups groups = {};

		scramble(&random, &copy.ledger, sizeof(copy.ledger), below(&random, 4) ? 0 : 500);
		scramble(&random, copy.slots, size,
			 seed % 10 ? below(&random, size / 4) : 4 * size);
		cqs_copy_check(&copy);
		require(copy.nr_outstanding + copy.nr_damaged <= copy.nr_slots);
		cqs_groups_add(&groups, &copy, &view);
		require_equal(nr_grouped(&groups), copy.nr_outstanding);
		nr_damaged += copy.nr_damaged;
		nr_kept += copy.nr_outstanding;
		free(copy.slots);
	}
	assert_true(nr_damaged && nr_kept);
}

/* A send is due from when the first signalled one at or behind it was posted, and else idle. */
static struct cqs_group plain_group(const struct cqs_copy *copy, const struct cqs_group *like,
				    const struct cqs_pending_view *view)
{
	struct cqs_group group = {};

	for (u32 i = 0; i < copy->nr_outstanding; i++) {
		const struct cqs_request *request = &copy->slots[i].request;
		u64 since_ns = max(request->posted_ns, view->in_error_since_ns);
		u8 wait = view->in_error_since_ns ? CQS_DUE : CQS_IDLE;
		u32 due = i;

		while (due < copy->nr_outstanding && !copy->slots[due].request.signalled)
			due++;
		if (due < copy->nr_outstanding) {
			since_ns = copy->slots[due].request.posted_ns;
			wait = CQS_DUE;
		}
		if (view->now_ns - since_ns < view->min_age_ns ||
		    (like && (request->chain != like->chain || request->opcode != like->opcode ||
			      request->signalled != like->signalled || wait != like->wait)))
			continue;
		group.count++;
		group.age_ns = max(group.age_ns, view->now_ns - since_ns);
	}
	return group;
}

static void groups_match_a_plain_count(void **state)
{
	u32 nr_without_chain = 0;

	for_each_seed(40) {
		unsigned int random = seed;
		struct cqs_copy copy =
			random_copy(&random, 1 + below(&random, NR_MANY), 1 + seed % 5);
		struct cqs_pending_view view = {
			.now_ns = NR_MANY,
			.min_age_ns = seed % 2 ? below(&random, NR_MANY) : 0,
			.in_error_since_ns = seed % 3 ? 0 : 1 + below(&random, NR_MANY),
		};
		struct cqs_groups groups = {};

		cqs_groups_add(&groups, &copy, &view);
		require_equal(nr_grouped(&groups), plain_group(&copy, NULL, &view).count);
		for (const struct cqs_group *group = groups.at; group < groups.at + groups.nr;
		     group++) {
			struct cqs_group wanted = plain_group(&copy, group, &view);

			nr_without_chain += !group->chain;
			if (!group->chain)
				continue;
			require_equal(group->count, wanted.count);
			require_equal(group->age_ns, wanted.age_ns);
		}
		free(copy.slots);
	}
	assert_true(nr_without_chain || getenv("SEED"));
}

int main(void)
{
	const struct CMUnitTest copy[] = {
		cmocka_unit_test(the_writer_may_die_at_any_instruction),
		cmocka_unit_test(garbage_is_counted_and_does_no_harm),
		cmocka_unit_test(groups_match_a_plain_count),
	};

	return cmocka_run_group_tests(copy, NULL, NULL);
}
