// SPDX-License-Identifier: GPL-2.0
#include "model/load.h"

/* Of its time. An open loop that keeps up still ends a little late, by the jitter of a timer. */
#define TOLERATED_LAG 0.01

static const struct cqs_type cqs_miscompare_type =
	CQS_TYPE(cqs_miscompare, CQS_VALUE(cqs_miscompare, kind, "kind", CQS_A_KIND),
		 CQS_VALUE(cqs_miscompare, block, "block", CQS_A_BLOCK),
		 CQS_VALUE(cqs_miscompare, offset, "offset", CQS_A_OFFSET),
		 CQS_VALUE(cqs_miscompare, bytes, "bytes", CQS_A_BYTES),
		 CQS_VALUE(cqs_miscompare, expected, "expected", CQS_A_EXPECTED_DATA),
		 CQS_VALUE(cqs_miscompare, found, "found", CQS_A_FOUND_DATA),
		 CQS_VALUE(cqs_miscompare, other_block, "other_block", CQS_A_OTHER_BLOCK));

static const struct cqs_type cqs_io_samples_type =
	CQS_TYPE(cqs_io_samples, CQS_VALUE(cqs_io_samples, min, NULL, CQS_A_MIN),
		 CQS_OBJECT(cqs_io_samples, histogram, NULL, CQS_A_LATENCY, cqs_histogram));

#define STATUS(member, ...) CQS_VALUE(cqs_load_status, member, NULL, __VA_ARGS__)
const struct cqs_type cqs_load_status_type =
	CQS_TYPE(cqs_load_status, STATUS(done, CQS_A_DONE), STATUS(device, CQS_A_DEVICE),
		 STATUS(ios, CQS_A_IOS), STATUS(bytes, CQS_A_BYTES),
		 STATUS(duration_ns, CQS_A_DURATION), STATUS(errors, CQS_A_FAILURES),
		 STATUS(miscompares, CQS_A_MISCOMPARES), STATUS(unissued, CQS_A_UNISSUED),
		 STATUS(behind_ns, CQS_A_BEHIND), STATUS(cpu_ns, CQS_A_CPU_TIME),
		 STATUS(reserved_bytes, CQS_A_RESERVED), STATUS(depth_reached, CQS_A_DEPTH_REACHED),
		 STATUS(depth_limit, CQS_A_DEPTH_LIMIT, CQS_OPTIONAL),
		 CQS_OBJECT(cqs_load_status, histogram, NULL, CQS_A_LATENCY, cqs_histogram),
		 CQS_OBJECT(cqs_load_status, read, NULL, CQS_A_READS, cqs_io_samples),
		 CQS_OBJECT(cqs_load_status, write, NULL, CQS_A_WRITES, cqs_io_samples),
		 CQS_OBJECT(cqs_load_status, miscompare, NULL, CQS_A_MISCOMPARE, cqs_miscompare),
		 STATUS(failure, CQS_A_MESSAGE, CQS_OPTIONAL));

static const struct cqs_type cqs_io_latency_type = CQS_TYPE(
	cqs_io_latency, CQS_INLINE(cqs_io_latency, quantiles, 0, cqs_latency),
	CQS_VALUE(cqs_io_latency, min, "min", 0), CQS_VALUE(cqs_io_latency, mean, "mean", 0));

static const struct cqs_type cqs_io_figures_type =
	CQS_TYPE(cqs_io_figures, CQS_VALUE(cqs_io_figures, ios, "ios", 0),
		 CQS_VALUE(cqs_io_figures, iops, "iops", 0),
		 CQS_OBJECT(cqs_io_figures, latency, "latency_ns", 0, cqs_io_latency));

#define FIGURE(member, ...) CQS_VALUE(cqs_load_figures, member, #member, 0, __VA_ARGS__)
static const struct cqs_type cqs_load_figures_type = CQS_TYPE(
	cqs_load_figures, CQS_INLINE(cqs_load_figures, all, 0, cqs_io_figures), FIGURE(bytes),
	FIGURE(seconds), FIGURE(errors), FIGURE(miscompares), FIGURE(unissued), FIGURE(behind_ns),
	CQS_OBJECT(cqs_load_figures, read, "read", 0, cqs_io_figures, CQS_OPTIONAL),
	CQS_OBJECT(cqs_load_figures, write, "write", 0, cqs_io_figures, CQS_OPTIONAL),
	FIGURE(depth_reached), FIGURE(depth_limit, CQS_OPTIONAL), FIGURE(cpu_ns_per_io),
	CQS_OBJECT(cqs_load_figures, miscompare, "miscompare", 0, cqs_miscompare, CQS_OPTIONAL),
	FIGURE(failure, CQS_OPTIONAL));

const struct cqs_type cqs_load_interval_type =
	CQS_TYPE(cqs_load_interval, CQS_INLINE(cqs_load_interval, figures, 0, cqs_load_figures),
		 CQS_VALUE(cqs_load_interval, elapsed, "elapsed", 0));

const struct cqs_type cqs_load_result_type =
	CQS_TYPE(cqs_load_result, CQS_INLINE(cqs_load_result, figures, 0, cqs_load_figures),
		 CQS_VALUE(cqs_load_result, device, "device", 0),
		 CQS_VALUE(cqs_load_result, interrupted, "interrupted", 0),
		 CQS_VALUE(cqs_load_result, reserved_bytes, "reserved_bytes", 0),
		 CQS_VALUE(cqs_load_result, knee, "knee", 0, CQS_IF_TRUE),
		 CQS_VALUE(cqs_load_result, saturated, "saturated", 0, CQS_IF_TRUE),
		 CQS_OBJECT(cqs_load_result, settings, "settings", 0, cqs_job_settings),
		 CQS_LIST(cqs_load_result, runs, "runs", 0, cqs_load_figures, CQS_OPTIONAL));

