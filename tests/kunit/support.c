// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>
#include <linux/kthread.h>

#include "callchain/capture.h"
#include "callchain/names.h"
#include "fake_drivers.h"
#include "support.h"

#define TEXT_LEN 2048
#define NR_SEEDS 4

void *zeroed(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	return memory;
}

void at_end(struct kunit *test, kunit_action_t *action, void *context)
{
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, action, context), 0);
}

struct saved_parameter {
	unsigned int *variable;
	unsigned int value;
};

static void restore_parameter(void *context)
{
	const struct saved_parameter *saved = context;

	WRITE_ONCE(*saved->variable, saved->value);
}

/* For module parameters of type uint. */
void set_parameter(struct kunit *test, const char *name, unsigned int value)
{
	const struct kernel_param *param = THIS_MODULE->kp, *end = param + THIS_MODULE->num_kp;
	struct saved_parameter *saved = zeroed(test, sizeof(*saved));

	while (param < end && strcmp(param->name, name))
		param++;
	KUNIT_ASSERT_TRUE(test, param < end && param->ops == &param_ops_uint);
	saved->variable = param->arg;
	saved->value = xchg(saved->variable, value);
	at_end(test, restore_parameter, saved);
}

char *new_text(struct kunit *test)
{
	return zeroed(test, TEXT_LEN);
}

void add_item(char *text, const char *format, ...)
{
	size_t len = *text ? strlcat(text, ", ", TEXT_LEN) : 0;
	va_list args;

	va_start(args, format);
	if (len < TEXT_LEN)
		vsnprintf(text + len, TEXT_LEN - len, format, args);
	va_end(args);
}

/* Leaves out a count of zero. */
void add_count(char *text, const char *name, u64 count)
{
	if (count)
		add_item(text, "%s %llu", name, count);
}

const char *chain_text(struct kunit *test, u32 id)
{
	char *text = new_text(test);
	struct cqs_named_chain *chain = cqs_chain_get(id);

	KUNIT_ASSERT_NOT_NULL(test, chain);
	for (unsigned int i = 0; i < chain->nr; i++)
		add_item(text, "%s", chain->frames[i]->function);
	cqs_chain_put(chain);
	return text;
}

/* The compiler may have given the function's copy a suffix. */
bool chain_begins_in(u32 id, const void *function)
{
	struct cqs_named_chain *chain = cqs_chain_get(id);
	char name[CQS_FUNCTION_LEN], first[CQS_FUNCTION_LEN];
	size_t len;

	if (!chain)
		return false;
	strscpy(first, chain->frames[0]->function);
	cqs_chain_put(chain);
	snprintf(name, sizeof(name), "%ps", function);
	len = strcspn(name, " .");
	return len == strcspn(first, ".") && !strncmp(name, first, len);
}

const void *seeds_gen_params(const void *previous, char *description)
{
	/* Each personality of the fake device but the plain one has a single seed, of its own. */
	unsigned long first = fake_driver->id ? NR_SEEDS + fake_driver->id : 1;
	unsigned long last = fake_driver->id ? first : NR_SEEDS;
	unsigned long seed = previous ? (unsigned long)previous + 1 : first;

	snprintf(description, KUNIT_PARAM_DESC_SIZE, "seed %lu", seed);
	return seed <= last ? (const void *)seed : NULL;
}

struct rnd_state *seeded(struct kunit *test)
{
	struct rnd_state *random = zeroed(test, sizeof(*random));

	prandom_seed_state(random, hash_long((unsigned long)test->param_value, 32));
	return random;
}

u32 below(struct rnd_state *random, u32 limit)
{
	return reciprocal_scale(prandom_u32_state(random), limit);
}

struct race {
	void (*racer)(void *context, unsigned int index);
	void *context;
	atomic_t nr_started;
	struct completion go;
};

static int run_racer(void *data)
{
	struct race *race = data;

	wait_for_completion(&race->go);
	race->racer(race->context, atomic_fetch_inc(&race->nr_started));
	return 0;
}

void race(struct kunit *test, void (*racer)(void *context, unsigned int index), void *context)
{
	struct race race = { .racer = racer, .context = context };
	struct task_struct *threads[NR_RACERS];
	unsigned int nr;

	init_completion(&race.go);
	for (nr = 0; nr < NR_RACERS; nr++) {
		threads[nr] = kthread_create(run_racer, &race, "cqscope_racer");
		if (IS_ERR(threads[nr]))
			break;
		kthread_bind(get_task_struct(threads[nr]), cpumask_local_spread(nr, NUMA_NO_NODE));
		wake_up_process(threads[nr]);
	}
	complete_all(&race.go);
	/* A thread that is stopped before it has begun never runs. */
	while (atomic_read(&race.nr_started) < nr)
		schedule_timeout_idle(1);
	for (unsigned int i = 0; i < nr; i++)
		kthread_stop_put(threads[i]);
	KUNIT_ASSERT_EQ(test, nr, NR_RACERS);
}
