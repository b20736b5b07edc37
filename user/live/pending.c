// SPDX-License-Identifier: GPL-2.0
#include "kernel/sysfs.h"
#include "live/live.h"
#include "live/origin.h"
#include "live/work.h"
#include "model/join.h"
#include "model/starvation.h"
#include "util/wait.h"

/* Longer than the longest pause between RNR retries, which is 655 ms. */
#define RNR_PAUSE (750 * NSEC_PER_MSEC)

/* How often a device has answered "receiver not ready". */
struct refusals {
	const char *device;
	u64 count;
};

struct devices {
	struct refusals *at;
	size_t nr;
};

static bool is_among(const struct devices *devices, const char *device)
{
	cqs_list_for_each(each, devices) {
		if (cqs_text_is(each->device, device))
			return true;
	}
	return false;
}

static struct devices find_refusing(struct cqs_pool *pool, const struct cqs_work_queues *queues)
{
	struct devices devices = {};

	cqs_list_for_each(queue, queues) {
		const char *device = queue->id.device;

		if (queue->starvation == CQS_STARVED_IF_REFUSING && !is_among(&devices, device))
			*cqs_list_add(pool, &devices) =
				(struct refusals){ device, cqs_sysfs_refusals(device) };
	}
	/* One that has never refused is not doing so now. */
	cqs_list_keep(each, &devices, each->count);
	if (devices.nr)
		cqs_wait(-1, cqs_now_ns() + RNR_PAUSE);
	cqs_list_keep(each, &devices, cqs_sysfs_refusals(each->device) > each->count);
	return devices;
}

static void list_starved(struct cqs_recording *recording, const struct cqs_work_queues *queues,
			 bool may_wait)
{
	struct devices refusing = {};

	cqs_starvation_judge(queues);
	if (may_wait)
		refusing = find_refusing(recording->pool, queues);
	cqs_list_for_each(queue, queues) {
		bool is_certain = queue->starvation == CQS_STARVED;

		if (is_certain || (queue->starvation && is_among(&refusing, queue->id.device)))
			*cqs_list_add(recording->pool, &recording->pending.no_receives) =
				(struct cqs_starved_queue){ queue->id,
							    queue->no_receives ? "ledger" :
										 "device",
							    is_certain ? "peer" : "port" };
	}
}

static void **cq_slot(struct cqs_recording *recording, u64 serial)
{
	return cqs_pool_slot(recording->pool, &cqs_cq_type, &serial, sizeof(serial));
}

static void list_requests(struct cqs_recording *recording, const struct cqs_work_queue *queue)
{
	const struct cqs_qp_info *info = &queue->info;

	cqs_list_for_each(group, &queue->groups) {
		struct cqs_optional_number cq =
			cqs_opcode_is_receive(group->opcode) ? info->recv_cq : info->send_cq;

		*cqs_list_add(recording->pool, &recording->pending.pending) =
			(struct cqs_outstanding){ queue->id, *group, info->state,
						  cq.is_known && !group->idle ?
							  *cq_slot(recording, cq.value) :
							  NULL };
	}
}

/* For the judge of starvation, which sees the QPs of all processes only after they are joined. */
static void mark_empty(struct cqs_recording *recording, const struct cqs_work_queues *queues)
{
	struct cqs_pool *index = cqs_pool_new();

	cqs_list_for_each(queue, queues)
		*cqs_queue_slot(index, &queue->id) = queue->no_receives ? queue : NULL;
	cqs_list_for_each(qp, &recording->stat.traffic.qps)
		qp->no_receives = *cqs_queue_slot(index, &qp->id);
	cqs_pool_free(index);
}

static void add_programs(struct cqs_recording *recording, struct cqs_work_queues *queues,
			 u64 min_age_ns)
{
	struct cqs_pending *pending = &recording->pending;

	if (!recording->programs.nr)
		return;
	cqs_join_pending(recording, &recording->programs);
	cqs_list_keep(each, &pending->pending, each->group.age_ns >= min_age_ns);
	cqs_list_keep(each, &pending->commands, each->command.age_ns >= min_age_ns);
	cqs_list_for_each(each, &recording->programs) {
		const struct cqs_stat *stat = &(*each)->stat;

		if (stat->status.processes.nr && !cqs_process_has_ended(stat->status.processes.at))
			cqs_work_queues_of_programs(recording->pool, &stat->traffic,
						    &(*each)->pending, queues);
	}
}

static void collect(struct cqs_recording *recording, u64 min_age_ns, bool is_thorough)
{
	struct cqs_pending *pending = &recording->pending;
	struct cqs_pool *pool = recording->pool;
	struct cqs_request request = {};
	struct cqs_work_queues queues = {};

	cqs_request_set(&request, CQS_A_AGE, min_age_ns);
	cqs_origin_dump(recording, CQS_CMD_PENDING, &request, &cqs_work_queue_type, &queues);
	recording->read_ns = cqs_known(cqs_wall_ns());
	if (is_thorough) {
		struct cqs_cqs cqs = cqs_live_cqs(recording);

		cqs_list_for_each(cq, &cqs)
			*cq_slot(recording, cq->serial) = cq;
	}
	if (!cqs_origin_is_first_release(recording))
		pending->partial.at = cqs_pool_alloc(pool, 0);
	cqs_list_for_each(queue, &queues) {
		list_requests(recording, queue);
		if (queue->partial)
			*cqs_list_add(pool, &pending->partial) = queue->id;
	}
	cqs_live_commands(recording, min_age_ns);
	add_programs(recording, &queues, min_age_ns);
	if (recording->origin)
		mark_empty(recording, &queues);
	else
		list_starved(recording, &queues, is_thorough);
	cqs_pending_sort(pending);
}

void cqs_live_pending(struct cqs_recording *recording, u64 min_age_ns)
{
	collect(recording, min_age_ns, true);
}

void cqs_live_pending_quickly(struct cqs_recording *recording, u64 min_age_ns)
{
	collect(recording, min_age_ns, false);
}
