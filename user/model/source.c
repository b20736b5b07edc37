// SPDX-License-Identifier: GPL-2.0
#include "model/live.h"
#include "model/source.h"

const struct argp cqs_source_argp;

bool cqs_source_is_live(void)
{
	return true;
}

json_t *cqs_source_stat(void)
{
	return cqs_live_stat();
}

json_t *cqs_source_chains(void)
{
	return cqs_live_chains();
}

json_t *cqs_source_incidents(void)
{
	return cqs_live_incidents();
}

json_t *cqs_source_pending(u64 min_age_ns)
{
	return cqs_live_pending(min_age_ns);
}

void cqs_source_name_frames(json_t *model)
{
}
