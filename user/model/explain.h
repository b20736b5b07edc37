/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_EXPLAIN_H
#define CQS_EXPLAIN_H

#include "model/incident.h"

/* What an incident usually means, and where to look. */
char *cqs_explain(const struct cqs_incident *incident);

#endif
