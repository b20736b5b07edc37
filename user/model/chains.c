// SPDX-License-Identifier: GPL-2.0
#include "kernel/family.h"
#include "model/live.h"
#include "util/units.h"

static void complete_frames(json_t *chain)
{
	json_t *frame;

	cqs_for_each(frame, json_object_get(chain, "frames"))
		json_object_set_new(frame, "inlined", json_false());
}

static int most_first(const json_t *a, const json_t *b)
{
	u64 left = cqs_number(a, "count"), right = cqs_number(b, "count");

	return (left < right) - (left > right);
}

json_t *cqs_live_chains(void)
{
	json_t *chains = cqs_kernel_dump(CQS_CMD_CHAINS, NULL), *chain, *model;
	json_t *status = cqs_kernel_call(CQS_CMD_STATUS, NULL);

	cqs_for_each(chain, chains)
		complete_frames(chain);
	cqs_json_sort(chains, most_first);
	model = json_pack("{sosI}", "chains", chains, "dropped",
			  cqs_number(json_object_get(status, "store"), "dropped"));
	json_decref(status);
	return model;
}

void cqs_live_add_frames(json_t *holder, json_t *known)
{
	u64 id = cqs_number(holder, "chain");
	json_t *chain = json_object_get(known, cqs_count_text(id));

	if (id && !chain) {
		struct cqs_request request = {};

		cqs_request_set(&request, CQS_A_ID, id);
		chain = cqs_kernel_call(CQS_CMD_CHAINS, &request);
		complete_frames(chain);
		json_object_set_new(known, cqs_count_text(id), chain);
	}
	json_object_set_new(holder, "truncated", json_boolean(cqs_flag(chain, "truncated")));
	json_object_set_new(holder, "frames",
			    json_deep_copy(json_object_get(chain, "frames")) ?: json_array());
}
