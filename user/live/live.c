// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include "kernel/build_id.h"
#include "kernel/family.h"
#include "live/live.h"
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

static struct cqs_queues read_queues(struct cqs_pool *pool, enum cqs_command command)
{
	struct cqs_queues queues = {};

	cqs_kernel_dump(command, NULL, pool, &cqs_queue_type, &queues);
	cqs_list_for_each(queue, &queues)
		queue->counters.latency = cqs_histogram_latency(&queue->counters.histogram);
	return queues;
}

void cqs_live_stat(struct cqs_recording *recording)
{
	struct cqs_traffic *traffic = &recording->stat.traffic;
	struct cqs_pool *pool = recording->pool;
	struct cqs_queues queues;

	/* First, so that no count is older than the reset that it is said to follow. */
	cqs_live_status(recording);
	*traffic = (struct cqs_traffic){ .accounts = read_queues(pool, CQS_CMD_ACCOUNTS) };
	cqs_traffic_add_up(pool, traffic);
	queues = read_queues(pool, CQS_CMD_QPS);
	cqs_list_for_each(queue, &queues)
		*cqs_list_add(pool, queue->id.qpn.is_known ? &traffic->qps : &traffic->srqs) =
			*queue;
}

void cqs_live_chains(struct cqs_recording *recording)
{
	struct cqs_chains *chains = &recording->chains;

	cqs_kernel_dump(CQS_CMD_CHAINS, NULL, recording->pool, &cqs_chain_type, &chains->chains);
	cqs_chains_sort(&chains->chains);
	chains->dropped = read_status(recording->pool).store.dropped;
}

void cqs_live_explain(struct cqs_recording *recording, struct cqs_incident *incident)
{
	char *explanation = cqs_explain(incident);

	incident->explanation = cqs_pool_text(recording->pool, explanation);
	free(explanation);
}

void cqs_live_incidents(struct cqs_recording *recording)
{
	struct cqs_incidents *log = &recording->incidents;

	cqs_kernel_dump(CQS_CMD_INCIDENTS, NULL, recording->pool, &cqs_incident_type,
			&log->incidents);
	cqs_list_for_each(incident, &log->incidents)
		cqs_live_explain(recording, incident);
	log->lost = read_status(recording->pool).lost;
}

void cqs_live_everything(struct cqs_recording *recording)
{
	recording->build_ids = cqs_build_ids(recording->pool);
	cqs_live_stat(recording);
	cqs_live_chains(recording);
	cqs_live_ports(recording);
	cqs_live_events(recording);
	cqs_live_incidents(recording);
	/* Last, as it can wait a moment. */
	cqs_live_pending(recording, 0);
}
