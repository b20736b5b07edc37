// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "audit/compiler.h"
#include "util/text.h"
#include "util/wait.h"

#define POLL_NS (5 * NSEC_PER_MSEC)

struct job {
	pid_t pid; /* leads a process group; 0 if the job is free */
	size_t id;
	char *folder, *output, *log;
};

static struct {
	const char *directory;
	char *folder, *messages;
	CQS_DECLARE_VECTOR(struct job, jobs);
} compiler;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	remove(path);
	return 0;
}

void cqs_compiler_end(void)
{
	cqs_each(job, compiler.jobs) {
		if (job->pid) {
			kill(-job->pid, SIGKILL);
			waitpid(job->pid, NULL, 0);
		}
		free(job->folder);
		free(job->output);
		free(job->log);
	}
	if (compiler.folder)
		nftw(compiler.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	free(compiler.jobs.at);
	free(compiler.folder);
	free(compiler.messages);
	memset(&compiler, 0, sizeof(compiler));
}

void cqs_compiler_begin(const char *directory, size_t nr_jobs)
{
	const char *parent = getenv("TMPDIR") ?: "";
	char *pattern = cqs_format("%s/cqscope-XXXXXX", *parent ? parent : P_tmpdir);

	cqs_wait_catch_signals();
	signal(SIGCHLD, SIG_DFL);
	if (!mkdtemp(pattern))
		cqs_die("%s cannot be made: %m\nset TMPDIR to another folder", pattern);
	compiler.folder = cqs_must(realpath(pattern, NULL));
	compiler.directory = directory;
	atexit(cqs_compiler_end);
	free(pattern);
	/* What a killed compiler leaves then goes with the rest. */
	setenv("TMPDIR", compiler.folder, true);
	setenv("CCACHE_DISABLE", "1", true);
	unsetenv("DEPENDENCIES_OUTPUT");
	unsetenv("SUNPRO_DEPENDENCIES");
	for (size_t i = 0; i < nr_jobs; i++)
		cqs_push(compiler.jobs, { .folder = cqs_format("%s/%zu", compiler.folder, i),
					  .output = cqs_format("%s/%zu.o", compiler.folder, i),
					  .log = cqs_format("%s/%zu.err", compiler.folder, i) });
}

static struct job *free_job(void)
{
	cqs_each(job, compiler.jobs) {
		if (!job->pid)
			return job;
	}
	return NULL;
}

const char *cqs_compiler_next_folder(void)
{
	const struct job *job = free_job();

	return job ? job->folder : NULL;
}

static void spawn(struct job *job, char **argv)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int error;

	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, job->log,
					 O_WRONLY | O_CREAT | O_TRUNC, 0600);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	posix_spawn_file_actions_addchdir_np(&actions, compiler.directory);
	error = posix_spawnp(&job->pid, argv[0], &actions, &attributes, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (error)
		cqs_die("%s cannot be run in %s: %s\ninstall it, or give another command after --",
			argv[0], compiler.directory, strerror(error));
}

void cqs_compiler_start(size_t id, const char *stage, struct cqs_argv argv)
{
	struct job *job = cqs_must(free_job());

	unlink(job->output);
	cqs_argv_add(&argv, stage);
	cqs_argv_add(&argv, "-o");
	cqs_argv_add(&argv, job->output);
	cqs_push(argv, NULL);
	job->id = id;
	spawn(job, argv.at);
	cqs_argv_free(&argv);
}

static bool has_ended(struct job *job, struct cqs_compiled *compiled)
{
	int status;

	if (waitpid(job->pid, &status, WNOHANG) != job->pid)
		return false;
	job->pid = 0;
	free(compiler.messages);
	compiler.messages = WIFSIGNALED(status) ? cqs_format("the compiler died: %s",
							     strsignal(WTERMSIG(status))) :
						  cqs_text_read(job->log);
	*compiled =
		(struct cqs_compiled){ job->id, status ? NULL : job->output, compiler.messages };
	return true;
}

bool cqs_compiler_wait(struct cqs_compiled *compiled)
{
	while (cqs_wait(-1, cqs_now_ns() + POLL_NS)) {
		bool any_running = false;

		cqs_each(job, compiler.jobs) {
			any_running |= job->pid != 0;
			if (job->pid && has_ended(job, compiled))
				return true;
		}
		if (!any_running)
			return false;
	}
	cqs_die("interrupted");
}
