/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_MODEL_PROFILE_H
#define CQS_MODEL_PROFILE_H

#include "util/json.h"

/* Stops this process's profile. Returns its "chains", heaviest first, and what was not counted. */
json_t *cqs_profile_finish(void);

#endif
