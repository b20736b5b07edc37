// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "preload/pool.h"

#define CHUNK_SIZE (256UL << 10)

struct cqs_pooled {
	struct cqs_pooled *next, *next_spare;
} ____cacheline_aligned;

/* Not from malloc(): a program's own may take locks in a handler of fork(), as we do. */
void *cqs_private_alloc(size_t size)
{
	static void *next;
	static size_t left;

	size = DIV_ROUND_UP(size, sizeof(struct cqs_pooled)) * sizeof(struct cqs_pooled);
	if (size > left) {
		void *chunk = mmap(NULL, max(size, CHUNK_SIZE), PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (chunk == MAP_FAILED)
			return NULL;
		if (size >= CHUNK_SIZE)
			return chunk;
		next = chunk;
		left = CHUNK_SIZE;
	}
	left -= size;
	next += size;
	return next - size;
}

void *cqs_pool_take(struct cqs_record_pool *pool)
{
	struct cqs_pooled *head = pool->first_spare;

	if (head) {
		pool->first_spare = head->next_spare;
		return head + 1;
	}
	head = cqs_private_alloc(sizeof(*head) + pool->size);
	if (!head)
		return NULL;
	head->next = pool->all;
	pool->all = head;
	return head + 1;
}

void cqs_pool_give(struct cqs_record_pool *pool, void *record)
{
	struct cqs_pooled *head = (struct cqs_pooled *)record - 1;

	head->next_spare = NULL;
	if (pool->first_spare)
		pool->last_spare->next_spare = head;
	else
		pool->first_spare = head;
	pool->last_spare = head;
}

void *cqs_pool_next(const struct cqs_record_pool *pool, void *record)
{
	struct cqs_pooled *head = record ? ((struct cqs_pooled *)record - 1)->next : pool->all;

	return head ? head + 1 : NULL;
}
