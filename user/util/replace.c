// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "util/replace.h"

bool cqs_is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

bool cqs_is_stdout(const char *path)
{
	return !strcmp(path, "-") || cqs_is_same_file(path, "/dev/stdout");
}

/* Closes @fd. False, with errno set, if any of it failed. A pipe or a device cannot be synced. */
static bool write_and_close(int fd, cqs_write_fn *put, const void *content)
{
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

	if (!file)
		return false;
	put(file, content);
	return !fflush(file) && !ferror(file) && (!fsync(fd) || errno == EINVAL) && !fclose(file);
}

static mode_t default_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/*
 * The file that @path leads to. realpath() also follows a link that the kernel would not, such as
 * another user's in /tmp, so it is believed only if it ends at the file that stat() has found.
 */
static char *resolve(const char *path, const struct stat *found)
{
	char *target = realpath(path, NULL);
	struct stat status;

	if (!target || lstat(target, &status))
		cqs_die("%s could not be written: %m", path);
	if (status.st_dev != found->st_dev || status.st_ino != found->st_ino)
		cqs_die("%s could not be written: another file has just taken its place", path);
	return target;
}

/* @old is the file that @path leads to, or NULL. */
static void write_and_rename(const char *path, const struct stat *old, cqs_write_fn *put,
			     const void *content)
{
	char *target = old ? resolve(path, old) : cqs_format("%s", path);
	mode_t mode = old ? old->st_mode & 0777 : default_mode();
	char *folder = cqs_format("%s", target);
	char *draft = cqs_format("%s/.cqscope-XXXXXX", dirname(folder));
	sigset_t all, before;
	int fd;

	/* A signal would leave the draft behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		cqs_die("%s could not be written: %m", path);
	fchmod(fd, mode); /* which some file systems do not have */
	if (!write_and_close(fd, put, content) || rename(draft, target)) {
		int err = errno;

		unlink(draft);
		cqs_die("%s could not be written: %s", path, strerror(err));
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	free(draft);
	free(folder);
	free(target);
}

void cqs_replace_file_by(const char *path, cqs_write_fn *put, const void *content)
{
	struct stat old;

	if (cqs_is_stdout(path)) {
		put(stdout, content);
		cqs_flush();
	} else if (stat(path, &old)) {
		if (errno != ENOENT)
			cqs_die("%s could not be written: %m", path);
		write_and_rename(path, NULL, put, content);
	} else if (S_ISREG(old.st_mode)) {
		write_and_rename(path, &old, put, content);
	} else if (!write_and_close(open(path, O_WRONLY | O_CLOEXEC), put, content)) {
		cqs_die("%s could not be written: %m", path);
	}
}

static void put_bytes(FILE *file, const void *content)
{
	const struct iovec *bytes = content;

	fwrite(bytes->iov_base, 1, bytes->iov_len, file);
}

void cqs_replace_file(const char *path, const char *content, size_t len)
{
	cqs_replace_file_by(path, put_bytes, &(struct iovec){ (void *)content, len });
}
