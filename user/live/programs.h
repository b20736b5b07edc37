/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The programs that run under 'run'. Each 'run' has a folder in shared memory, which it keeps
 * locked. That holds a segment for each process that runs, captures of those that have ended, and
 * one of the ports. Any user can make such a folder, so nothing in it is trusted.
 */
#ifndef CQS_LIVE_PROGRAMS_H
#define CQS_LIVE_PROGRAMS_H

#include "model/recording.h"

#define CQS_RUN_PREFIX "cqscope."
#define CQS_RUN_CAPTURE_SUFFIX ".capture"

const char *cqs_shm_path(void);

/* Calls @visit with each 'run' folder that can be opened. */
typedef void cqs_folder_fn(int folder, const char *path, void *context);
void cqs_run_folders_each(cqs_folder_fn *visit, void *context);

/* The names in @folder, in order. */
struct cqs_texts cqs_run_folder_list(struct cqs_pool *pool, int folder);

/* Returns a descriptor only of a regular file, or else -1. */
int cqs_run_folder_open(int folder, const char *name);

/* The pid in a segment's name; 0 if it is no such name. */
u32 cqs_segment_pid(const char *name);

/* A recording in @pool of this machine, without the module, whose parts are all empty. */
struct cqs_recording *cqs_program_none(struct cqs_pool *pool);

/* Of a process of which nothing is known but @process. */
struct cqs_recording *cqs_program_unrecorded(struct cqs_pool *pool, struct cqs_process process);

/*
 * The whole recording of the segment in @fd, which was named @name, in @pool. @ended_ns is as for
 * cqs_segment_copy(). It takes an id that none of the @others has. Returns NULL if it is one of
 * them.
 */
struct cqs_recording *cqs_program_read(struct cqs_pool *pool, int fd, const char *name,
				       u64 ended_ns, const struct cqs_recordings *others);

/*
 * As cqs_live_new(), but each part that is read will have the programs that this user may see.
 * While there are any, the module is left out unless it is loaded and this user may ask it.
 */
struct cqs_recording *cqs_live_new_with_programs(void);

#endif
