// SPDX-License-Identifier: GPL-2.0
#include "model/counters.h"
#include "model/load.h"

static const char *const counts[] = { "ios",	"bytes",       "duration_ns",
				      "errors", "miscompares", "unissued" };

static struct cqs_histogram histogram_of(struct cqs_pool *pool, const json_t *status)
{
	const json_t *json = json_object_get(status, "histogram"), *pair;
	struct cqs_histogram histogram = { cqs_number(json, "sum"), cqs_number(json, "max") };

	cqs_for_each(pair, json_object_get(json, "buckets"))
		*cqs_list_add(pool, &histogram.buckets) =
			(struct cqs_bucket){ json_integer_value(json_array_get(pair, 0)),
					     json_integer_value(json_array_get(pair, 1)) };
	return histogram;
}

static json_t *sum_of_histograms(const json_t *left, const json_t *right)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_histogram a = histogram_of(pool, left), b = histogram_of(pool, right);
	struct cqs_histogram sum = cqs_histogram_sum(pool, &a, &b);
	json_t *buckets = json_array();

	cqs_list_for_each(bucket, &sum.buckets)
		json_array_append_new(buckets, json_pack("[II]", bucket->ns, bucket->count));
	cqs_pool_free(pool);
	return json_pack("{sIsIso}", "sum", sum.sum, "max", sum.max, "buckets", buckets);
}

static json_t *latency_since(const json_t *status, const json_t *before)
{
	struct cqs_pool *pool = cqs_pool_new();
	struct cqs_histogram a = histogram_of(pool, status), b = histogram_of(pool, before);
	struct cqs_histogram since = cqs_histogram_since(pool, &a, &b);
	struct cqs_latency latency = cqs_histogram_latency(&since);

	cqs_pool_free(pool);
	return json_pack("{sIsIsIsIsI}", "count", latency.count, "p50", latency.p50, "p99",
			 latency.p99, "p999", latency.p999, "max", latency.max);
}

void cqs_load_add(json_t *sum, const json_t *status)
{
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		cqs_set_number(sum, counts[i],
			       cqs_number(sum, counts[i]) + cqs_number(status, counts[i]));
	json_object_set_new(sum, "histogram", sum_of_histograms(sum, status));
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
	json_object_set_new(figures, "latency_ns", latency_since(status, before));
	return figures;
}

bool cqs_load_failed(const json_t *status)
{
	return json_object_get(status, "failure") || cqs_number(status, "errors") ||
	       cqs_number(status, "miscompares");
}
