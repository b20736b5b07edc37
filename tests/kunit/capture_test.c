// SPDX-License-Identifier: GPL-2.0
/* Walking real stacks, remembering them, and naming their frames. */
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>

#include "callchain/capture.h"
#include "callchain/memo.h"
#include "support.h"

/* Each case has its own, so that it meets no chain of another. */
static u32 tag = CQS_TAG(CQS_SOURCE_CLOSE, 1);

#define not_a_tail_call(call)    \
	({                       \
		u32 __id = call; \
                                 \
		barrier();       \
		__id;            \
	})

static noinline __noclone u32 capture_caller(void)
{
	return not_a_tail_call(cqs_capture(CQS_CALLER, tag));
}

/* Takes each letter of @path through the function of that name, and captures at the end. */
static __always_inline u32 follow(const char *path);

/* Not checked by KASAN, which would have their frames addressed by %rbp like that of step_v(). */
#define __step noinline __noclone __no_sanitize_address

static __step u32 step_a(const char *path)
{
	char room[8];

	barrier_data(room);
	return not_a_tail_call(follow(path));
}

static __step u32 step_b(const char *path)
{
	char room[40];

	barrier_data(room);
	return not_a_tail_call(follow(path));
}

static __step u32 step_c(const char *path)
{
	char room[104];

	barrier_data(room);
	return not_a_tail_call(follow(path));
}

static unsigned int variable_room = 16;

/* Addressed by %rbp. */
static noinline __noclone u32 step_v(const char *path)
{
	barrier_data(__builtin_alloca(READ_ONCE(variable_room)));
	return not_a_tail_call(follow(path));
}

/* Realigned as well, for which gcc keeps the frame's end in the frame. */
static __step u32 step_w(const char *path)
{
	char room[8] __aligned(32);

	barrier_data(room);
	barrier_data(__builtin_alloca(READ_ONCE(variable_room)));
	return not_a_tail_call(follow(path));
}

static __always_inline u32 follow(const char *path)
{
	static u32 (*const steps[])(const char *path) = { step_a, step_b, step_c, step_v, step_w };
	static const char letters[] = "abcvw";

	return *path ? steps[strchr(letters, *path) - letters](path + 1) : capture_caller();
}

static noinline __noclone u32 capture_here(const char *path)
{
	return not_a_tail_call(follow(path));
}

static struct kthread_worker *worker;
static const char *worker_path;
static u32 worker_id;

static void capture_in_worker(struct kthread_work *work)
{
	worker_id = capture_here(worker_path);
}

/* In another thread: there the stack is the same whichever line of a case asks. */
static u32 capture_path(const char *path)
{
	static DEFINE_KTHREAD_WORK(work, capture_in_worker);

	worker_path = path;
	kthread_queue_work(worker, &work);
	kthread_flush_work(&work);
	return worker_id;
}

static const struct cqs_chain *chain(u32 id)
{
	return cqs_store_find(&cqs_chains, id);
}

KUNIT_DEFINE_ACTION_WRAPPER(put_chain, cqs_chain_put, struct cqs_named_chain *);

static const struct cqs_frame *frame_of(struct kunit *test, u32 id, unsigned int index)
{
	struct cqs_named_chain *named = cqs_chain_get(id);

	KUNIT_ASSERT_NOT_NULL(test, named);
	at_end(test, put_chain, named);
	return named->frames[index];
}

static const char *statistics(struct kunit *test)
{
	struct cqs_capture_stats stats;
	char *text = new_text(test);

	cqs_capture_read(&stats);
	add_count(text, "walked", stats.walked);
	add_count(text, "remembered", stats.remembered);
	add_count(text, "verified", stats.verified);
	add_count(text, "disagreements", stats.disagreements);
	add_count(text, "dropped", atomic64_read(&cqs_chains.counts->dropped));
	return text;
}

static void forget_memos(void)
{
	cqs_memo_suspend();
	cqs_memo_resume();
}

static int begin_case(struct kunit *test)
{
	tag++;
	cqs_capture_reset();
	return 0;
}

