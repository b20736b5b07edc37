/* SPDX-License-Identifier: GPL-2.0 */
/* A device's recorded QPs by number, whose events are seen. All under the registry's lock. */
#ifndef CQS_ROSTER_H
#define CQS_ROSTER_H

#include "watch/qp_head.h"

bool cqs_roster_add(struct cqs_device *device, struct cqs_qp_head *head, bool is_confirmed);
void cqs_roster_remove(struct cqs_device *device, struct cqs_qp_head *head);
void cqs_roster_release_unconfirmed(struct cqs_device *device);

#endif
