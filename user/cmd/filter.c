// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cmd/filter.h"
#include "util/grow.h"

void cqs_filter_add(struct cqs_filter *filter, const char *option, char *list)
{
	for (const char *name; (name = strsep(&list, ","));) {
		if (!*name)
			cqs_die_usage("--%s has an empty name\ngive NAME, or NAME,NAME", option);
		filter->at = cqs_grow(filter->at, filter->nr, sizeof(*filter->at));
		filter->at[filter->nr++] = name;
	}
}

bool cqs_filter_passes(const struct cqs_filter *filter, const char *name)
{
	cqs_list_for_each(wanted, filter) {
		if (name && !strcmp(*wanted, name))
			return true;
	}
	return !filter->nr;
}
