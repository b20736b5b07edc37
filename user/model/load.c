// SPDX-License-Identifier: GPL-2.0
#include "model/counters.h"
#include "model/load.h"

static const char *const counts[] = { "ios",	"bytes",       "duration_ns",
				      "errors", "miscompares", "unissued" };

void cqs_load_add(json_t *sum, const json_t *status)
{
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		cqs_set_number(sum, counts[i],
			       cqs_number(sum, counts[i]) + cqs_number(status, counts[i]));
	json_object_set_new(sum, "histogram",
			    cqs_histogram_sum(json_object_get(sum, "histogram"),
					      json_object_get(status, "histogram")));
	json_object_set(sum, "device", json_object_get(status, "device"));
	json_object_set(sum, "failure", json_object_get(status, "failure"));
}

static u64 growth(const json_t *status, const json_t *before, const char *key)
{
	return cqs_number(status, key) - MIN(cqs_number(status, key), cqs_number(before, key));
}

json_t *cqs_load_figures(const json_t *status, const json_t *before)
{
	double seconds = (double)growth(status, before, "duration_ns") / NSEC_PER_SEC;
	u64 ios = growth(status, before, "ios"), errors = growth(status, before, "errors");
	u64 miscompares = growth(status, before, "miscompares");
	json_t *failure = json_object_get(status, "failure"), *figures;

	/* A script that looks only at the counts must not miss a failure between I/Os. */
	if (failure && !before && !errors && !miscompares)
		errors = 1;
	figures = json_pack("{sIsIsfsfsIsIsIsO*}", "ios", ios, "bytes",
			    growth(status, before, "bytes"), "seconds", seconds, "iops",
			    seconds ? (double)ios / seconds : 0, "errors", errors, "miscompares",
			    miscompares, "unissued", growth(status, before, "unissued"), "failure",
			    failure);
	json_object_set_new(figures, "histogram",
			    cqs_histogram_since(json_object_get(status, "histogram"),
						json_object_get(before, "histogram")));
	cqs_counters_summarize(figures);
	json_object_del(figures, "histogram");
	return figures;
}

bool cqs_load_failed(const json_t *status)
{
	return json_object_get(status, "failure") || cqs_number(status, "errors") ||
	       cqs_number(status, "miscompares");
}