static u32 capacity;
static u16 depth;

static void end_case(struct kunit *test)
{
	cqs_capture_verify(false);
	cqs_chains.capacity = capacity;
	cqs_chains.depth = depth;
}

static u32 from_system_call;

/* This alone runs in insmod's own task. */
static int begin_suite(struct kunit_suite *suite)
{
	capacity = cqs_chains.capacity;
	depth = cqs_chains.depth;
	from_system_call = capture_here("a");
	worker = kthread_create_worker(0, "cqscope_stack");
	return PTR_ERR_OR_ZERO(worker);
}

static void end_suite(struct kunit_suite *suite)
{
	kthread_destroy_worker(worker);
}

static void chain_runs_from_the_caller_outwards(struct kunit *test)
{
	u32 id = capture_path("abc");

	KUNIT_EXPECT_TRUE(test, chain_begins_in(id, step_c));
	EXPECT_HAS(test, chain_text(test, id), "step_c, step_b, step_a, capture_here, capture_in");
	EXPECT_HAS(test, chain_text(test, id), ", kthread, ret_from_fork");
	KUNIT_EXPECT_FALSE(test, chain(id)->truncated);
}

static void frames_have_module_function_and_offset(struct kunit *test)
{
	u32 id = capture_path("a");
	const struct cqs_frame *frame = frame_of(test, id, 0);

	KUNIT_EXPECT_STREQ(test, frame->module, KBUILD_MODNAME);
	KUNIT_EXPECT_STREQ(test, frame->function, "step_a");
	KUNIT_EXPECT_EQ(test, frame->offset, chain(id)->ip[0] - (unsigned long)step_a);
	KUNIT_EXPECT_STREQ(test, frame_of(test, id, chain(id)->nr - 1)->module, "vmlinux");
}

static void an_address_without_a_name_stays_inside(struct kunit *test)
{
	unsigned long ip = (unsigned long)test;
	struct cqs_callchain_entry entry = { .ip = &ip, .nr = 1 };

	KUNIT_EXPECT_STREQ(test, chain_text(test, cqs_store_intern(&cqs_chains, &entry, tag)),
			   "[unknown]");
}

static void chain_ends_at_the_system_call(struct kunit *test)
{
	const char *text = chain_text(test, from_system_call);

	KUNIT_EXPECT_STREQ(test, strrchr(text, ' ') + 1, "do_syscall_64");
}

static u32 from_interrupt;

static void capture_in_tasklet(struct tasklet_struct *tasklet)
{
	from_interrupt = capture_here("a");
}

/* There is no pt_regs between the two: only the stack changes. */
static void chain_ends_with_the_soft_interrupt(struct kunit *test)
{
	static DECLARE_TASKLET(tasklet, capture_in_tasklet);

	local_bh_disable();
	tasklet_schedule(&tasklet);
	local_bh_enable();
	tasklet_kill(&tasklet);
	EXPECT_HAS(test, chain_text(test, from_interrupt), "handle_softirqs");
	KUNIT_EXPECT_NULL(test, strstr(chain_text(test, from_interrupt), __func__));
}

static void capture_in_irq(struct irq_work *work)
{
	from_interrupt = capture_here("a");
}

static noinline void interrupt_self(void)
{
	static struct irq_work work = IRQ_WORK_INIT_HARD(capture_in_irq);

	irq_work_queue(&work);
	irq_work_sync(&work);
}

static void chain_ends_with_the_hard_interrupt(struct kunit *test)
{
	u32 first;

	interrupt_self();
	first = from_interrupt;
	interrupt_self();
	KUNIT_EXPECT_EQ(test, from_interrupt, first);
	EXPECT_HAS(test, chain_text(test, first), "sysvec_irq_work");
	KUNIT_EXPECT_NULL(test, strstr(chain_text(test, first), "interrupt_self"));
}

