// SPDX-License-Identifier: GPL-2.0
/* Scenes in which a library uses verbs as it is unloaded, or as its program forks. */
#include <semaphore.h>
#include <sys/wait.h>

#include "rig.h"

static struct rig *rig;
static pthread_t worker;
static sem_t is_leaving;
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static void *finish_when_told(void *unused)
{
	struct pair pair;

	sem_wait(&is_leaving);
	pair = new_pair(rig, (struct shape){});
	exchange(rig, pair, 10);
	destroy_pair(pair);
	rig_close(rig);
	return NULL;
}

/* In dlclose(), this holds the loader's lock. */
static __attribute__((__destructor__)) void join_worker(void)
{
	if (!worker)
		return;
	sem_post(&is_leaving);
	pthread_join(worker, NULL);
}

SCENE(destructor)
{
	rig = rig_open(0);
	sem_init(&is_leaving, 0, 0);
	must(!pthread_create(&worker, NULL, finish_when_told, NULL));
}

static void use_verbs(void)
{
	struct pair pair = new_pair(rig, (struct shape){});

	exchange(rig, pair, 1);
	destroy_pair(pair);
}

static void lock_and_use(void)
{
	pthread_mutex_lock(&library_lock);
	use_verbs();
}

static void use_and_unlock(void)
{
	use_verbs();
	pthread_mutex_unlock(&library_lock);
}

/* A library that the program needs is set up before one that is preloaded. */
static __attribute__((__constructor__)) void register_handlers(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "atfork"))
		pthread_atfork(lock_and_use, use_and_unlock, use_and_unlock);
}

static __attribute__((__noreturn__)) void *work_under_lock(void *unused)
{
	for (;; usleep(100)) {
		lock_and_use();
		use_and_unlock();
	}
}

SCENE(atfork)
{
	pthread_t thread;
	int status;

	rig = rig_open(0);
	must(!pthread_create(&thread, NULL, work_under_lock, NULL));
	for (int i = 0; i < 10; i++) {
		if (!fork())
			_exit(0);
		must(wait(&status) > 0 && !status);
	}
}
