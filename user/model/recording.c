// SPDX-License-Identifier: GPL-2.0
#include "model/recording.h"
#include "util/units.h"

static const struct cqs_type cqs_kernel_type =
	CQS_TYPE(cqs_kernel, CQS_VALUE(cqs_kernel, release, "release", 0),
		 CQS_VALUE(cqs_kernel, machine, "machine", 0));

static const struct cqs_type cqs_build_type =
	CQS_TYPE(cqs_build, CQS_VALUE(cqs_build, module, "module", 0),
		 CQS_VALUE(cqs_build, build_id, "build_id", 0));

const struct cqs_type cqs_recording_type =
	CQS_TYPE(cqs_recording, CQS_VALUE(cqs_recording, written_by, "written_by", 0, CQS_OPTIONAL),
		 CQS_VALUE(cqs_recording, time, "time", 0),
		 CQS_VALUE(cqs_recording, read_ns, "read", 0, CQS_DATE),
		 CQS_VALUE(cqs_recording, host, "host", 0, CQS_OPTIONAL),
		 CQS_VALUE(cqs_recording, boot_id, "boot_id", 0, CQS_OPTIONAL),
		 CQS_VALUE(cqs_recording, lacks_module, "only_programs", 0, CQS_IF_TRUE),
		 CQS_OBJECT(cqs_recording, kernel, "kernel", 0, cqs_kernel),
		 CQS_LIST(cqs_recording, devices, "devices", 0, cqs_device),
		 CQS_MAP(cqs_recording, build_ids, "build_ids", 0, cqs_build, CQS_OPTIONAL),
		 CQS_OBJECT(cqs_recording, stat, "stat", 0, cqs_stat),
		 CQS_OBJECT(cqs_recording, chains, "chains", 0, cqs_chains),
		 CQS_OBJECT(cqs_recording, profile, "profile", 0, cqs_profile, CQS_OPTIONAL),
		 CQS_OBJECT(cqs_recording, incidents, "incidents", 0, cqs_incidents),
		 CQS_OBJECT(cqs_recording, pending, "pending", 0, cqs_pending),
		 CQS_OBJECT(cqs_recording, events, "events", 0, cqs_events, CQS_OPTIONAL),
		 CQS_LIST(cqs_recording, ports, "ports", 0, cqs_port, CQS_OPTIONAL),
		 CQS_LIST(cqs_recording, regions, "regions", 0, cqs_region, CQS_OPTIONAL),
		 CQS_LIST(cqs_recording, history, "history", 0, cqs_second, CQS_OPTIONAL));

u64 cqs_recording_time(const struct cqs_recording *recording)
{
	u64 time_ns = recording->read_ns.value;

	if (!time_ns)
		cqs_date_parse(recording->time, &time_ns);
	return time_ns;
}

struct cqs_recording *cqs_recording_new(void)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_recording *recording = cqs_pool_alloc(pool, sizeof(*recording));

	recording->pool = pool;
	return recording;
}

void cqs_recording_free(struct cqs_recording *recording)
{
	if (recording)
		cqs_pool_free(recording->pool);
}
