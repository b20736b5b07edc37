// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run/command.h"

void cqs_signals_hold(struct cqs_signal_state *before)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before->mask);
	/* Were it ignored, the status would be thrown away. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &before->on_child);
}

void cqs_command_exec(char *const *argv)
{
	int err;

	execvp(argv[0], argv);
	err = errno;
	cqs_warn("%s could not be run: %m", argv[0]);
	_exit(126 + (err == ENOENT));
}

pid_t cqs_command_start(char *const *argv, const struct cqs_signal_state *state)
{
	pid_t parent = getpid(), child = fork();

	if (child)
		return child;
	/* SIGKILL cannot be passed on in any other way. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		raise(SIGKILL);
	sigaction(SIGCHLD, &state->on_child, NULL);
	sigprocmask(SIG_SETMASK, &state->mask, NULL);
	cqs_command_exec(argv);
}

static bool is_job_stop(int number)
{
	return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* A terminal signals its whole foreground group, except that a hangup goes to the leader alone. */
static bool has_reached(pid_t child, const siginfo_t *info)
{
	int number = info->si_signo;

	if (info->si_code == SI_USER)
		return info->si_pid == child;
	if (info->si_code != SI_KERNEL || getpgid(child) != getpgrp())
		return false;
	if (number == SIGHUP || number == SIGCONT)
		return getsid(0) != getpid();
	return number == SIGINT || number == SIGQUIT || number == SIGWINCH || is_job_stop(number);
}

static void pass_on(pid_t child, const siginfo_t *info)
{
	if (info->si_code == SI_QUEUE)
		sigqueue(child, info->si_signo, info->si_value);
	else
		kill(child, info->si_signo);
}

/* Lets the signal have its default effect. */
static void suffer(int number)
{
	sigset_t one;

	sigemptyset(&one);
	sigaddset(&one, number);
	signal(number, SIG_DFL);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
	sigprocmask(SIG_BLOCK, &one, NULL);
}

/*
 * The shell learns that its job has stopped only if this process stops too. Whoever sends SIGSTOP
 * to the child alone will also continue it alone, so then this one must not stop.
 */
int cqs_command_await(pid_t child)
{
	bool was_asked_to_stop = false;
	siginfo_t info;
	sigset_t all;
	int status;

	sigfillset(&all);
	for (;;) {
		if (waitpid(child, &status, WNOHANG | WUNTRACED) == child) {
			if (!WIFSTOPPED(status))
				return status;
			if (was_asked_to_stop || is_job_stop(WSTOPSIG(status)))
				suffer(WSTOPSIG(status));
			was_asked_to_stop = false;
		}
		if (sigwaitinfo(&all, &info) < 0 || (info.si_signo == SIGCHLD && info.si_code > 0))
			continue;
		was_asked_to_stop |= is_job_stop(info.si_signo);
		if (!has_reached(child, &info))
			pass_on(child, &info);
	}
}

void cqs_exit_as(int status)
{
	if (WIFSIGNALED(status)) {
		/* A core of this process would overwrite the command's. */
		prctl(PR_SET_DUMPABLE, 0);
		suffer(WTERMSIG(status));
	}
	/* The first process of a container survives its own signals. */
	exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

void cqs_close_all_but(const int *kept, size_t nr)
{
	DIR *list = opendir("/proc/self/fd");
	const struct dirent *entry;

	while (list && (entry = readdir(list))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);
		bool stays = entry->d_name[0] == '.' || fd == dirfd(list);

		for (size_t i = 0; i < nr; i++)
			stays |= fd == kept[i];
		if (!stays)
			close(fd);
	}
	if (list)
		closedir(list);
}
