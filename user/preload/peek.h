/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_PRELOAD_PEEK_H
#define CQS_PRELOAD_PEEK_H

#include <sys/uio.h>
#include <unistd.h>

#include "preload/control_lock.h"

static inline void *cqs_pointer(uintptr_t address)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): verbs give addresses as numbers */
	return (void *)address;
}

/* Reads what may not be mapped. The kernel also refuses a device's memory, such as a GPU's. */
static inline bool cqs_peek(void *to, uintptr_t from, size_t size)
{
	struct iovec local = { to, size }, remote = { cqs_pointer(from), size };

	CQS_KEEPS_ERRNO;
	/* By this thread's id, since the first thread may have ended. */
	return process_vm_readv(gettid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

#endif
