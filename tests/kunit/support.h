/* SPDX-License-Identifier: GPL-2.0 */
/* What any suite may need. All that these make or change is undone when the case ends. */
#ifndef CQS_TEST_SUPPORT_H
#define CQS_TEST_SUPPORT_H

#include <kunit/test.h>
#include <linux/prandom.h>

#define EXPECT_HAS(test, whole, part)                                                       \
	do {                                                                                \
		const char *__whole = (whole), *__part = (part);                            \
                                                                                            \
		KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(__whole, __part), "'%s' lacks '%s'", \
					  __whole, __part);                                 \
	} while (0)

void *zeroed(struct kunit *test, size_t size);
void at_end(struct kunit *test, kunit_action_t *action, void *context);
void set_parameter(struct kunit *test, const char *name, unsigned int value);

/* Results are compared as text, so that a failure shows all of them at once. */
char *new_text(struct kunit *test);
__printf(2, 3) void add_item(char *text, const char *format, ...);
void add_count(char *text, const char *name, u64 count);

/* The functions of a chain in the module's store, innermost first. */
const char *chain_text(struct kunit *test, u32 id);
bool chain_begins_in(u32 id, const void *function);

/* For property tests: the parameter is a seed. */
const void *seeds_gen_params(const void *previous, char *description);
struct rnd_state *seeded(struct kunit *test);
u32 below(struct rnd_state *random, u32 limit);

/* Runs @racer in this many threads, spread over the CPUs and released together. */
#define NR_RACERS 4
void race(struct kunit *test, void (*racer)(void *context, unsigned int index), void *context);

#endif
