/* SPDX-License-Identifier: GPL-2.0 */
/* What watching says of the rig's QPs, as rows and as text to compare. */
#ifndef CQS_TEST_READINGS_H
#define CQS_TEST_READINGS_H

#include "rig.h"
#include "watch/incident.h"

void describe_incident(char *text, const struct cqs_incident *incident);
const char *incidents(struct kunit *test);
const struct cqs_incident *incident_at(struct kunit *test, unsigned int index);

/* These three first ask the driver for each QP's state, as the commands do. */
const struct cqs_pending_row *pending_of(struct kunit *test, const void *queue, u64 min_age_ns);
const struct cqs_qp_info *info_of(struct kunit *test, const struct ib_qp *qp);
const char *groups(struct kunit *test, const void *queue, u64 min_age_ns);

const char *accounts(struct kunit *test);
const char *logged(struct kunit *test, enum cqs_event_type type);

#define EXPECT_INCIDENTS(test, text) KUNIT_EXPECT_STREQ(test, incidents(test), text)
#define EXPECT_GROUPS(test, queue, text) KUNIT_EXPECT_STREQ(test, groups(test, queue, 0), text)

#endif
