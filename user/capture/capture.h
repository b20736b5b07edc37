/* SPDX-License-Identifier: GPL-2.0 */
/* A capture: a recording in a file. See Documentation/chains.md. */
#ifndef CQS_CAPTURE_H
#define CQS_CAPTURE_H

#include "model/recording.h"
#include "model/sweep.h"

#define CQS_CAPTURE_FORMAT "cqscope capture"

/* It rises only if an older reader would misread a file: keys may be added without that. */
#define CQS_CAPTURE_VERSION 2

#define CQS_MAX_CAPTURE_SIZE (256 << 20)
#define CQS_SMALL_CAPTURE_SIZE (8 << 20)

/* "-" is stdin. Dies with the cause unless all is well; its texts are then safe to print. */
struct cqs_recording *cqs_capture_read(const char *path);

/* The same; but if the file is a sweep, fills the zeroed @sweep from @pool and returns NULL. */
struct cqs_recording *cqs_capture_read_or_sweep(const char *path, struct cqs_pool *pool,
						struct cqs_sweep *sweep);

/* Reads into @pool and closes @fd. NULL if it is no capture, or is larger than a small one. */
struct cqs_recording *cqs_capture_try_read(struct cqs_pool *pool, int fd);

void cqs_capture_write(const struct cqs_recording *recording, const char *path);

/* Writes to @fd and closes it. Returns false and sets errno if that fails, or it has over @limit bytes. */
bool cqs_capture_try_write(const struct cqs_recording *recording, int fd, u64 limit);

#endif
