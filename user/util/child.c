// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base.h"
#include "util/child.h"

static int await(pid_t child, const sigset_t *signals)
{
	siginfo_t info;
	int status;

	while (waitpid(child, &status, WNOHANG) != child) {
		/* What the terminal sends has reached the child already. */
		if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD &&
		    info.si_code != SI_KERNEL)
			kill(child, info.si_signo);
	}
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int cqs_child_run(char *const *argv)
{
	static const int passed[] = { SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP };
	posix_spawnattr_t attributes;
	sigset_t signals, before;
	int err, status;
	pid_t child;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(passed); i++)
		sigaddset(&signals, passed[i]);
	signal(SIGCHLD, SIG_DFL); /* were it ignored, the status would be thrown away */
	sigprocmask(SIG_BLOCK, &signals, &before);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &before);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	err = posix_spawnp(&child, argv[0], NULL, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	if (err)
		cqs_warn("%s could not be run: %s", argv[0], strerror(err));
	status = err ? 126 + (err == ENOENT) : await(child, &signals);

	while (sigtimedwait(&signals, NULL, &(struct timespec){}) > 0)
		continue;
	sigprocmask(SIG_SETMASK, &before, NULL);
	return status;
}
