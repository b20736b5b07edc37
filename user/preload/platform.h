/* SPDX-License-Identifier: GPL-2.0 */
/* What kmod/platform.h gives portable code, for a program. It needs only libc. */
#ifndef CQS_PLATFORM_H
#define CQS_PLATFORM_H

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <linux/types.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/cdefs.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define U8_MAX UINT8_MAX
#define U16_MAX UINT16_MAX
#define U32_MAX UINT32_MAX
#define U64_MAX UINT64_MAX

#define NSEC_PER_USEC 1000L
#define NSEC_PER_MSEC 1000000L
#define NSEC_PER_SEC 1000000000L

/* glibc's own includes "inline", as the kernel's does. */
#ifndef __always_inline
#define __always_inline inline __attribute__((__always_inline__))
#endif
#define noinline __attribute__((__noinline__))
#define __cold __attribute__((__cold__))
#define __aligned(bytes) __attribute__((__aligned__(bytes)))
#define ____cacheline_aligned __aligned(64)
#define fallthrough __attribute__((__fallthrough__))
#define __acquires(lock)
#define __releases(lock)
#define __must_hold(lock)

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(nr) (1UL << (nr))
#define BIT_ULL(nr) (1ULL << (nr))
#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))
#define DIV_ROUND_UP_ULL(n, d) DIV_ROUND_UP((u64)(n), d)

/* Each use gets names of its own, so that one inside another shadows nothing. */
#define cqs_choose_as(a, op, b, x, y) \
	({                            \
		__auto_type x = (a);  \
		__auto_type y = (b);  \
		x op y ? x : y;       \
	})
#define cqs_choose_nth(a, op, b, n) cqs_choose_as(a, op, b, __CONCAT(left_, n), __CONCAT(right_, n))
#define cqs_choose(a, op, b, n) cqs_choose_nth(a, op, b, n)
#define min(a, b) cqs_choose(a, <, b, __COUNTER__)
#define max(a, b) cqs_choose(a, >, b, __COUNTER__)
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))

static inline int fls64(u64 word)
{
	return word ? 64 - __builtin_clzll(word) : 0;
}

#define READ_ONCE(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define WRITE_ONCE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
/* The barriers, in the terms that ThreadSanitizer understands. */
#define smp_load_acquire(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
/* It pairs with the load above. */
#define smp_store_release(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)
#define barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define cmpxchg(pointer, old, new) __sync_val_compare_and_swap(pointer, old, new)

typedef struct {
	s32 counter;
} atomic_t;

typedef struct {
	s64 counter;
} atomic64_t;

#define atomic_read(atomic) READ_ONCE((atomic)->counter)
#define atomic_set(atomic, value) WRITE_ONCE((atomic)->counter, value)
#define atomic_add_return(n, atomic) __atomic_add_fetch(&(atomic)->counter, n, __ATOMIC_SEQ_CST)
#define atomic_inc_return(atomic) atomic_add_return(1, atomic)
#define atomic_inc(atomic) ((void)atomic_add_return(1, atomic))
#define atomic_dec(atomic) ((void)atomic_add_return(-1, atomic))
#define atomic64_read atomic_read
#define atomic64_set atomic_set
#define atomic64_inc_return atomic_inc_return
#define atomic64_inc atomic_inc

/* It holds no pointer and is free when zeroed, so it can lie in shared memory. */
typedef struct {
	uintptr_t taken; /* by the thread with this thread pointer */
} cqs_lock_t;

#define CQS_LOCK_YIELDS 64

/*
 * Its holder may have been preempted, perhaps by this thread's higher priority. Or it is this very
 * thread, in a signal's handler that tidies up and exits, which must not hang for our sake.
 */
static __cold noinline __attribute__((__unused__)) void cqs_lock_wait(cqs_lock_t *lock)
{
	uintptr_t self = (uintptr_t)__builtin_thread_pointer(), holder;
	int error = errno;

	for (u64 tries = 0; (holder = cmpxchg(&lock->taken, 0, self)) && holder != self; tries++) {
		if (tries < CQS_LOCK_YIELDS)
			sched_yield();
		else /* not by nanosleep(), where a thread can be cancelled */
			syscall(SYS_nanosleep, &(struct timespec){ 0, 50 * NSEC_PER_USEC }, NULL);
	}
	errno = error;
}

static __always_inline void cqs_lock_take(cqs_lock_t *lock)
{
	if (unlikely(!__sync_bool_compare_and_swap(&lock->taken, 0,
						   (uintptr_t)__builtin_thread_pointer())))
		cqs_lock_wait(lock);
}

#define cqs_lock_init(lock) WRITE_ONCE((lock)->taken, 0)
#define cqs_lock(lock, flags) ((flags) = 0, cqs_lock_take(lock))
#define cqs_unlock(lock, flags) ((void)(flags), __sync_lock_release(&(lock)->taken))
#define cqs_assert_locked(lock) assert(READ_ONCE((lock)->taken))

#define cqs_lock_bare(lock) cqs_lock_take(lock)
#define cqs_unlock_bare(lock) __sync_lock_release(&(lock)->taken)

/* Only the kernel can survive a fault, so here @at must be mapped. */
#define cqs_peek_as(type, at) (*(type *)memcpy(&(type){ 0 }, at, sizeof(type)))
#define cqs_peek8(at) cqs_peek_as(u8, at)
#define cqs_peek16(at) cqs_peek_as(u16, at)
#define cqs_peek32(at) cqs_peek_as(u32, at)
#define cqs_peek64(at) cqs_peek_as(u64, at)

#define swab32 __builtin_bswap32
#define __force
#define be16_to_cpu be16toh
#define be32_to_cpu be32toh
#define be64_to_cpu be64toh
#define le16_to_cpu le16toh
#define le32_to_cpu le32toh
#define le64_to_cpu le64toh

static inline u64 cqs_read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + (u64)now.tv_nsec;
}

static inline u64 cqs_clock_ns(void)
{
	return cqs_read_clock(CLOCK_MONOTONIC);
}

static inline u64 cqs_wall_ns(void)
{
	return cqs_read_clock(CLOCK_REALTIME);
}

static __always_inline unsigned long cqs_stack_word(const unsigned long *place)
{
#ifdef __aarch64__
	register unsigned long word asm("x30") = READ_ONCE(*place);

	asm("hint #7" : "+r"(word)); /* xpaclri */
	return word;
#else
	return READ_ONCE(*place);
#endif
}

static inline void cqs_sort(void *base, size_t nr, size_t size,
			    int (*compare)(const void *, const void *))
{
	qsort(base, nr, size, compare);
}

#endif
