// SPDX-License-Identifier: GPL-2.0
#include <sys/utsname.h>
#include <time.h>

#include "capture/capture.h"
#include "cqscope.h"
#include "kernel/build_id.h"
#include "model/live.h"

static json_t *describe_kernel(void)
{
	struct utsname names;

	uname(&names);
	return json_pack("{ssss}", "release", names.release, "machine", names.machine);
}

json_t *cqs_capture_take(void)
{
	json_t *capture, *stat = cqs_live_stat();
	time_t now = time(NULL);
	char when[32];

	strftime(when, sizeof(when), "%FT%TZ", gmtime_r(&now, &(struct tm){}));
	capture = json_pack("{sssissss}", "format", CQS_CAPTURE_FORMAT, "version",
			    CQS_CAPTURE_VERSION, "written_by", CQS_VERSION, "time", when);
	json_object_set_new(capture, "kernel", describe_kernel());
	json_object_set_new(capture, "devices", json_deep_copy(json_object_get(stat, "devices")));
	json_object_set_new(capture, "build_ids", cqs_build_ids());
	json_object_set_new(capture, "stat", stat);
	json_object_set_new(capture, "chains", cqs_live_chains());
	json_object_set_new(capture, "incidents", cqs_live_incidents());
	/* Last, as it can wait a moment. */
	json_object_set_new(capture, "pending", cqs_live_pending(0));
	return capture;
}
