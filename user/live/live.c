// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "kernel/build_id.h"
#include "kernel/family.h"
#include "kernel/machine.h"
#include "live/live.h"
#include "live/origin.h"
#include "live/work.h"
#include "model/explain.h"
#include "model/join.h"

static const char *printable(struct cqs_pool *pool, const char *text)
{
	char *safe = cqs_printable(text);

	text = cqs_pool_text(pool, safe);
	free(safe);
	return text;
}

struct cqs_recording *cqs_live_new_in(struct cqs_pool *pool)
{
	struct cqs_recording *recording = cqs_pool_alloc(pool, sizeof(*recording));
	char *boot_id = cqs_machine_line("/proc/sys/kernel/random/boot_id");
	time_t now = time(NULL);
	struct utsname names;
	char when[32];

	uname(&names);
	strftime(when, sizeof(when), "%FT%TZ", gmtime_r(&now, &(struct tm){}));
	recording->pool = pool;
	recording->is_live = true;
	recording->written_by = CQS_VERSION;
	recording->time = cqs_pool_text(pool, when);
	recording->host = printable(pool, names.nodename);
	recording->boot_id = boot_id ? printable(pool, boot_id) : NULL;
	free(boot_id);
	recording->kernel.release = printable(pool, names.release);
	recording->kernel.machine = printable(pool, names.machine);
	return recording;
}

struct cqs_recording *cqs_live_new(void)
{
	return cqs_live_new_in(cqs_pool_new());
}

static struct cqs_status read_status(struct cqs_recording *recording)
{
	struct cqs_status status;

	cqs_origin_get(recording, CQS_CMD_STATUS, &cqs_status_type, &status);
	if (!status.iser)
		status.iser = cqs_pool_alloc(recording->pool, sizeof(*status.iser));
	return status;
}

void cqs_live_status(struct cqs_recording *recording)
{
	recording->stat.status = read_status(recording);
	recording->devices = recording->stat.status.devices;
	cqs_join_status(recording, &recording->programs);
}

static struct cqs_queues read_queues(struct cqs_recording *recording, enum cqs_command command,
				     const struct cqs_request *request)
{
	struct cqs_queues queues = {};

	cqs_origin_dump(recording, command, request, &cqs_queue_type, &queues);
	cqs_list_for_each(queue, &queues)
		cqs_counters_find_latencies(&queue->counters);
	return queues;
}

struct cqs_cqs cqs_live_cqs(struct cqs_recording *recording)
{
	struct cqs_cqs cqs = {};

	cqs_origin_dump_if_new(recording, CQS_CMD_CQS, NULL, &cqs_cq_type, &cqs);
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
	*traffic =
		(struct cqs_traffic){ .accounts = read_queues(recording, CQS_CMD_ACCOUNTS, NULL) };
	queues = read_queues(recording, CQS_CMD_QPS, request);
	cqs_list_for_each(queue, &queues)
		*cqs_list_add(pool, queue->id.qpn.is_known ? &traffic->qps : &traffic->srqs) =
			*queue;
	cqs_traffic_align_accounts(pool, traffic);
	cqs_traffic_add_up(pool, traffic);
	cqs_origin_dump_if_new(recording, CQS_CMD_USER_QPS, request, &cqs_user_qp_type,
			       &stat->user_qps);
	stat->cqs = cqs_live_cqs(recording);
	cqs_join_queues(recording, &recording->programs);
}

void cqs_live_stat(struct cqs_recording *recording)
{
	read_stat(recording, NULL);
}

void cqs_live_stat_queried(struct cqs_recording *recording)
{
	struct cqs_request request = {};

	if (!cqs_origin_is_first_release(recording))
		cqs_request_set(&request, CQS_A_QUERY, true);
	read_stat(recording, &request);
}

void cqs_live_chains(struct cqs_recording *recording)
{
	struct cqs_chains *chains = &recording->chains;
	struct cqs_status status;

	cqs_origin_dump(recording, CQS_CMD_CHAINS, NULL, &cqs_chain_type, &chains->chains);
	cqs_chains_sort(&chains->chains);
	status = read_status(recording);
	chains->dropped = status.store.dropped;
	chains->forgotten = status.store.forgotten;
	cqs_join_chains(recording, &recording->programs);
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

	if (!cqs_origin_is_first_release(recording))
		cqs_request_set(&request, CQS_A_ID, least_id);
	if (recording->lacks_module)
		cqs_origin_dump(recording, CQS_CMD_INCIDENTS, NULL, &cqs_incident_type,
				&log->incidents);
	else
		cqs_kernel_dump_some(CQS_CMD_INCIDENTS, &request, recording->pool,
				     &cqs_incident_type, &log->incidents, keep, context);
	cqs_list_for_each(incident, &log->incidents)
		cqs_live_explain(recording, incident);
	log->lost = read_status(recording).lost;
	cqs_join_incidents(recording, &recording->programs, keep, context);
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
	if (!recording->lacks_module)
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
