// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>

#include "preload/control_lock.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct cqs_guard cqs_shield(void)
{
	struct cqs_guard guard = { .error = errno };
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &guard.signals);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancelability);
	return guard;
}

void cqs_unshield(const struct cqs_guard *guard)
{
	pthread_setcancelstate(guard->cancelability, NULL);
	pthread_sigmask(SIG_SETMASK, &guard->signals, NULL);
	errno = guard->error;
}

void cqs_control_lock_bare(void)
{
	pthread_mutex_lock(&lock);
}

void cqs_control_unlock_bare(void)
{
	pthread_mutex_unlock(&lock);
}

struct cqs_guard cqs_control_lock(void)
{
	struct cqs_guard guard = cqs_shield();

	cqs_control_lock_bare();
	return guard;
}

void cqs_control_unlock(const struct cqs_guard *guard)
{
	cqs_control_unlock_bare();
	cqs_unshield(guard);
}
