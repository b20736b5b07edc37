// SPDX-License-Identifier: GPL-2.0
/*
 * A known stack is recognised and counted without a lock. All else happens under one lock, which
 * libunwind and the loader would have us queue for anyway.
 */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "stacks/counters.h"
#include "stacks/files.h"
#include "stacks/memory.h"
#include "stacks/stacks.h"
#include "stacks/unwinder.h"
#include "stacks/walk.h"

#define ARENA_SIZE (16 << 20)

struct capture {
	const unsigned long *slot;
	u64 key;
	bool is_post;
};

/* What the thread had before it took the lock. */
struct thread_state {
	sigset_t signals;
	int cancelability;
	int error;
};

static struct cqs_stack_tree tree;
static bool is_verifying ____cacheline_aligned;
static pthread_mutex_t lock ____cacheline_aligned = PTHREAD_MUTEX_INITIALIZER;
static bool is_forking;

__thread bool cqs_capture_was_slow;

/* A child would inherit the locks that a walk takes in libunwind and the loader, held for ever. */
static void before_fork(void)
{
	pthread_mutex_lock(&lock);
	WRITE_ONCE(is_forking, true);
}

static void after_fork_in_parent(void)
{
	WRITE_ONCE(is_forking, false);
	pthread_mutex_unlock(&lock);
}

static void reset_lock(void)
{
	is_forking = false;
	pthread_mutex_init(&lock, NULL);
}

/* Early, so that the program's own handlers, which may use verbs, run outside the lock. */
static __attribute__((constructor)) void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, reset_lock);
}

/* Another of fork's handlers may be waiting for a lock that this thread's caller holds. */
static bool wait_for_lock(void)
{
	struct timespec deadline;

	do {
		clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_sec++;
		if (!pthread_mutex_timedlock(&lock, &deadline))
			return true;
	} while (!READ_ONCE(is_forking));
	return false;
}

/* Neither a signal's handler nor a cancellation may leave the lock held, or want it again. */
static bool enter(struct thread_state *state)
{
	sigset_t all;

	state->error = errno;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &state->signals);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state->cancelability);
	return wait_for_lock();
}

static void leave(const struct thread_state *state, bool is_locked)
{
	if (is_locked)
		pthread_mutex_unlock(&lock);
	pthread_setcancelstate(state->cancelability, NULL);
	pthread_sigmask(SIG_SETMASK, &state->signals, NULL);
	errno = state->error;
}

/* Nobody knows when other threads have stopped reading the steps, so their room is not used again. */
static void forget_unloaded_code(void)
{
	const struct cqs_unwinder *unwinder = cqs_unwinder();
	bool lost_frames;

	if (!cqs_files_changed(&lost_frames))
		return;
	if (unwinder)
		unwinder->flush_cache(unwinder->space, 0, 0);
	if (lost_frames) {
		cqs_stack_tree_clear(&tree);
		cqs_files_forget();
	}
}

void cqs_stacks_code_unloaded(void)
{
	struct thread_state state;
	bool is_locked;

	if (!cqs_stacks_memory)
		return;
	is_locked = enter(&state);
	if (is_locked)
		forget_unloaded_code();
	else
		cqs_stack_tree_clear(&tree);
	leave(&state, is_locked);
}

static u32 walk(struct capture capture, bool should_remember)
{
	static unsigned long frames[CQS_STACKS_DEPTH];
	static struct cqs_layout layout;
	struct cqs_callchain_entry entry = { .ip = frames, .max = CQS_STACKS_DEPTH };
	u32 id;

	cqs_stacks_walk(capture.slot, &entry, &layout);
	id = cqs_stacks_intern(&entry, capture.key % CQS_STACKS_TAGS);
	if (should_remember && cqs_stack_tree_has_room(&tree))
		cqs_stack_tree_add(&tree, capture.key, capture.slot, &layout, id);
	return id;
}

