/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_REPORT_H
#define CQS_REPORT_H

#include "model/recording.h"

/* A recording as a web page, which the caller frees. */
char *cqs_report_render(const struct cqs_recording *recording, size_t *len);

#endif
