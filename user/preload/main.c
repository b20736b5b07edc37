// SPDX-License-Identifier: GPL-2.0
/*
 * The ways into the library: its loading, fork() and exit(), and the opening and closing of a device.
 * A program that looks libibverbs' functions up itself never calls our ibv_open_device(), but its
 * provider still calls the private functions below. They are exported without a version.
 */
#include <pthread.h>

#include "preload/control_lock.h"
#include "preload/cq.h"
#include "preload/incident.h"
#include "preload/real.h"
#include "preload/refusal.h"
#include "preload/shared.h"

static struct ibv_context *opened(struct ibv_context *ib, const void *caller)
{
	if (ib && cqs_shared_is_wanted())
		cqs_context_attach(ib, caller);
	return ib;
}

static struct ibv_context *lacks_libibverbs(void)
{
	errno = EOPNOTSUPP;
	return NULL;
}

CQS_EXPORT struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	typeof(ibv_open_device) *real = cqs_real(ibv_open_device);

	return real ? opened(real(device), real) : lacks_libibverbs();
}

CQS_EXPORT struct ibv_context *verbs_open_device(struct ibv_device *device, void *private_data)
{
	typeof(verbs_open_device) *real = cqs_real(verbs_open_device);

	return real ? opened(real(device, private_data), real) : lacks_libibverbs();
}

CQS_EXPORT void verbs_set_ops(void *extended, const void *verbs)
{
	typeof(verbs_set_ops) *real = cqs_real(verbs_set_ops);
	struct ibv_context *ib = cqs_shared_is_wanted() ? cqs_context_within(extended) : NULL;
	/* libibverbs itself first fills a new context with functions that only fail. */
	bool is_new = ib && !ib->ops.post_send;

	real(extended, verbs);
	if (!is_new && cqs_shared_is_wanted())
		cqs_context_attach(ib, real);
}

CQS_EXPORT void verbs_uninit_context(void *extended)
{
	typeof(verbs_uninit_context) *real = cqs_real(verbs_uninit_context);
	struct ibv_context *ib = cqs_shared_is_wanted() ? cqs_context_within(extended) : NULL;
	struct cqs_context *context = ib ? cqs_context_find(ib) : NULL;

	/* The kernel destroys what is left. */
	if (context) {
		u32 chain = cqs_shared_is_open() ? cqs_control_chain(context) : CQS_NO_CHAIN;

		CQS_LOCKED;
		cqs_queues_drop_all(context, chain);
		cqs_cqs_drop_all(context);
		cqs_context_drop(context);
	}
	real(extended);
}

/* The hooks stay, and so do the private records. The child gets a segment if it uses them. */
static void after_fork_in_child(void)
{
	CQS_KEEPS_ERRNO;
	cqs_devices_after_fork();
	cqs_queues_after_fork();
	cqs_cqs_after_fork();
	cqs_incidents_after_fork();
	cqs_shared_leave();
	cqs_control_unlock_bare();
}

/*
 * The library is linked to be initialised first, since the handlers that are registered first take
 * their locks last, and run first in the child. That is before libc has noted the environment.
 */
static __attribute__((constructor)) void on_load(int argc, char **argv, char **envp)
{
	environ = environ ?: envp;
	if (cqs_shared_is_wanted())
		pthread_atfork(cqs_control_lock_bare, cqs_control_unlock_bare, after_fork_in_child);
}

/* Recording goes on, since other destructors and threads may still use verbs. */
static __attribute__((destructor)) void on_exit_of_process(void)
{
	if (cqs_shared_is_open())
		cqs_shared.header->exited_ns = cqs_clock_ns();
}
