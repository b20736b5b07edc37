// SPDX-License-Identifier: GPL-2.0
#include "util/texts.h"
#include "util/units.h"

#define MOST_NAMED 6

void cqs_texts_add_once(struct cqs_pool *pool, struct cqs_texts *texts, const char *text)
{
	cqs_list_for_each(each, texts) {
		if (!strcmp(*each, text))
			return;
	}
	*cqs_list_add(pool, texts) = text;
}

const char *cqs_texts_join(struct cqs_pool *pool, const struct cqs_texts *texts, const char *gap)
{
	const char *joined = NULL;

	cqs_list_for_each(text, texts)
		joined = joined ? cqs_pool_format(pool, "%s%s%s", joined, gap, *text) : *text;
	return joined;
}

const char *cqs_texts_sample(struct cqs_pool *pool, const struct cqs_texts *texts)
{
	struct cqs_texts first = { texts->at, MIN(texts->nr, MOST_NAMED) };
	const char *joined = cqs_texts_join(pool, &first, ", ");

	if (first.nr == texts->nr)
		return joined;
	return cqs_pool_format(pool, "%s and %zu more", joined, texts->nr - first.nr);
}

const char *cqs_counted(struct cqs_pool *pool, u64 count, const char *noun)
{
	return cqs_pool_format(pool, "%s %s%s", cqs_count_text(count), noun, count == 1 ? "" : "s");
}
