// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "support.h"

unsigned int seed;

static unsigned int setting(const char *name)
{
	return strtoul(getenv(name) ?: "0", NULL, 0);
}

unsigned int first_seed(void)
{
	return setting("SEED") ?: 1;
}

unsigned int last_seed(unsigned int nr)
{
	return setting("SEED") ?: nr * (setting("LONG") ? 20 : 1);
}

u32 below(unsigned int *random, u32 limit)
{
	return rand_r(random) % limit;
}

/* Overwrites so many bytes, often with the small values that pass for flags and counts. */
void scramble(unsigned int *random, void *memory, size_t size, u32 nr_bytes)
{
	while (nr_bytes--)
		((u8 *)memory)[below(random, size)] = below(random, below(random, 2) ? 8 : 256);
}

void *zeroed(size_t size)
{
	void *memory = NULL;

	require(!posix_memalign(&memory, 64, size));
	return memset(memory, 0, size);
}

void require_at(const char *file, int line, const char *claim, u64 value, u64 wanted)
{
	if (value == wanted)
		return;
	fflush(stdout);
	fprintf(stderr, "# %s:%d: with SEED=%u, %s is %llu and not %llu\n", file, line, seed, claim,
		value, wanted);
	if (gettid() == getpid())
		fail();
	_Exit(EXIT_FAILURE);
}

struct racer {
	pthread_t thread;
	pthread_barrier_t *start;
	racer_fn *run;
	void *context;
	unsigned int index;
};

static void *start_racer(void *data)
{
	struct racer *racer = data;

	pthread_barrier_wait(racer->start);
	racer->run(racer->context, racer->index);
	return NULL;
}

void race(racer_fn *racer, void *context)
{
	struct racer racers[NR_RACERS];
	pthread_barrier_t start;

	pthread_barrier_init(&start, NULL, NR_RACERS);
	for (unsigned int i = 0; i < NR_RACERS; i++) {
		racers[i] = (struct racer){ 0, &start, racer, context, i };
		require(!pthread_create(&racers[i].thread, NULL, start_racer, &racers[i]));
	}
	for (unsigned int i = 0; i < NR_RACERS; i++)
		pthread_join(racers[i].thread, NULL);
	pthread_barrier_destroy(&start);
}