static void only_a_stack_past_the_limit_is_truncated(struct kunit *test)
{
	u32 at_limit, past_limit;

	/* The store hides a chain that is deeper than its limit, so only this case's may be read. */
	cqs_chains.depth = chain(capture_path("ab"))->nr;
	tag++;
	at_limit = capture_path("ab");
	past_limit = capture_path("abc");
	KUNIT_EXPECT_EQ(test, chain(at_limit)->nr, cqs_chains.depth);
	KUNIT_EXPECT_FALSE(test, chain(at_limit)->truncated);
	KUNIT_EXPECT_EQ(test, chain(past_limit)->nr, cqs_chains.depth);
	KUNIT_EXPECT_TRUE(test, chain(past_limit)->truncated);
	KUNIT_EXPECT_TRUE(test, chain_begins_in(past_limit, step_c));
	KUNIT_EXPECT_EQ(test, capture_path("ab"), at_limit);
	KUNIT_EXPECT_EQ(test, capture_path("abc"), past_limit);
	KUNIT_EXPECT_STREQ(test, statistics(test), "walked 3, remembered 2");
}

static void a_stack_is_walked_once(struct kunit *test)
{
	u32 one = capture_path("aab"), other = capture_path("bab");

	KUNIT_EXPECT_NE(test, one, other);
	KUNIT_EXPECT_EQ(test, capture_path("aab"), one);
	KUNIT_EXPECT_EQ(test, capture_path("bab"), other);
	KUNIT_EXPECT_STREQ(test, statistics(test), "walked 2, remembered 2");
}

static void one_stack_with_two_tags(struct kunit *test)
{
	u32 first = capture_path("a");

	tag++;
	KUNIT_EXPECT_EQ(test, chain(capture_path("a"))->tag, tag);
	KUNIT_EXPECT_EQ(test, chain(first)->tag, tag - 1);
}

static void a_variable_frame_is_remembered_by_its_size(struct kunit *test)
{
	u32 one = capture_path("avc"), other = capture_path("bvc");

	EXPECT_HAS(test, chain_text(test, one), "step_c, step_v, step_a");
	EXPECT_HAS(test, chain_text(test, other), "step_c, step_v, step_b");
	KUNIT_EXPECT_EQ(test, capture_path("avc"), one);
	variable_room += 256;
	KUNIT_EXPECT_EQ(test, capture_path("bvc"), other);
	KUNIT_EXPECT_EQ(test, capture_path("bvc"), other);
	KUNIT_EXPECT_STREQ(test, statistics(test), "walked 3, remembered 2");
}

static void a_realigned_frame_is_remembered(struct kunit *test)
{
	u32 id = capture_path("awc");

	EXPECT_HAS(test, chain_text(test, id), "step_c, step_w, step_a");
	KUNIT_EXPECT_EQ(test, capture_path("awc"), id);
	KUNIT_EXPECT_NE(test, capture_path("bwc"), id);
	KUNIT_EXPECT_STREQ(test, statistics(test), "walked 2, remembered 1");
}

/* Stale return addresses of one path lie where another has its own. */
static void frames_that_change_size_merge_no_chains(struct kunit *test)
{
	struct rnd_state *random = seeded(test);
	struct cqs_capture_stats stats;

	cqs_capture_verify(true);
	for (unsigned int i = 0; i < 300; i++) {
		char path[4] = {};

		for (unsigned int at = 0; at < 3; at++)
			path[at] = "abvw"[below(random, 4)];
		variable_room = 16 + 32 * below(random, 3);
		capture_path(path);
	}
	cqs_capture_read(&stats);
	KUNIT_EXPECT_GT(test, stats.verified, 100);
	KUNIT_EXPECT_EQ(test, stats.disagreements, 0);
}

KUNIT_DEFINE_ACTION_WRAPPER(remove_probe, unregister_kretprobe, struct kretprobe *);

/* With the probe on, both callers of step_b leave the same address on the stack. */
static void a_replaced_return_address_merges_no_chains(struct kunit *test)
{
	struct kretprobe *probe = zeroed(test, sizeof(*probe));
	u32 before = capture_path("cbc");

	probe->kp.addr = (void *)step_b;
	KUNIT_ASSERT_EQ(test, register_kretprobe(probe), 0);
	at_end(test, remove_probe, probe);
	EXPECT_HAS(test, chain_text(test, capture_path("abc")), "step_c, step_b, step_a");
	KUNIT_EXPECT_NE(test, capture_path("abc"), before);
	KUNIT_EXPECT_EQ(test, capture_path("cbc"), before);
	KUNIT_EXPECT_STREQ(test, statistics(test), "walked 4");
}

