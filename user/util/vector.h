/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that grow. A zeroed one is empty; free(vector.at) ends it. */
#ifndef CQS_VECTOR_H
#define CQS_VECTOR_H

#include "util/grow.h"

#define CQS_DECLARE_VECTOR(type, name) \
	struct {                       \
		type *at;              \
		size_t nr;             \
	} name

#define cqs_item_type(vector) typeof(*(vector).at)

/* Appends the value. Pointers into the vector are stale afterwards. */
#define cqs_push(vector, ...)                                                             \
	({                                                                                \
		cqs_item_type(vector) __item = __VA_ARGS__;                               \
		(vector).at = cqs_grow((vector).at, (vector).nr, sizeof(typeof(__item))); \
		(vector).at[(vector).nr++] = __item;                                      \
	})

/* The items from number @first on, for as long as @condition holds. */
#define cqs_each_while(item, vector, first, condition)                                    \
	for (cqs_item_type(vector) * (item) = (vector).nr ? (vector).at + (first) : NULL; \
	     (item) && (item) < (vector).at + (vector).nr && (condition); (item)++)

#define cqs_each(item, vector) cqs_each_while(item, vector, 0, true)

#define cqs_sort(vector, compare)                                                                \
	({                                                                                       \
		if ((vector).nr)                                                                 \
			qsort((vector).at, (vector).nr, sizeof(cqs_item_type(vector)), compare); \
	})

#define cqs_order(a, b) (((a) > (b)) - ((a) < (b)))

/* For items that begin with a u64 and are sorted by it: how many have one below @key. */
static inline size_t cqs_count_below(const void *items, size_t nr, size_t size, u64 key)
{
	size_t low = 0;

	while (low < nr) {
		size_t middle = low + (nr - low) / 2;

		if (*(const u64 *)((const char *)items + middle * size) < key)
			low = middle + 1;
		else
			nr = middle;
	}
	return low;
}

#define cqs_rank(vector, key) cqs_count_below((vector).at, (vector).nr, sizeof(*(vector).at), key)

#endif