static __always_inline const struct cqs_step *find(struct capture capture)
{
	return cqs_stack_tree_find(&tree, capture.key, capture.slot, CQS_STACKS_REACH);
}

static u32 identify(struct capture capture)
{
	const struct cqs_step *last;

	forget_unloaded_code();
	last = find(capture);
	if (!last) {
		cqs_stacks_memory->walked++;
		return walk(capture, true);
	}
	if (is_verifying) {
		cqs_stacks_memory->verified++;
		cqs_stacks_memory->disagreements += walk(capture, false) != last->id;
	}
	return last->id;
}

/* No slot is used twice, so an id is its slot. */
static __always_inline u32 counter_of(struct capture capture, u32 id)
{
	return capture.is_post || !id ? id : CQS_COUNTER_NO_POST;
}

/* What is full stays full, and must not make every later capture wait for the lock. */
static bool needs_lock(const struct cqs_step *last)
{
	if (last)
		return is_verifying || !cqs_counters_are_exhausted();
	return cqs_stack_tree_has_room(&tree) || !cqs_stacks_store_is_full();
}

static noinline u32 capture_slowly(const unsigned long *slot, u64 key, bool is_post)
{
	struct capture capture = { slot, key, is_post };
	const struct cqs_step *last = find(capture);
	u32 id = last ? last->id : CQS_NO_CHAIN;
	struct thread_state state;
	bool is_locked;

	if (!cqs_stacks_memory)
		return CQS_NO_CHAIN;
	if (!needs_lock(last)) {
		if (!cqs_counters_try(counter_of(capture, id)))
			cqs_counters_add_common(counter_of(capture, id));
		return id;
	}
	cqs_capture_was_slow = true;
	is_locked = enter(&state);
	if (is_locked) {
		id = identify(capture);
		cqs_counters_add_own(counter_of(capture, id));
	} else {
		cqs_counters_add_common(counter_of(capture, id));
	}
	leave(&state, is_locked);
	return id;
}

static __always_inline u32 capture_quickly(struct cqs_origin origin, u32 tag, bool is_post)
{
	struct capture capture = { origin.record + 1, tag, is_post };
	const struct cqs_step *last;

#ifdef __aarch64__
	/* A record may lie anywhere in its frame, so each hook has its own offsets. */
	capture.key |= (u64)__builtin_return_address(0) << 16;
#endif
	last = find(capture);
	if (likely(last && !is_verifying && cqs_counters_try(counter_of(capture, last->id))))
		return last->id;
	return capture_slowly(capture.slot, capture.key, is_post);
}

noinline u32 cqs_capture(struct cqs_origin origin, u32 tag)
{
	return capture_quickly(origin, tag, false);
}

noinline u32 cqs_capture_post(struct cqs_origin origin, u32 tag)
{
	return capture_quickly(origin, tag, true);
}

/* Without an arena, every stack is walked. */
static void prepare_process(void)
{
	const char *verify = getenv("CQSCOPE_CHAIN_VERIFY");

	is_verifying = verify && !strcmp(verify, "1");
	tree.arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	tree.size = tree.arena == MAP_FAILED ? 0 : ARENA_SIZE;
}

bool cqs_stacks_attach(void *shared, bool (*commit)(void *at, size_t size))
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int error = errno;
	bool has_unwinder = cqs_unwinder();

	/* In a child, this may come before our own handler. */
	reset_lock();
	pthread_once(&once, prepare_process);
	pthread_mutex_lock(&lock);
	if (atomic_read(&tree.used))
		cqs_stack_tree_clear(&tree);
	atomic_set(&tree.used, 0);
	cqs_files_forget();
	cqs_counters_forget();
	if (cqs_stacks_memory_attach(shared, commit))
		cqs_stacks_memory->lacks_unwinder = !has_unwinder;
	pthread_mutex_unlock(&lock);
	errno = error;
	return cqs_stacks_memory;
}

void cqs_stacks_detach(void)
{
	cqs_stacks_memory = NULL;
	cqs_counters_forget();
}
