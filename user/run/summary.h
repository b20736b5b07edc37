/* SPDX-License-Identifier: GPL-2.0 */
/* What 'run' says at the end. */
#ifndef CQS_RUN_SUMMARY_H
#define CQS_RUN_SUMMARY_H

#include "model/finding.h"
#include "run/recorder.h"

void cqs_run_print(const struct cqs_run_result *result, const struct cqs_verdict *verdict);
void cqs_run_print_json(const struct cqs_run_result *result, const struct cqs_verdict *verdict);

/* Why a failure cannot be ruled out, or NULL. */
const char *cqs_run_blind_spot(const struct cqs_run_result *result);

#endif
