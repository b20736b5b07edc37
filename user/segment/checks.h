/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each makes a copied record safe for the code that wrote it to read: it frees the locks and ends
 * the names. It returns false if an index or a length is out of range.
 */
#ifndef CQS_SEGMENT_CHECKS_H
#define CQS_SEGMENT_CHECKS_H

#include "segment/copy.h"

bool cqs_check_device(struct cqs_shared_device *device);
bool cqs_check_event(struct cqs_event *event);
bool cqs_check_commands(struct cqs_commands *commands, size_t size);

/* These need the devices. */
bool cqs_check_region(const struct cqs_segment *segment, struct cqs_region_info *info);
bool cqs_check_queue(const struct cqs_segment *segment, struct cqs_shared_queue *queue);
bool cqs_check_incident(const struct cqs_segment *segment, struct cqs_shared_incident *incident);

#endif
