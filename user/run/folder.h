/* SPDX-License-Identifier: GPL-2.0 */
/* The folder of one 'run' in shared memory; live/programs.h says what it holds. */
#ifndef CQS_RUN_FOLDER_H
#define CQS_RUN_FOLDER_H

#include "model/recording.h"

struct cqs_run_folder {
	int fd; /* holds the lock */
	char *path;
};

/* Also removes this user's abandoned ones. Returns false and sets errno if none can be made. */
bool cqs_run_folder_make(struct cqs_run_folder *folder);
void cqs_run_folder_remove(const struct cqs_run_folder *folder);

/* Shows it to the commands that read live, in place of any that has this @name. */
bool cqs_run_folder_publish(const struct cqs_run_folder *folder, const char *name,
			    const struct cqs_recording *recording);

/* Does this process have a segment in any folder? It may be under an inner 'run'. */
bool cqs_process_has_segment(u64 pid);

#endif
