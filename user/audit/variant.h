/* SPDX-License-Identifier: GPL-2.0 */
/* Edited copies of a source. Each is to be freed, and keeps the name @path and every line's number. */
#ifndef CQS_VARIANT_H
#define CQS_VARIANT_H

#include "audit/sites.h"

/* A probe writes the external variable that has this name, followed by the site's number. */
#define CQS_PROBE "cqscope_probe_"

/* What every variant needs to have been read first. */
char *cqs_variant_prelude(const struct cqs_sites *sites);

/* Less the hint at @site, if that is in this source. */
char *cqs_variant_without(const char *source, const char *path, const struct cqs_site *site);

/* With a probe at each of this source's sites that has @probed set. */
char *cqs_variant_probed(const char *source, const char *path, const struct cqs_sites *sites);

/* For the preprocessor only: with a mark in place of each of this source's sites. */
char *cqs_variant_marked(const char *source, const char *path, const struct cqs_sites *sites);

/* Learns from what the preprocessor made of that which sites are compiled, and in what function. */
void cqs_variant_read_marks(const char *output, struct cqs_sites *sites);

#endif
