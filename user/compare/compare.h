/* SPDX-License-Identifier: GPL-2.0 */
/* The model of how two loads differ in speed. */
#ifndef CQS_COMPARE_H
#define CQS_COMPARE_H

#include "util/json.h"

#define CQS_NO_DIFFERENCE "no measurable difference"

/*
 * {"file", "runs", "settings": [...], "warnings"} from what 'load --json' printed, once or many
 * times over. Dies with the cause if that cannot be judged.
 */
json_t *cqs_compare_read(const char *path);

/* All the intervals hold together with @confidence, a share of 1. */
json_t *cqs_compare(const json_t *a, const json_t *b, double confidence);

#endif
