// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "util/json.h"

#define PRECISION JSON_REAL_PRECISION(10)

struct order {
	const json_t *array;
	int (*compare)(const json_t *a, const json_t *b);
};

static int compare_places(const void *left, const void *right, void *context)
{
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	const struct order *order = context;

	return order->compare(json_array_get(order->array, a), json_array_get(order->array, b)) ?:
		       (a > b) - (a < b);
}

void cqs_json_sort(json_t *array, int (*compare)(const json_t *a, const json_t *b))
{
	size_t nr = json_array_size(array), *places = cqs_must(calloc(nr + 1, sizeof(*places)));
	json_t *unsorted = json_copy(array);

	for (size_t i = 0; i < nr; i++)
		places[i] = i;
	qsort_r(places, nr, sizeof(*places), compare_places, &(struct order){ unsorted, compare });
	for (size_t i = 0; i < nr; i++)
		json_array_set(array, i, json_array_get(unsorted, places[i]));
	json_decref(unsorted);
	free(places);
}

static void print(const json_t *value, size_t flags)
{
	json_dumpf(value, stdout, flags | PRECISION | JSON_ENSURE_ASCII);
	putchar('\n');
	cqs_flush();
}

void cqs_json_print(const json_t *document)
{
	print(document, JSON_INDENT(2));
}

void cqs_json_print_line(const json_t *line)
{
	print(line, JSON_COMPACT);
}
