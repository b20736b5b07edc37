// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "symbols/unpack.h"
#include "util/base.h"

#define CHUNK (64 << 10)
#define MAX_UNPACKED (2LL << 30)

static int copy_unpacked(ZSTD_DStream *stream, int from, int to)
{
	char packed[CHUNK], plain[CHUNK];
	size_t unfinished = 1;
	s64 total = 0;
	ssize_t len;

	while ((len = read(from, packed, sizeof(packed))) > 0) {
		ZSTD_inBuffer in = { packed, len };

		while (in.pos < in.size) {
			ZSTD_outBuffer out = { plain, sizeof(plain) };

			unfinished = ZSTD_decompressStream(stream, &out, &in);
			if (ZSTD_isError(unfinished))
				return -EBADMSG;
			total += out.pos;
			if (total > MAX_UNPACKED)
				return -EFBIG;
			if (write(to, plain, out.pos) != (ssize_t)out.pos)
				return -ENOMEM;
		}
	}
	if (len < 0)
		return -errno;
	return unfinished ? -EBADMSG : 0;
}

static int close_and_fail(int fd, int err)
{
	close(fd);
	errno = err;
	return -1;
}

static int unzstd(int packed)
{
	int err, plain = memfd_create("module", MFD_CLOEXEC);
	ZSTD_DStream *stream;

	if (plain < 0)
		return close_and_fail(packed, errno);
	stream = cqs_must(ZSTD_createDStream());
	err = copy_unpacked(stream, packed, plain);
	ZSTD_freeDStream(stream);
	close(packed);
	return err ? close_and_fail(plain, -err) : plain;
}

int cqs_unpack_open(const char *path)
{
	/* Without O_NONBLOCK, a pipe with a module's name would hang us. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	u32 magic = 0;

	if (fd < 0)
		return -1;
	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return close_and_fail(fd, ENOEXEC);
	if (pread(fd, &magic, sizeof(magic), 0) > 0 && le32toh(magic) == ZSTD_MAGICNUMBER)
		return unzstd(fd);
	return fd;
}

/* Merely opening a device can act on it, and reading a file of /proc, which has no size, too. */
int cqs_elf_open(const char *path)
{
	int fd, place = open(path, O_PATH | O_CLOEXEC);
	char same[32], magic[SELFMAG];
	struct stat status;

	if (place < 0)
		return -1;
	if (fstat(place, &status) || !S_ISREG(status.st_mode) ||
	    status.st_size < (off_t)sizeof(Elf64_Ehdr))
		return close_and_fail(place, ENOEXEC);
	snprintf(same, sizeof(same), "/proc/self/fd/%d", place);
	fd = open(same, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return close_and_fail(place, errno);
	close(place);
	if (pread(fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
		return close_and_fail(fd, ENOEXEC);
	return fd;
}
