/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_RECORD_SUPPORT_H
#define CQS_RECORD_SUPPORT_H

#include <platform.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The seed of the current round, which a failure reports. */
extern unsigned int seed;

/* SEED=N runs only that seed, and LONG=1 twenty times as many. */
unsigned int first_seed(void);
unsigned int last_seed(unsigned int nr);

#define for_each_seed(nr) for (seed = first_seed(); seed <= last_seed(nr); seed++)

u32 below(unsigned int *random, u32 limit);
void scramble(unsigned int *random, void *memory, size_t size, u32 nr_bytes);
void *zeroed(size_t size);

/* Unlike cmocka's assertions, these work in any thread. */
void require_at(const char *file, int line, const char *claim, u64 value, u64 wanted);

#define require(claim) require_at(__FILE__, __LINE__, #claim, !!(claim), true)
#define require_equal(value, wanted) require_at(__FILE__, __LINE__, #value, value, wanted)

#define NR_RACERS 2

typedef void racer_fn(void *context, unsigned int index);

/* Runs @racer in NR_RACERS threads that start together. */
void race(racer_fn *racer, void *context);

#endif
