/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A survey goes through a device's QPs: the first adopts those that are older than watching, and
 * later ones ask the driver for their states. A worker does it, since a driver can take any time.
 */
#ifndef CQS_SURVEY_H
#define CQS_SURVEY_H

#include "watch/device.h"

void cqs_survey_init(struct cqs_device *device);
void cqs_survey_begin(struct cqs_device *device);
void cqs_survey_await_visit(struct cqs_device *device);
void cqs_survey_cancel(struct cqs_device *device);

/* These return -EINTR if the caller is killed. */
int cqs_survey_await_adoption(void);
int cqs_survey_refresh(void);

#endif
