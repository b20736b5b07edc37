// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/mman.h>

#include "harness.h"
#include "stacks/stacks.h"

static void *memory;
static size_t room_left;

/* Whatever is touched without this faults. */
static bool commit(void *at, size_t size)
{
	if (size > room_left)
		return false;
	room_left -= size;
	return !mprotect(at, size, PROT_READ | PROT_WRITE);
}

void attach(unsigned long room)
{
	room_left = room;
	memory = mmap(NULL, CQS_STACKS_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	cqs_stacks_attach(memory, commit);
}

noinline unsigned int post(unsigned int tag)
{
	return called(cqs_capture_post(CQS_CALLER, tag));
}

static __attribute__((constructor)) void begin(void)
{
	attach(SIZE_MAX);
}

static __attribute__((destructor)) void dump(void)
{
	FILE *file = getenv("DUMP") ? fopen(getenv("DUMP"), "w") : NULL;

	if (!file)
		return;
	mprotect(memory, CQS_STACKS_SIZE, PROT_READ);
	fwrite(memory, CQS_STACKS_SIZE, 1, file);
	fclose(file);
}
