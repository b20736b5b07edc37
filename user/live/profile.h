/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_LIVE_PROFILE_H
#define CQS_LIVE_PROFILE_H

#include "model/profile.h"

/* Stops this process's profile, and reads it. */
struct cqs_profile cqs_profile_finish(struct cqs_pool *pool);

#endif
