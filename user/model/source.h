/* SPDX-License-Identifier: GPL-2.0 */
/* Where the commands that only read get their models, with frames named as well as can be. */
#ifndef CQS_SOURCE_H
#define CQS_SOURCE_H

#include <argp.h>

#include "util/json.h"

/* The options that choose the source, as a child parser. */
extern const struct argp cqs_source_argp;

bool cqs_source_is_live(void);

json_t *cqs_source_stat(void);
json_t *cqs_source_chains(void);
json_t *cqs_source_incidents(void);
json_t *cqs_source_pending(u64 min_age_ns);

/* For a model that came straight from the module: names each "frames" in it. */
void cqs_source_name_frames(json_t *model);

#endif
