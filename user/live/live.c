// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "kernel/build_id.h"
#include "kernel/family.h"
#include "live/live.h"
#include "live/work.h"
#include "model/explain.h"

static const char *printable(struct cqs_pool *pool, const char *text)
{
	char *safe = cqs_printable(text);

	text = cqs_pool_text(pool, safe);
	free(safe);
	return text;
}

struct cqs_recording *cqs_live_new(void)
{
	struct cqs_recording *recording = cqs_recording_new();
	struct cqs_pool *pool = recording->pool;
	time_t now = time(NULL);
	struct utsname names;
	char when[32];

	uname(&names);
	strftime(when, sizeof(when), "%FT%TZ", gmtime_r(&now, &(struct tm){}));
	recording->is_live = true;
	recording->written_by = CQS_VERSION;
	recording->time = cqs_pool_text(pool, when);
	recording->host = printable(pool, names.nodename);
	recording->kernel.release = printable(pool, names.release);
	recording->kernel.machine = printable(pool, names.machine);
	return recording;
}

static struct cqs_status read_status(struct cqs_pool *pool)
{
	struct cqs_status status;

	cqs_kernel_get(CQS_CMD_STATUS, NULL, pool, &cqs_status_type, &status);
	return status;
}

void cqs_live_status(struct cqs_recording *recording)
{
	recording->stat.status = read_status(recording->pool);
	recording->devices = recording->stat.status.devices;
}

static struct cqs_queues read_queues(struct cqs_pool *pool, enum cqs_command command,
				     const struct cqs_request *request)
{
	struct cqs_queues queues = {};

	cqs_kernel_dump(command, request, pool, &cqs_queue_type, &queues);
	cqs_list_for_each(queue, &queues)
		cqs_counters_find_latencies(&queue->counters);
	return queues;
}

struct cqs_cqs cqs_live_cqs(struct cqs_pool *pool)
{
	struct cqs_cqs cqs = {};

	cqs_kernel_dump_if_new(CQS_CMD_CQS, NULL, pool, &cqs_cq_type, &cqs);
	return cqs;
}

static void read_stat(struct cqs_recording *recording, const struct cqs_request *request)
{
	struct cqs_stat *stat = &recording->stat;
	struct cqs_traffic *traffic = &stat->traffic;
	struct cqs_pool *pool = recording->pool;
	struct cqs_queues queues;

	/* First, so that no count is older than the reset that it is said to follow. */
	cqs_live_status(recording);
	*traffic = (struct cqs_traffic){ .accounts = read_queues(pool, CQS_CMD_ACCOUNTS, NULL) };
	queues = read_queues(pool, CQS_CMD_QPS, request);
	cqs_list_for_each(queue, &queues)
		*cqs_list_add(pool, queue->id.qpn.is_known ? &traffic->qps : &traffic->srqs) =
			*queue;
	cqs_traffic_align_accounts(pool, traffic);
	cqs_traffic_add_up(pool, traffic);
	cqs_kernel_dump_if_new(CQS_CMD_USER_QPS, request, pool, &cqs_user_qp_type, &stat->user_qps);
	stat->cqs = cqs_live_cqs(pool);
}

void cqs_live_stat(struct cqs_recording *recording)
{
	read_stat(recording, NULL);
}

void cqs_live_stat_queried(struct cqs_recording *recording)
{
	struct cqs_request request = {};

	if (!cqs_kernel_is_first_release())
		cqs_request_set(&request, CQS_A_QUERY, true);
	read_stat(recording, &request);
}

void cqs_live_chains(struct cqs_recording *recording)
{
	struct cqs_chains *chains = &recording->chains;
	struct cqs_status status;

	cqs_kernel_dump(CQS_CMD_CHAINS, NULL, recording->pool, &cqs_chain_type, &chains->chains);
	cqs_chains_sort(&chains->chains);
	status = read_status(recording->pool);
	chains->dropped = status.store.dropped;
	chains->forgotten = status.store.forgotten;
}

void cqs_live_explain(struct cqs_recording *recording, struct cqs_incident *incident)
{
	char *explanation;

	if (incident->cause)
		cqs_cause_settle(incident->cause);
	explanation = cqs_explain(incident);
	incident->explanation = cqs_pool_text(recording->pool, explanation);
	free(explanation);
}

void cqs_live_some_incidents(struct cqs_recording *recording, u64 least_id, cqs_keep_fn *keep,
			     void *context)
{
	struct cqs_incidents *log = &recording->incidents;
	struct cqs_request request = {};

	if (!cqs_kernel_is_first_release())
		cqs_request_set(&request, CQS_A_ID, least_id);
	cqs_kernel_dump_some(CQS_CMD_INCIDENTS, &request, recording->pool, &cqs_incident_type,
			     &log->incidents, keep, context);
	cqs_list_for_each(incident, &log->incidents)
		cqs_live_explain(recording, incident);
	log->lost = read_status(recording->pool).lost;
}

void cqs_live_incidents(struct cqs_recording *recording)
{
	cqs_live_some_incidents(recording, 0, NULL, NULL);
}

void cqs_live_context(struct cqs_recording *recording)
{
	cqs_live_ports(recording);
	if (!recording->events)
		cqs_live_events(recording);
}

void cqs_live_everything(struct cqs_recording *recording)
{
	recording->build_ids = cqs_build_ids(recording->pool);
	cqs_live_stat_queried(recording);
	cqs_live_chains(recording);
	cqs_live_incidents(recording);
	cqs_live_context(recording);
	cqs_live_region_totals(recording);
	cqs_live_regions(recording);
	cqs_live_history(recording);
	/* Last, as it can wait a moment. */
	cqs_live_pending(recording, 0);
}
