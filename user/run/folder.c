// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/capture.h"
#include "live/programs.h"
#include "run/folder.h"
#include "segment/segment.h"

#define DRAFT "draft"
/* A process that outlives its 'run' can add a segment while the folder is being emptied. */
#define MOST_TRIES 8

static void remove_folder(int fd, const char *path)
{
	struct cqs_pool *pool = cqs_pool_new();

	for (int i = 0; i < MOST_TRIES; i++) {
		struct cqs_texts names = cqs_run_folder_list(pool, fd);

		cqs_list_for_each(name, &names)
			unlinkat(fd, *name, 0);
		if (!rmdir(path) || errno != ENOTEMPTY)
			break;
	}
	cqs_pool_free(pool);
}

static bool is_in_use(int folder)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_texts names = cqs_run_folder_list(pool, folder);
	bool is_used = false;

	cqs_list_for_each(name, &names) {
		int fd = cqs_segment_pid(*name) ? cqs_run_folder_open(folder, *name) : -1;

		if (fd >= 0) {
			is_used |= cqs_segment_is_running(fd);
			close(fd);
		}
	}
	cqs_pool_free(pool);
	return is_used;
}

static void sweep(int folder, const char *path, void *context)
{
	struct stat status;

	if (!fstat(folder, &status) && status.st_uid == geteuid() &&
	    (status.st_mode & ACCESSPERMS) == 0700 && !flock(folder, LOCK_EX | LOCK_NB) &&
	    !is_in_use(folder))
		remove_folder(folder, path);
}

/* Until it is locked, another 'run' can take it for abandoned. Then errno is EAGAIN. */
static bool try_to_make(struct cqs_run_folder *folder, const char *parent)
{
	struct stat status;
	int err;

	folder->path = cqs_format("%s/" CQS_RUN_PREFIX "XXXXXX", parent);
	if (!mkdtemp(folder->path))
		goto fail;
	chmod(folder->path, 0700); /* whatever the umask */
	folder->fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder->fd >= 0 && !flock(folder->fd, LOCK_EX) && !stat(folder->path, &status))
		return true;
	err = errno == ENOENT ? EAGAIN : errno;
	close(folder->fd);
	rmdir(folder->path);
	errno = err;
fail:
	free(folder->path);
	return false;
}

bool cqs_run_folder_make(struct cqs_run_folder *folder)
{
	char *parent = realpath(cqs_shm_path(), NULL);
	bool is_made = false;

	if (!parent)
		return false;
	cqs_run_folders_each(sweep, NULL);
	do {
		is_made = try_to_make(folder, parent);
	} while (!is_made && errno == EAGAIN);
	free(parent);
	return is_made;
}

void cqs_run_folder_remove(const struct cqs_run_folder *folder)
{
	remove_folder(folder->fd, folder->path);
}

bool cqs_run_folder_publish(const struct cqs_run_folder *folder, const char *name,
			    const struct cqs_recording *recording)
{
	int fd = openat(folder->fd, DRAFT, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);
	bool is_done = fd >= 0 && cqs_capture_try_write(recording, fd, CQS_SMALL_CAPTURE_SIZE) &&
		       !renameat(folder->fd, DRAFT, folder->fd, name);

	if (!is_done)
		unlinkat(folder->fd, DRAFT, 0);
	return is_done;
}

struct search {
	u64 pid;
	bool is_found;
};

static void search_folder(int folder, const char *path, void *context)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_texts names = cqs_run_folder_list(pool, folder);
	struct search *search = context;

	cqs_list_for_each(name, &names)
		search->is_found |= cqs_segment_pid(*name) == search->pid;
	cqs_pool_free(pool);
}

bool cqs_process_has_segment(u64 pid)
{
	struct search search = { pid };

	cqs_run_folders_each(search_folder, &search);
	return search.is_found;
}
