/* SPDX-License-Identifier: GPL-2.0 */
/* Reads from the module what conclusions are drawn from. */
#ifndef CQS_EVIDENCE_H
#define CQS_EVIDENCE_H

#include "live/live.h"
#include "why/why.h"

/* What is watched or stuck, and what has happened, without the chains' counts or the history. */
cqs_part_fn cqs_live_evidence;

/* Sets .glance if any of .devices is not watched, which takes a moment. Neither needs the module. */
cqs_part_fn cqs_live_glance, cqs_live_devices_by_sysfs;

/* The incidents since then, but for teardowns beyond a few hundred that had nothing waiting. */
void cqs_live_telling_incidents(struct cqs_recording *recording, u64 since_ns);

/* For a recording that has its pending requests, counters and incidents. It lives in its pool. */
struct cqs_verdict cqs_live_verdict(struct cqs_recording *recording, u64 since_ns);

#endif
