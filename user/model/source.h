/* SPDX-License-Identifier: GPL-2.0 */
/* Where the commands that only read get their models, with frames named as well as can be. */
#ifndef CQS_SOURCE_H
#define CQS_SOURCE_H

#include <argp.h>

#include "util/json.h"

/* Child parsers: --debug-dir and --no-lines; and those with --from. */
extern const struct argp cqs_source_lines_argp;
extern const struct argp cqs_source_argp;

/* As --from @path. */
void cqs_source_choose(const char *path);

/* The argument of --from, or NULL. */
const char *cqs_source_path(void);

static inline bool cqs_source_is_live(void)
{
	return !cqs_source_path();
}

/* Each returns a new model. Its frames may be shared with others, and must not be changed. */
json_t *cqs_source_stat(void);
json_t *cqs_source_chains(void);
json_t *cqs_source_incidents(void);
json_t *cqs_source_pending(u64 min_age_ns);
json_t *cqs_source_capture(void);

/* For a model that came straight from the module: names each "frames" in it. */
void cqs_source_name_frames(json_t *model);

/* If debug files were missing, says once how to get them. That happens at exit anyway. */
void cqs_source_advise(void);

#endif
