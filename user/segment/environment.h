/* SPDX-License-Identifier: GPL-2.0 */
/* What 'run' tells the library that it preloads. */
#ifndef CQS_ENVIRONMENT_H
#define CQS_ENVIRONMENT_H

#define CQS_PRELOAD_LIBRARY "libcqscope-preload.so"

/*
 * The folder for the segments. Without it the library does nothing. A process makes its segment,
 * "PID.XXXXXX", when it first opens a device. If it cannot fill that file, it leaves it empty.
 * While it is being set up, its name begins with a dot.
 */
#define CQS_ENV_FOLDER "CQSCOPE_RUN"

/* The most bytes that one segment may take, in decimal. */
#define CQS_ENV_MEMORY "CQSCOPE_RUN_MEMORY"
#define CQS_DEFAULT_SEGMENT_SIZE (256UL << 20)
#define CQS_MIN_SEGMENT_SIZE (8UL << 20)
#define CQS_MAX_SEGMENT_SIZE (4UL << 30)

/* If this is set, no message is read. */
#define CQS_ENV_NO_COMMANDS "CQSCOPE_RUN_NO_COMMANDS"

#endif
