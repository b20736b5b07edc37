// SPDX-License-Identifier: GPL-2.0
/*
 * The file is sparse, and is mapped whole but without access, so that mlockall() does not fill it.
 * Its descriptor is closed at once. The mapping holds a lock on the file, which tells readers that
 * the process lives, and which the kernel drops however that ends.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/control_lock.h"
#include "preload/shared.h"
#include "segment/environment.h"
#include "stacks/stacks.h"

#define BYTES_FOR_EACH_REGION 32768
#define MAX_REGIONS 65536UL

/* A block's size has so many leading bits, so that those which are freed fit others. */
#define SIZE_BITS 4

struct cqs_shared cqs_shared;

static char folder[PATH_MAX - 32];
static size_t wanted_size;

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static bool has_tried;
static struct cqs_segment_header *mapping;
static size_t mapped_size;

/* Offsets in the segment, by class of size */
static u64 first_unused[64 << SIZE_BITS];

static void read_environment(void)
{
	const char *path = secure_getenv(CQS_ENV_FOLDER), *size = secure_getenv(CQS_ENV_MEMORY);

	CQS_KEEPS_ERRNO;
	if (!path || strlen(path) >= sizeof(folder))
		return;
	memcpy(folder, path, strlen(path) + 1);
	wanted_size = size ? strtoul(size, NULL, 10) : CQS_DEFAULT_SEGMENT_SIZE;
	wanted_size = min(max(wanted_size, CQS_MIN_SEGMENT_SIZE), CQS_MAX_SEGMENT_SIZE);
	cqs_shared.reads_commands = !secure_getenv(CQS_ENV_NO_COMMANDS);
}

bool cqs_shared_is_wanted(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_environment);
	return folder[0];
}

