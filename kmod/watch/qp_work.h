/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a QP's record that follows what its requests are for: keys and commands. */
#ifndef CQS_QP_WORK_H
#define CQS_QP_WORK_H

#include "record/history.h"
#include "record/unanswered.h"
#include "watch/dma.h"
#include "watch/keys.h"

#define CQS_DEAD_COMMANDS_KEPT 8

/* Written under the registry's lock. */
struct cqs_qp_work {
	/* Read by the fast path */
	struct cqs_commands *commands; /* NULL until they are first followed; goes with the QP */
	u32 key_space;
	struct cqs_dma dma;

	enum cqs_protocol_id protocol;
	u32 depth; /* how many commands can wait */
	bool is_polled_on_demand; /* the CQ of its sends */
	u64 in_history[CQS_NR_MEASURES]; /* how much of its counts has been added there */
	struct cqs_key_trace key; /* for its incident */
};

/* What an incident tells of the work that its QP was doing. */
struct cqs_incident_work {
	struct cqs_key_trace key;
	enum cqs_protocol_id protocol; /* none unless its commands were followed */
	u32 nr_died;
	u32 nr_oldest;
	struct cqs_followed_command oldest[CQS_DEAD_COMMANDS_KEPT];
};

static inline void cqs_incident_work_for_chains(const struct cqs_incident_work *work,
						void (*action)(u32 id))
{
	const struct cqs_region_info *region = &work->key.row.info;

	action(region->created.chain);
	action(region->ended.chain);
	for (u32 back = 0; back < region->nr_keys; back++) {
		action(cqs_region_key(region, back)->registered.chain);
		action(cqs_region_key(region, back)->invalidated.chain);
	}
	for (u32 i = 0; i < work->nr_oldest; i++)
		action(work->oldest[i].send.chain);
}

#endif
