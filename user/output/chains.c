// SPDX-License-Identifier: GPL-2.0
#include "output/chains.h"
#include "output/frames.h"

void cqs_chains_print(const json_t *model)
{
	const json_t *chain;

	cqs_for_each(chain, json_object_get(model, "chains")) {
		printf("%llu %s %s%s\n", cqs_number(chain, "count"), cqs_string(chain, "source"),
		       cqs_string(chain, "owner"), cqs_string(chain, "branch"));
		cqs_frames_print(4, chain);
	}
	if (cqs_number(model, "dropped"))
		printf("%llu dropped: the store is full (module parameter chain_capacity)\n",
		       cqs_number(model, "dropped"));
}
