/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder is a process beside the command, in a session of its own, so that it outlives
 * whatever kills the command or 'run'. It collects the records of each process as that ends.
 */
#ifndef CQS_RUN_RECORDER_H
#define CQS_RUN_RECORDER_H

#include "run/folder.h"

/* What 'run' tells the recorder: once when the command has started, and once when it has ended. */
struct cqs_command_news {
	pid_t pid;
	int status; /* of waitpid() */
	u64 ended_ns; /* 0 while it runs */
};

struct cqs_run_result {
	struct cqs_recording *whole; /* of all its processes */
	struct cqs_command_news command;
	u64 nr_only_counted; /* processes without a failure, of which only the counts were kept */
	u64 nr_saved, nr_unsaved;
	int save_error; /* the first errno */
	const char *first_saved;
};

/* Returns when the command has ended, as @news tells by a message or by closing. @save_in may be NULL. */
struct cqs_run_result cqs_record(const struct cqs_run_folder *folder, int news,
				 const char *save_in);

#endif
