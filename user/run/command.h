/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a command so that, as far as can be, nobody can tell this process from it. */
#ifndef CQS_RUN_COMMAND_H
#define CQS_RUN_COMMAND_H

#include <signal.h>

#include "util/base.h"

/* The signals as this process got them, which the command must get too. */
struct cqs_signal_state {
	sigset_t mask;
	struct sigaction on_child;
};

/* From now on all signals wait, to be passed on. */
void cqs_signals_hold(struct cqs_signal_state *before);

/* If it cannot be run, it ends with the status that a shell gives. Returns -1 if fork() fails. */
pid_t cqs_command_start(char *const *argv, const struct cqs_signal_state *state);

/* Passes on signals and stops until it has ended. Returns the status of waitpid(). */
int cqs_command_await(pid_t child);

/* Becomes the command. */
__noreturn void cqs_command_exec(char *const *argv);

/* Ends in the way that a @status of waitpid() describes. */
__noreturn void cqs_exit_as(int status);

/* So that a pipe which the command closes is closed. */
void cqs_close_all_but(const int *kept, size_t nr);

#endif
