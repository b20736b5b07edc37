/* SPDX-License-Identifier: GPL-2.0 */
/* Which file each return address is in. All of these need the lock of stacks.c. */
#ifndef CQS_STACKS_FILES_H
#define CQS_STACKS_FILES_H

#include <stdbool.h>

/* @ip in the form of layout.h. */
unsigned long cqs_files_frame(unsigned long ip);

/* Has any file been unloaded since the last call? If so, was a frame in it? */
bool cqs_files_changed(bool *lost_frames);

void cqs_files_forget(void);

#endif
