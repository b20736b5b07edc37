/* SPDX-License-Identifier: GPL-2.0 */
/* A profile of the whole kernel: where it runs, or where tasks wait and who wakes them. */
#ifndef CQS_PROFILE_H
#define CQS_PROFILE_H

#include "callchain/names.h"
#include "lib/budget.h"
#include "profile/types.h"

/* All may sleep. Calls for one profile must not overlap. */
int cqs_profile_start(const struct cqs_profile_params *params, struct cqs_profile **started,
		      char why[CQS_REFUSAL_LEN]);
void cqs_profile_stop(struct cqs_profile *profile);
void cqs_profile_free(struct cqs_profile *profile);
void cqs_profile_read(const struct cqs_profile *profile, struct cqs_profile_status *status);

/* Reads the first row at or after *@index, and moves *@index to it. */
bool cqs_profile_row(struct cqs_profile *profile, unsigned long *index,
		     struct cqs_profile_row *row);

/* May overlap the others. Returns NULL without memory, and ends with cqs_chain_put(). */
struct cqs_named_chain *cqs_profile_chain(struct cqs_profile *profile, u32 id);

#endif
