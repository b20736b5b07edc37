/* SPDX-License-Identifier: GPL-2.0 */
/* Edited copies of a source. Each is to be freed, and keeps the name @path and every line's number. */
#ifndef CQS_VARIANT_H
#define CQS_VARIANT_H

#include "audit/sites.h"

/* Less the hint at @site, unless that is NULL. */
char *cqs_variant_without(const char *source, const char *path, const struct cqs_site *site);

/* For the preprocessor only: with a mark in place of each site. */
char *cqs_variant_marked(const char *source, const char *path, const struct cqs_sites *sites);

/* Learns from what the preprocessor made of that which sites are compiled, and in what function. */
void cqs_variant_read_marks(const char *output, struct cqs_sites *sites);

#endif
