// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <obstack.h>
#include <search.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/pool.h"

#define CHUNK_SIZE (32 << 10)

struct cqs_pool {
	struct obstack memory;
	size_t size;
	void *slots; /* a balanced tree, which no choice of keys can slow down */
};

struct slot {
	const void *index;
	const void *key;
	size_t len;
	void *value;
};

static void *new_chunk(long size)
{
	return cqs_must(malloc(size));
}

/* An obstack counts in ints. */
static void *take(struct cqs_pool *pool, size_t size)
{
	pool->size += roundup(size, _Alignof(max_align_t));
	return cqs_must(size < INT_MAX / 2 ? obstack_alloc(&pool->memory, (int)size) : NULL);
}

struct cqs_pool *cqs_pool_new(void)
{
	struct cqs_pool *pool = cqs_must(calloc(1, sizeof(*pool)));

	obstack_specify_allocation(&pool->memory, CHUNK_SIZE, 0, new_chunk, free);
	return pool;
}

static void leave(void *slot)
{
}

void cqs_pool_free(struct cqs_pool *pool)
{
	if (!pool)
		return;
	tdestroy(pool->slots, leave);
	obstack_free(&pool->memory, NULL);
	free(pool);
}

size_t cqs_pool_size(const struct cqs_pool *pool)
{
	return pool->size;
}

void *cqs_pool_alloc(struct cqs_pool *pool, size_t size)
{
	return memset(take(pool, size), 0, size);
}

void *cqs_pool_copy(struct cqs_pool *pool, const void *bytes, size_t size)
{
	void *copy = take(pool, size);

	return size ? memcpy(copy, bytes, size) : copy;
}

static int compare_slots(const void *left, const void *right)
{
	const struct slot *a = left, *b = right;

	if (a->index != b->index)
		return cqs_compare_numbers((uintptr_t)a->index, (uintptr_t)b->index);
	if (a->len != b->len)
		return cqs_compare_numbers(a->len, b->len);
	return a->len ? memcmp(a->key, b->key, a->len) : 0;
}

static struct slot *find_slot(struct cqs_pool *pool, const void *index, const void *key, size_t len)
{
	struct slot wanted = { index, key, len }, *slot;
	struct slot **found = tfind(&wanted, &pool->slots, compare_slots);

	if (found)
		return *found;
	wanted.key = cqs_pool_copy(pool, key, len);
	slot = cqs_pool_copy(pool, &wanted, sizeof(wanted));
	cqs_must(tsearch(slot, &pool->slots, compare_slots));
	return slot;
}

void **cqs_pool_slot(struct cqs_pool *pool, const void *index, const void *key, size_t len)
{
	return &find_slot(pool, index, key, len)->value;
}

const char *cqs_pool_text(struct cqs_pool *pool, const char *text)
{
	return find_slot(pool, NULL, text, strlen(text) + 1)->key;
}

const char *cqs_pool_format(struct cqs_pool *pool, const char *format, ...)
{
	const char *kept;
	va_list args;
	char *text;

	va_start(args, format);
	cqs_must(vasprintf(&text, format, args) < 0 ? NULL : text);
	va_end(args);
	kept = cqs_pool_text(pool, text);
	free(text);
	return kept;
}

/* The room for items is their number, rounded up to a power of two. */
void *cqs_list_extend(struct cqs_pool *pool, void *any, size_t size)
{
	struct cqs_list *list = any;

	if (!(list->nr & (list->nr - 1))) {
		char *items = take(pool, MAX(2 * list->nr, 1) * size);

		list->at = list->nr ? memcpy(items, list->at, list->nr * size) : items;
	}
	return memset(list->at + list->nr++ * size, 0, size);
}

struct order {
	int (*compare)(const void *a, const void *b);
};

static int compare_places(const void *left, const void *right, void *context)
{
	const char *a = *(const char *const *)left, *b = *(const char *const *)right;
	const struct order *order = context;

	return order->compare(a, b) ?: (a > b) - (a < b);
}

void cqs_sort_stably(void *items, size_t nr, size_t size,
		     int (*compare)(const void *a, const void *b))
{
	const char **places;
	char *unsorted;

	if (nr < 2)
		return;
	places = cqs_must(calloc(nr, sizeof(*places)));
	unsorted = memcpy(cqs_must(calloc(nr, size)), items, nr * size);
	for (size_t i = 0; i < nr; i++)
		places[i] = unsorted + i * size;
	qsort_r(places, nr, sizeof(*places), compare_places, &(struct order){ compare });
	for (size_t i = 0; i < nr; i++)
		memcpy((char *)items + i * size, places[i], size);
	free(unsorted);
	free(places);
}