static unsigned long going_ip;

static bool is_going(unsigned long ip, const struct module *module)
{
	return ip == going_ip;
}

static void code_that_goes_takes_its_chains_along(struct kunit *test)
{
	u32 staying = capture_path("ca"), going = capture_path("ba"), successor;
	struct module *module = zeroed(test, sizeof(*module));

	module->state = MODULE_STATE_GOING;
	strscpy(module->name, KBUILD_MODNAME);
	going_ip = chain(going)->ip[1];
	cqs_chains_lose_code(&(struct cqs_lost_code){ is_going, module });
	successor = capture_path("ba");

	KUNIT_EXPECT_EQ(test, capture_path("ca"), staying);
	KUNIT_EXPECT_NE(test, successor, going);
	EXPECT_HAS(test, chain_text(test, going), "step_a, step_b");
	KUNIT_EXPECT_TRUE(test, frame_of(test, going, 1)->gone);
	KUNIT_EXPECT_FALSE(test, frame_of(test, successor, 1)->gone);
}

/* Changing a chain without forgetting its memo makes the memo wrong. */
static void verify_mode_sees_a_wrong_memo(struct kunit *test)
{
	cqs_capture_verify(true);
	capture_path("a");
	((struct cqs_chain *)chain(capture_path("a")))->truncated = true;
	capture_path("a");
	KUNIT_EXPECT_STREQ(test, statistics(test),
			   "walked 1, remembered 2, verified 2, disagreements 1");
}

static void each_capture_without_room_is_a_drop(struct kunit *test)
{
	u32 known = capture_path("b");

	cqs_chains.capacity = find_first_zero_bit(cqs_chains.claimed, capacity);
	for (unsigned int i = 0; i < 3; i++) {
		KUNIT_EXPECT_EQ(test, capture_path("a"), CQS_NO_CHAIN);
		KUNIT_EXPECT_EQ(test, capture_path("b"), known);
	}
	KUNIT_EXPECT_STREQ(test, statistics(test), "walked 4, remembered 3, dropped 3");
}

static void captures_go_on_when_the_memos_run_out(struct kunit *test)
{
	const unsigned long stack[] = { _RET_IP_ };
	struct cqs_layout *layout = zeroed(test, sizeof(*layout));
	u32 id;

	while (layout->nr < depth)
		cqs_layout_add(layout, CQS_STEP_ADDRESS, 0);
	for (u64 key = BIT_ULL(32); cqs_memo_has_room(); key++)
		cqs_stack_tree_add(&cqs_memos, key, stack, layout, CQS_NO_CHAIN);
	id = capture_path("a");
	KUNIT_EXPECT_EQ(test, capture_path("a"), id);
	forget_memos();
	KUNIT_EXPECT_EQ(test, capture_path("a"), id);
	KUNIT_EXPECT_EQ(test, capture_path("a"), id);
	KUNIT_EXPECT_STREQ(test, statistics(test), "walked 3, remembered 1");
}

#define MAX_PATH 4
#define NR_PATHS (1 << 2 * MAX_PATH)

/* Returns a number that is different for each path. */
static u32 random_path(struct rnd_state *random, char path[MAX_PATH + 1])
{
	u32 len = below(random, MAX_PATH + 1), number = 0;

	for (u32 i = 0; i < len; i++) {
		path[i] = 'a' + below(random, 3);
		number = number << 2 | (path[i] - 'a' + 1);
	}
	path[len] = '\0';
	return number;
}

