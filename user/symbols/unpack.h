/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_UNPACK_H
#define CQS_UNPACK_H

/*
 * Opens a file in a form that libdw reads. Returns -1, with errno set, if it cannot: ENOEXEC if it
 * is no regular file, EBADMSG if it does not unpack.
 */
int cqs_unpack_open(const char *path);

/* The same for a path that anybody may have chosen. It opens only an ELF file, as it is. */
int cqs_elf_open(const char *path);

#endif
