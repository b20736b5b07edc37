/* SPDX-License-Identifier: GPL-2.0 */
/* An option that names what is wanted, as NAME or NAME,NAME, and may be repeated. */
#ifndef CQS_FILTER_H
#define CQS_FILTER_H

#include "util/pool.h"

/* Starts zeroed, and then passes everything. */
struct cqs_filter {
	const char **at;
	size_t nr;
};

/* Cuts @list up, and keeps the pieces. Dies if one is empty. */
void cqs_filter_add(struct cqs_filter *filter, const char *option, char *list);

/* @name may be NULL. */
bool cqs_filter_passes(const struct cqs_filter *filter, const char *name);

#endif
