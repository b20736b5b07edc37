/* SPDX-License-Identifier: GPL-2.0 */
/* Memory that is freed all at once, and the lists and indexes that live in it. */
#ifndef CQS_POOL_H
#define CQS_POOL_H

#include "util/base.h"

struct cqs_pool;

struct cqs_pool *cqs_pool_new(void);
void cqs_pool_free(struct cqs_pool *pool);

/* How many bytes it has given out. */
size_t cqs_pool_size(const struct cqs_pool *pool);

/* Zeroed. */
void *cqs_pool_alloc(struct cqs_pool *pool, size_t size);
void *cqs_pool_copy(struct cqs_pool *pool, const void *bytes, size_t size);

/* Equal texts are kept once, so their addresses are equal too. */
const char *cqs_pool_text(struct cqs_pool *pool, const char *text);
__printf(2, 3) const char *cqs_pool_format(struct cqs_pool *pool, const char *format, ...);

/*
 * The pointer that is filed under the @len bytes at @key; at first NULL. @index is any address that
 * tells one use of the pool from another.
 */
void **cqs_pool_slot(struct cqs_pool *pool, const void *index, const void *key, size_t len);

/* Starts zeroed. */
#define CQS_LIST_OF(type)  \
	struct {           \
		type *at;  \
		size_t nr; \
	}

#define cqs_list_for_each(item, list) \
	for (__auto_type item = (list)->at; (item) != (list)->at + (list)->nr; (item)++)

/* Appends a zeroed item and returns it. The items may move. */
#define cqs_list_add(pool, list) \
	((typeof((list)->at))cqs_list_extend(pool, list, sizeof(typeof(*(list)->at))))

/* Stable. */
#define cqs_list_sort(list, compare) \
	cqs_sort_stably((list)->at, (list)->nr, sizeof(typeof(*(list)->at)), compare)

/* Takes out each @item for which @condition is false. */
#define cqs_list_keep(item, list, condition)                   \
	do {                                                   \
		size_t kept_ = 0;                              \
                                                               \
		cqs_list_for_each(item, list) {                \
			if (condition)                         \
				(list)->at[kept_++] = *(item); \
		}                                              \
		(list)->nr = kept_;                            \
	} while (0)

/* Any list, for code that knows only the size of its items. */
struct __attribute__((may_alias)) cqs_list {
	char *at;
	size_t nr;
};

void *cqs_list_extend(struct cqs_pool *pool, void *list, size_t size);
void cqs_sort_stably(void *items, size_t nr, size_t size,
		     int (*compare)(const void *a, const void *b));

static inline int cqs_compare_numbers(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

#endif
