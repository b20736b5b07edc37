/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_OUTPUT_STAT_H
#define CQS_OUTPUT_STAT_H

#include "model/finding.h"
#include "model/recording.h"
#include "output/table.h"

void cqs_stat_print(const struct cqs_stat *stat);

/* Prints counts, or rates if @seconds is not 0. */
void cqs_stat_print_owners(const struct cqs_traffic *traffic, double seconds);

/* Counts or rates, as above, of each owner that has had commands. */
struct cqs_grid cqs_stat_commands_grid(struct cqs_pool *pool, const struct cqs_traffic *traffic,
				       double seconds);

/* All that was dropped or not followed, if anything was. */
void cqs_stat_print_losses(const struct cqs_status *status);

/* Tells of user-space QPs, if there were any. */
void cqs_stat_print_unseen(const struct cqs_status *status);

/* Were any of the requests a drain's markers? */
bool cqs_has_drained(const struct cqs_counters *counters);

void cqs_prometheus_print(const struct cqs_recording *recording);
void cqs_prometheus_print_findings(const struct cqs_findings *findings);

#endif
