// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util/wait.h"

static const int caught[] = { SIGINT, SIGTERM, SIGHUP };
static volatile sig_atomic_t interrupted;

static u64 read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

u64 cqs_now_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

u64 cqs_wall_ns(void)
{
	return read_clock(CLOCK_REALTIME);
}

static void note(int number)
{
	interrupted = 1;
}

void cqs_wait_catch_signals(void)
{
	struct sigaction action = { .sa_handler = note, .sa_flags = SA_RESETHAND | SA_RESTART };

	for (size_t i = 0; i < ARRAY_SIZE(caught); i++) {
		/* nohup means it. A shell ignores SIGINT for every job, which says nothing. */
		if (caught[i] != SIGHUP || signal(SIGHUP, SIG_IGN) != SIG_IGN)
			sigaction(caught[i], &action, NULL);
	}
}

/* Or -1. A terminal that hangs up is left to SIGHUP, which may be ignored on purpose. */
static int output_pipe(void)
{
	struct stat status;

	if (fstat(STDOUT_FILENO, &status))
		return -1;
	return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) ? STDOUT_FILENO : -1;
}

bool cqs_wait(int fd, u64 deadline_ns)
{
	struct pollfd watched[] = { { fd, POLLIN }, { output_pipe() } };
	u64 now = cqs_now_ns(), left = deadline_ns > now ? deadline_ns - now : 0;
	struct timespec timeout = { (time_t)(left / NSEC_PER_SEC), (long)(left % NSEC_PER_SEC) };
	sigset_t blocked, before;

	/* Blocked, so that none can come between the test and the wait. */
	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&blocked, caught[i]);
	sigprocmask(SIG_BLOCK, &blocked, &before);
	if (!interrupted)
		ppoll(watched, ARRAY_SIZE(watched), &timeout, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return !interrupted && !watched[1].revents;
}
