/* SPDX-License-Identifier: GPL-2.0 */
/* Gives an incident the history of its key, and the commands that died with its QP. */
#ifndef CQS_INCIDENT_WORK_H
#define CQS_INCIDENT_WORK_H

#include "watch/incident_log.h"

/* Under the registry's lock. @incident has all the rest, and was last published as @was. */
void cqs_incident_add_work(struct cqs_incident *incident, struct cqs_qp *qp, enum cqs_kind was);

#endif
