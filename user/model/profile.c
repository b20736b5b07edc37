// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "kernel/family.h"
#include "model/profile.h"

/* Comes between a tracepoint and its probe, on some kernels and if there are several probes. */
#define ITERATOR "__traceiter_"

static void complete_frames(json_t *holder)
{
	json_t *frames = json_object_get(holder, "frames"), *frame;

	if (!strncmp(cqs_string(json_array_get(frames, 0), "function"), ITERATOR, strlen(ITERATOR)))
		json_array_remove(frames, 0);
	cqs_for_each(frame, frames)
		json_object_set_new(frame, "inlined", json_false());
}

/* Where nobody woke the task, the outcome takes the waker's place, so that every format shows it. */
static void complete_waker(json_t *chain)
{
	json_t *waker = json_object_get(chain, "waker");

	if (!waker) {
		json_object_set_new(chain, "waker",
				    json_pack("{ss++sbs[]}", "comm", "[",
					      cqs_string(chain, "outcome"), "]", "truncated", false,
					      "frames"));
		return;
	}
	json_object_del(waker, "id");
	json_object_del(waker, "source");
	json_object_del(waker, "count");
	complete_frames(waker);
}

static int heaviest_first(const json_t *a, const json_t *b)
{
	const char *weight = json_object_get(a, "time_ns") ? "time_ns" : "count";
	u64 left = cqs_number(a, weight), right = cqs_number(b, weight);

	return (left < right) - (left > right);
}

json_t *cqs_profile_finish(void)
{
	json_t *model, *chains, *chain;

	cqs_kernel_call(CQS_CMD_PROFILE_STOP, NULL);
	model = cqs_kernel_call(CQS_CMD_PROFILE_STATUS, NULL);
	chains = cqs_kernel_dump(CQS_CMD_PROFILE_CHAINS, NULL);
	cqs_for_each(chain, chains) {
		complete_frames(chain);
		if (json_object_get(chain, "outcome"))
			complete_waker(chain);
	}
	cqs_json_sort(chains, heaviest_first);
	json_object_set_new(model, "chains", chains);
	return model;
}