static struct cqs_optional_number least(struct cqs_optional_number a, struct cqs_optional_number b)
{
	return !a.is_known || (b.is_known && b.value < a.value) ? b : a;
}

static struct cqs_optional_number unless_zero(u64 value)
{
	return (struct cqs_optional_number){ value, value };
}

static void add_samples(struct cqs_pool *pool, struct cqs_io_samples *sum,
			const struct cqs_io_samples *more)
{
	sum->min = least(sum->min, more->min);
	sum->histogram = cqs_histogram_sum(pool, &sum->histogram, &more->histogram);
}

void cqs_load_add(struct cqs_pool *pool, struct cqs_load_status *sum,
		  const struct cqs_load_status *more)
{
	bool lacks_cpu_time = (sum->ios && !sum->cpu_ns) || (more->ios && !more->cpu_ns);

	sum->cpu_ns = lacks_cpu_time ? 0 : sum->cpu_ns + more->cpu_ns;
	sum->ios += more->ios;
	sum->bytes += more->bytes;
	sum->duration_ns += more->duration_ns;
	sum->errors += more->errors;
	sum->miscompares += more->miscompares;
	sum->unissued += more->unissued;
	sum->behind_ns = MAX(sum->behind_ns, more->behind_ns);
	sum->reserved_bytes = MAX(sum->reserved_bytes, more->reserved_bytes);
	if (more->depth_reached &&
	    (!sum->depth_reached || more->depth_reached < sum->depth_reached)) {
		sum->depth_reached = more->depth_reached;
		sum->depth_limit = more->depth_limit;
	}
	sum->histogram = cqs_histogram_sum(pool, &sum->histogram, &more->histogram);
	add_samples(pool, &sum->read, &more->read);
	add_samples(pool, &sum->write, &more->write);
	sum->device = more->device;
	sum->miscompare = sum->miscompare ?: more->miscompare;
	sum->failure = sum->failure ?: more->failure;
}

static u64 growth(u64 now, u64 before)
{
	return now - MIN(now, before);
}

static struct cqs_io_figures figures_since(struct cqs_pool *pool, const struct cqs_io_samples *now,
					   const struct cqs_histogram *before, double seconds)
{
	struct cqs_histogram since = cqs_histogram_since(pool, &now->histogram, before);
	struct cqs_io_figures figures = { .latency.quantiles = cqs_histogram_latency(&since) };

	figures.ios = figures.latency.quantiles.count;
	figures.iops = seconds ? (double)figures.ios / seconds : 0;
	if (figures.ios)
		figures.latency.mean = cqs_known(since.sum / figures.ios);
	/* The least of a whole load says nothing of a later interval. */
	if (figures.ios && !before->buckets.nr)
		figures.latency.min = now->min;
	return figures;
}

static struct cqs_io_figures *unless_empty(struct cqs_pool *pool, struct cqs_io_figures figures)
{
	return figures.ios ? cqs_pool_copy(pool, &figures, sizeof(figures)) : NULL;
}

struct cqs_load_figures cqs_load_figures(struct cqs_pool *pool,
					 const struct cqs_load_status *status,
					 const struct cqs_load_status *before)
{
	const struct cqs_load_status *from = before ?: &(struct cqs_load_status){};
	struct cqs_io_samples both = { least(status->read.min, status->write.min),
				       status->histogram };
	double seconds = (double)growth(status->duration_ns, from->duration_ns) / NSEC_PER_SEC;
	u64 cpu_ns = growth(status->cpu_ns, from->cpu_ns);
	struct cqs_load_figures figures = {
		.all = figures_since(pool, &both, &from->histogram, seconds),
		.read = unless_empty(pool, figures_since(pool, &status->read, &from->read.histogram,
							 seconds)),
		.write = unless_empty(pool, figures_since(pool, &status->write,
							  &from->write.histogram, seconds)),
		.bytes = growth(status->bytes, from->bytes),
		.seconds = seconds,
		.errors = growth(status->errors, from->errors),
		.miscompares = growth(status->miscompares, from->miscompares),
		.unissued = growth(status->unissued, from->unissued),
		.behind_ns = unless_zero(status->behind_ns),
		.depth_reached = unless_zero(status->depth_reached),
		.depth_limit = status->depth_limit,
		.miscompare = status->miscompare,
		.failure = status->failure,
	};

	if (figures.all.ios)
		figures.cpu_ns_per_io = unless_zero(cpu_ns / figures.all.ios);
	/* A script that looks only at the counts must not miss a failure between I/Os. */
	if (figures.failure && !before && !figures.errors && !figures.miscompares)
		figures.errors = 1;
	return figures;
}

bool cqs_load_failed(const struct cqs_load_figures *figures)
{
	return figures->failure || figures->errors || figures->miscompares;
}

bool cqs_load_is_behind(const struct cqs_load_figures *figures)
{
	return (double)figures->behind_ns.value > TOLERATED_LAG * figures->seconds * NSEC_PER_SEC ||
	       (double)figures->unissued > TOLERATED_LAG * (double)figures->all.ios;
}

u64 cqs_load_bytes_per_second(const struct cqs_load_figures *figures)
{
	/* A file may hold any figures, and the conversion of one that does not fit is undefined. */
	return figures->seconds ? (u64)MIN((double)figures->bytes / figures->seconds, 0x1p63) : 0;
}