/* Has the kernel add 0 to a word. Where our own write would raise SIGBUS, that only fails. */
static bool touch(void *page)
{
	return syscall(SYS_futex, page, FUTEX_WAKE_OP_PRIVATE, 0, 0UL, page,
		       FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

bool cqs_shared_commit(void *at, size_t size)
{
	size_t page_size = getpagesize();
	void *page = at - (uintptr_t)at % page_size, *end = at + size;
	bool is_there = !mprotect(page, end - page, PROT_READ | PROT_WRITE);

	for (; is_there && page < end; page += page_size)
		is_there = touch(page);
	if (!is_there && at != mapping)
		WRITE_ONCE(mapping->is_full, true);
	return is_there;
}

static u64 *unused_list(size_t size)
{
	unsigned int shift = fls64(size >> SIZE_BITS);

	return &first_unused[(shift << SIZE_BITS) + (size >> shift)];
}

static struct cqs_block *extend_heap(size_t size)
{
	size_t at = CQS_HEAP_AT + mapping->heap_size;
	struct cqs_block *block = (void *)mapping + at;

	if (at + sizeof(*block) + size > mapped_size) {
		WRITE_ONCE(mapping->is_full, true);
		return NULL;
	}
	if (!cqs_shared_commit(block, sizeof(*block) + size))
		return NULL;
	block->size = size;
	/* For a reader in another process */
	smp_store_release(&mapping->heap_size, mapping->heap_size + sizeof(*block) + size);
	return block;
}

void *cqs_block_alloc(size_t size)
{
	size_t step = max(BIT(fls64(size)) >> SIZE_BITS, sizeof(struct cqs_block));
	struct cqs_block *block;
	u64 *unused;

	size = DIV_ROUND_UP(size, step) * step;
	unused = unused_list(size);
	if (!*unused) {
		block = extend_heap(size);
		return block ? block + 1 : NULL;
	}
	block = (void *)mapping + *unused;
	*unused = block->next_unused;
	return memset(block + 1, 0, size);
}

void cqs_block_publish(void *contents, enum cqs_block_kind kind, u32 owner)
{
	struct cqs_block *block = (struct cqs_block *)contents - 1;

	block->owner = owner;
	smp_store_release(&block->kind, kind); /* for a reader in another process */
}

void cqs_block_free(void *contents)
{
	struct cqs_block *block;

	if (!contents)
		return;
	block = (struct cqs_block *)contents - 1;
	cqs_block_publish(contents, CQS_BLOCK_UNUSED, 0);
	block->next_unused = *unused_list(block->size);
	*unused_list(block->size) = (void *)block - (void *)mapping;
}

static bool lay_out(void)
{
	u32 nr_regions = min(mapped_size / BYTES_FOR_EACH_REGION, MAX_REGIONS);

	if (!cqs_shared_commit(mapping, sizeof(*mapping)))
		return false;
	cqs_shared.cqs = (void *)mapping + CQS_CQS_AT;
	cqs_shared.events = cqs_block_alloc(cqs_event_log_size(CQS_EVENT_CAPACITY));
	cqs_shared.regions = cqs_block_alloc(cqs_regions_size(nr_regions));
	if (!cqs_shared.events || !cqs_shared.regions ||
	    !cqs_stacks_attach((void *)mapping + CQS_STACKS_AT, cqs_shared_commit))
		return false;
	cqs_event_log_init(cqs_shared.events, CQS_EVENT_CAPACITY);
	cqs_block_publish(cqs_shared.events, CQS_BLOCK_EVENTS, 0);
	cqs_regions_init(cqs_shared.regions, nr_regions);
	cqs_block_publish(cqs_shared.regions, CQS_BLOCK_REGIONS, 0);

	cqs_event_set(mapping->program, program_invocation_short_name);
	mapping->pid = getpid();
	mapping->started_ns = cqs_wall_ns();
	mapping->limit = mapped_size;
	mapping->shape = CQS_SEGMENT_SHAPE;
	mapping->magic = CQS_SEGMENT_MAGIC;
	return true;
}

static void unmap(void)
{
	if (mapping)
		munmap(mapping, mapped_size);
	mapping = NULL;
}

static bool map_file(int fd)
{
	struct rlimit largest_file;
	void *at;

	/* Past that limit, ftruncate() would raise SIGXFSZ. */
	getrlimit(RLIMIT_FSIZE, &largest_file);
	mapped_size = min(wanted_size, largest_file.rlim_cur);
	if (mapped_size < CQS_MIN_SEGMENT_SIZE || flock(fd, LOCK_EX) ||
	    ftruncate(fd, (off_t)mapped_size))
		return false;
	at = mmap(NULL, mapped_size, PROT_NONE, MAP_SHARED, fd, 0);
	if (at == MAP_FAILED)
		return false;
	madvise(at, mapped_size, MADV_DONTDUMP);
	mapping = at;
	return true;
}

static void create(void)
{
	static char draft[PATH_MAX], path[PATH_MAX]; /* a thread's stack can be small */
	bool is_named = true;
	int fd;

	snprintf(draft, sizeof(draft), "%s/.%d.XXXXXX", folder, getpid());
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return;
	if (!map_file(fd) || !lay_out()) {
		unmap();
		is_named = !ftruncate(fd, 0);
	}
	snprintf(path, sizeof(path), "%s/%.24s", folder, draft + strlen(folder) + strlen("/."));
	if (is_named)
		rename(draft, path);
	close(fd);
}

bool cqs_shared_open(void)
{
	/* Pairs with the store below. */
	if (!smp_load_acquire(&has_tried) && cqs_shared_is_wanted()) {
		CQS_SHIELDED;
		pthread_mutex_lock(&opening);
		if (!has_tried)
			create();
		smp_store_release(&cqs_shared.header, mapping); /* see cqs_shared_is_open() */
		smp_store_release(&has_tried, true); /* pairs with the load above */
		pthread_mutex_unlock(&opening);
	}
	return cqs_shared_is_open();
}

void cqs_shared_leave(void)
{
	pthread_mutex_init(&opening, NULL);
	has_tried = false;
	if (!mapping)
		return;
	cqs_shared.header = NULL;
	cqs_stacks_detach();
	memset(first_unused, 0, sizeof(first_unused));
	unmap();
}
