/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_REPORT_H
#define CQS_REPORT_H

#include "util/json.h"

/* A capture as a web page, which the caller frees. */
char *cqs_report_render(const json_t *capture, size_t *len);

#endif
