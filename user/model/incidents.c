// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <time.h>

#include "kernel/family.h"
#include "model/explain.h"
#include "model/live.h"

static json_t *rfc3339(u64 ns)
{
	time_t seconds = (time_t)(ns / NSEC_PER_SEC);
	char text[32];

	strftime(text, sizeof(text), "%FT%T", gmtime_r(&seconds, &(struct tm){}));
	return json_sprintf("%s.%06lluZ", text, ns % NSEC_PER_SEC / 1000);
}

static void null_if_missing(json_t *object, const char *key)
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, json_null());
}

static void complete(json_t *incident, json_t *known)
{
	json_t *cause = json_object_get(incident, "cause"), *request;
	char *explanation = cqs_explain(incident);

	json_object_set_new(incident, "time", rfc3339(cqs_number(incident, "time_ns")));
	json_object_del(incident, "time_ns");
	json_object_del(incident, "sequence");
	json_object_set_new(incident, "explanation", json_string(explanation));
	free(explanation);
	if (cause) {
		null_if_missing(cause, "opcode");
		cqs_live_add_frames(cause, known);
	}
	if (json_object_get(incident, "closed_by"))
		cqs_live_add_frames(json_object_get(incident, "closed_by"), known);
	cqs_for_each(request, json_object_get(incident, "last_requests"))
		cqs_live_add_frames(request, known);
	null_if_missing(incident, "cause");
	null_if_missing(incident, "closed_by");
	null_if_missing(incident, "peer_incident");
}

void cqs_live_complete_incident(json_t *incident)
{
	json_t *known = json_object();

	complete(incident, known);
	json_decref(known);
}

json_t *cqs_live_incidents(void)
{
	json_t *incidents = cqs_kernel_dump(CQS_CMD_INCIDENTS, NULL), *incident, *model;
	json_t *status = cqs_kernel_call(CQS_CMD_STATUS, NULL), *known = json_object();

	cqs_for_each(incident, incidents)
		complete(incident, known);
	model = json_pack("{sosI}", "incidents", incidents, "lost", cqs_number(status, "lost"));
	json_decref(known);
	json_decref(status);
	return model;
}
