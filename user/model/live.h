/* SPDX-License-Identifier: GPL-2.0 */
/* What the module holds now, in the form that --json prints. */
#ifndef CQS_LIVE_H
#define CQS_LIVE_H

#include "util/json.h"

/* Its rows also have "histogram": see counters.h. */
json_t *cqs_live_stat(void);
json_t *cqs_live_devices(void);
json_t *cqs_live_chains(void);
json_t *cqs_live_incidents(void);

/* If a send is stuck, this can wait a moment to learn why; the quick one does not. */
json_t *cqs_live_pending(u64 min_age_ns);
json_t *cqs_live_pending_quickly(u64 min_age_ns);

/* Gives a record from the module its final form. */
void cqs_live_complete_incident(json_t *incident);

/* Gives @holder, which has the id "chain", that chain's "frames". @known caches them by id. */
void cqs_live_add_frames(json_t *holder, json_t *known);

#endif
