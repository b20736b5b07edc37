/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of texts in a pool. */
#ifndef CQS_TEXTS_H
#define CQS_TEXTS_H

#include <string.h>

#include "util/pool.h"

struct cqs_texts {
	const char **at;
	size_t nr;
};

/* Appends to @texts, in @pool. */
#define cqs_texts_add(pool, texts, ...) \
	(*cqs_list_add(pool, texts) = cqs_pool_format(pool, __VA_ARGS__))

/* Unless it has that text. For short lists. */
void cqs_texts_add_once(struct cqs_pool *pool, struct cqs_texts *texts, const char *text);

/* With @gap between them. NULL if there are none. */
const char *cqs_texts_join(struct cqs_pool *pool, const struct cqs_texts *texts, const char *gap);

/* The first few, with commas between them, and how many more there are. */
const char *cqs_texts_sample(struct cqs_pool *pool, const struct cqs_texts *texts);

/* "1 request", or "2,000 requests". */
const char *cqs_counted(struct cqs_pool *pool, u64 count, const char *noun);

/* False if either is NULL. */
static inline bool cqs_text_is(const char *text, const char *word)
{
	return text && word && !strcmp(text, word);
}

#endif
