/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_DOCTOR_H
#define CQS_DOCTOR_H

#include "util/json.h"

/*
 * Examines this machine, loading @file or the installed module if none is loaded:
 * {"healthy", "checks": [{"check", "status": "ok|warning|failed", "finding", "remedy": [line]}]}
 */
json_t *cqs_doctor_examine(const char *file);

#endif
