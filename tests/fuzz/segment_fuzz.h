/* SPDX-License-Identifier: GPL-2.0 */
/* What libFuzzer and the linker call in segment_fuzz.c, and what that calls of theirs. */
#ifndef CQS_SEGMENT_FUZZ_H
#define CQS_SEGMENT_FUZZ_H

#include <sys/types.h>

#include "util/base.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(u8 *bytes, size_t size, size_t most, unsigned int seed);
size_t LLVMFuzzerMutate(u8 *bytes, size_t size, size_t most);
ssize_t __wrap_pread(int fd, void *to, size_t size, off_t offset);
ssize_t __real_pread(int fd, void *to, size_t size, off_t offset);

#endif