static void remembered_stacks_agree_with_the_unwinder(struct kunit *test)
{
	u32 *id_of = zeroed(test, NR_PATHS * sizeof(*id_of)), nr_different = 0;
	int nr_before = atomic_read(&cqs_chains.counts->nr_chains);
	struct rnd_state *random = seeded(test);
	struct cqs_capture_stats stats;

	cqs_capture_verify(true);
	for (unsigned int i = 0; i < 200; i++) {
		char path[MAX_PATH + 1];
		u32 *known = &id_of[random_path(random, path)], id = capture_path(path);

		nr_different += !*known;
		KUNIT_ASSERT_EQ(test, id, *known ?: id);
		*known = id;
	}
	cqs_capture_read(&stats);
	KUNIT_EXPECT_EQ(test, atomic_read(&cqs_chains.counts->nr_chains) - nr_before, nr_different);
	KUNIT_EXPECT_EQ(test, stats.walked, nr_different);
	KUNIT_EXPECT_EQ(test, stats.verified, 200 - nr_different);
	KUNIT_EXPECT_EQ(test, stats.disagreements, 0);
}

struct learners {
	u32 id_of[NR_PATHS];
	atomic_t nr_running;
	atomic_t nr_wrong;
};

static __no_sanitize_address void learn_or_forget(void *context, unsigned int index)
{
	struct learners *learners = context;
	struct cqs_capture_stats stats;
	struct rnd_state random;

	if (!index) {
		while (atomic_read(&learners->nr_running)) {
			/* One grace period can outlast the learners, so let them use a memo first. */
			cqs_capture_read(&stats);
			if (stats.remembered)
				forget_memos();
			schedule_timeout_idle(1);
		}
		return;
	}
	prandom_seed_state(&random, index);
	for (unsigned int i = 0; i < 600; i++) {
		char path[MAX_PATH + 1];
		u32 *known = &learners->id_of[random_path(&random, path)], id = capture_here(path);

		if (!id || (cmpxchg(known, 0, id) ?: id) != id)
			atomic_inc(&learners->nr_wrong);
	}
	atomic_dec(&learners->nr_running);
}

static void racing_learners_while_memos_are_forgotten(struct kunit *test)
{
	struct learners *learners = zeroed(test, sizeof(*learners));
	struct cqs_capture_stats stats;

	atomic_set(&learners->nr_running, NR_RACERS - 1);
	race(test, learn_or_forget, learners);
	KUNIT_EXPECT_EQ(test, atomic_read(&learners->nr_wrong), 0);
	cqs_capture_read(&stats);
	KUNIT_EXPECT_GT(test, stats.remembered, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(chain_runs_from_the_caller_outwards),
	KUNIT_CASE(frames_have_module_function_and_offset),
	KUNIT_CASE(an_address_without_a_name_stays_inside),
	KUNIT_CASE(chain_ends_at_the_system_call),
	KUNIT_CASE(chain_ends_with_the_soft_interrupt),
	KUNIT_CASE(chain_ends_with_the_hard_interrupt),
	KUNIT_CASE(only_a_stack_past_the_limit_is_truncated),
	KUNIT_CASE(a_stack_is_walked_once),
	KUNIT_CASE(one_stack_with_two_tags),
	KUNIT_CASE(a_variable_frame_is_remembered_by_its_size),
	KUNIT_CASE(a_realigned_frame_is_remembered),
	KUNIT_CASE_PARAM(frames_that_change_size_merge_no_chains, seeds_gen_params),
	KUNIT_CASE(a_replaced_return_address_merges_no_chains),
	KUNIT_CASE(code_that_goes_takes_its_chains_along),
	KUNIT_CASE(verify_mode_sees_a_wrong_memo),
	KUNIT_CASE(each_capture_without_room_is_a_drop),
	KUNIT_CASE(captures_go_on_when_the_memos_run_out),
	KUNIT_CASE_PARAM(remembered_stacks_agree_with_the_unwinder, seeds_gen_params),
	KUNIT_CASE(racing_learners_while_memos_are_forgotten),
	{},
};

static struct kunit_suite suite = {
	.name = "capture",
	.suite_init = begin_suite,
	.suite_exit = end_suite,
	.init = begin_case,
	.exit = end_case,
	.test_cases = cases,
};

kunit_test_suite(suite);
