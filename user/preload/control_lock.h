/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control lock is held to make, change and drop records. Posts and polls do not take it. Its
 * holder calls neither a driver nor malloc(), and captures no chain.
 */
#ifndef CQS_PRELOAD_CONTROL_LOCK_H
#define CQS_PRELOAD_CONTROL_LOCK_H

#include <platform.h>
#include <signal.h>

struct cqs_guard {
	sigset_t signals;
	int cancelability;
	int error;
};

struct cqs_guard cqs_shield(void);
void cqs_unshield(const struct cqs_guard *guard);
struct cqs_guard cqs_control_lock(void);
void cqs_control_unlock(const struct cqs_guard *guard);

/* Until the end of the block: no signal's handler runs, no cancellation acts, and errno is kept. */
#define CQS_SHIELDED \
	const struct cqs_guard shield __attribute__((cleanup(cqs_unshield), unused)) = cqs_shield()

/* Likewise, and the control lock is held. */
#define CQS_LOCKED                   \
	const struct cqs_guard guard \
		__attribute__((cleanup(cqs_control_unlock), unused)) = cqs_control_lock()

/* Only for the handlers of fork(). */
void cqs_control_lock_bare(void);
void cqs_control_unlock_bare(void);

static inline void cqs_restore_errno(const int *saved)
{
	errno = *saved;
}

#define CQS_KEEPS_ERRNO \
	const int saved_errno __attribute__((cleanup(cqs_restore_errno), unused)) = errno

#endif
