/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs a command to its end, passing on the signals that would end this process. Returns its
 * status as a shell gives it: 128 and the number of a signal; 126 or 127 if it could not start.
 */
#ifndef CQS_CHILD_H
#define CQS_CHILD_H

int cqs_child_run(char *const *argv);

#endif
