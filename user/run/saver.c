// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/capture.h"
#include "run/saver.h"
#include "symbols/symbols.h"

#define MOST_NAMESAKES 1000

/* A host's name may hold anything, and one that began with a dot would hide the file. */
static const char *stem_of(const struct cqs_recording *recording)
{
	char *host = cqs_pool_copy(recording->pool, recording->host, strlen(recording->host) + 1);

	for (char *letter = host; *letter; letter++) {
		if (!isalnum((u8)*letter) && (letter == host || !strchr(".-", *letter)))
			*letter = '_';
	}
	return cqs_pool_format(recording->pool, "%s-%llu", host,
			       recording->stat.status.processes.at->pid);
}

/* Whoever has made a name's draft owns that name, which works on any shared file system. */
static int claim(const char *draft, const char *path)
{
	int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	struct stat status;

	if (fd < 0 || lstat(path, &status))
		return fd;
	close(fd);
	unlink(draft);
	errno = EEXIST;
	return -1;
}

const char *cqs_save_process(const char *folder, struct cqs_recording *recording)
{
	struct cqs_pool *pool = recording->pool;
	const char *stem = stem_of(recording), *draft, *path;
	int fd, err, nr = 0;

	cqs_symbols_expand(recording, &cqs_recording_type, recording);
	do {
		const char *name = ++nr == 1 ? stem : cqs_pool_format(pool, "%s-%d", stem, nr);

		draft = cqs_pool_format(pool, "%s/.%s.draft", folder, name);
		path = cqs_pool_format(pool, "%s/%s.json", folder, name);
		fd = claim(draft, path);
	} while (fd < 0 && errno == EEXIST && nr < MOST_NAMESAKES);
	if (fd < 0)
		return NULL;
	if (cqs_capture_try_write(recording, fd, CQS_MAX_CAPTURE_SIZE) && !rename(draft, path))
		return path;
	err = errno;
	unlink(draft);
	errno = err;
	return NULL;
}
