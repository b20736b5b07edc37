// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "output/load.h"
#include "util/units.h"

const char *cqs_load_shape(struct cqs_pool *pool, const struct cqs_job_settings *settings)
{
	u64 connections = settings->connections.value;

	return cqs_pool_format(pool, "%s, depth %llu, %llu connection%s",
			       cqs_size_text(settings->block_size.value), settings->depth.value,
			       connections, connections == 1 ? "" : "s");
}

const char *cqs_load_title(struct cqs_pool *pool, const struct cqs_load_result *result,
			   const char *shape)
{
	const struct cqs_job_settings *settings = &result->settings;

	return cqs_pool_format(pool, "%s %s%s%s%s%s, seed %llu",
			       settings->sequential.value ? "sequential" : "random",
			       settings->rw ?: "I/O", shape ? ", " : "", shape ?: "",
			       *result->device ? " on " : "", result->device, settings->seed.value);
}

const char *cqs_load_depth_reason(const char *limit)
{
	static const struct {
		const char *limit, *reason;
	} reasons[] = {
		{ "window", "the target's command window allows no more" },
		{ "device", "the device's queues hold no more" },
		{ "rate", "the rate needed no more" },
		{ "ios", "there were too few I/Os" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		if (!strcmp(limit, reasons[i].limit))
			return reasons[i].reason;
	}
	return limit;
}

static void print_quantiles(const struct cqs_latency *latency)
{
	if (latency->count)
		printf("p50 %s, p99 %s, p99.9 %s, max %s", cqs_time_text(latency->p50),
		       cqs_time_text(latency->p99), cqs_time_text(latency->p999),
		       cqs_time_text(latency->max));
	else
		printf("no I/O ended");
}

void cqs_load_print_line(const char *label, const struct cqs_load_figures *figures)
{
	printf("%8s %9.0f IOPS  ", label, figures->all.iops);
	print_quantiles(&figures->all.latency.quantiles);
	if (cqs_load_is_behind(figures))
		printf(", %s behind", cqs_time_text(figures->behind_ns.value));
	putchar('\n');
	cqs_flush();
}

static void print_latency(const char *label, const struct cqs_io_latency *latency)
{
	printf("%-8s ", label);
	print_quantiles(&latency->quantiles);
	if (latency->min.is_known)
		printf("; min %s, mean %s", cqs_time_text(latency->min.value),
		       cqs_time_text(latency->mean.value));
	putchar('\n');
}

static void print_direction(const char *label, const struct cqs_io_figures *figures)
{
	printf("%-8s %llu, %.0f IOPS\n", label, figures->ios, figures->iops);
	print_latency("", &figures->latency);
}

/* Even a few I/Os that were never sent are told, since they have no latency. */
static void print_lag(const struct cqs_load_figures *figures, u64 rate)
{
	if (!cqs_load_is_behind(figures) && !figures->unissued)
		return;
	printf("Behind   by %s at the end, with %.0f of %llu IOPS reached",
	       cqs_time_text(figures->behind_ns.value), figures->all.iops, rate);
	if (figures->unissued)
		printf("; %llu I/O%s due and never sent", figures->unissued,
		       figures->unissued == 1 ? " was" : "s were");
	putchar('\n');
}

void cqs_load_print(const struct cqs_load_result *result)
{
	const struct cqs_job_settings *settings = &result->settings;
	const struct cqs_load_figures *figures = &result->figures;
	struct cqs_pool *pool = cqs_pool_new();

	printf("Load     %s\n", cqs_load_title(pool, result, cqs_load_shape(pool, settings)));
	printf("I/Os     %llu in %.2f s: %.0f IOPS, %s/s\n", figures->all.ios, figures->seconds,
	       figures->all.iops, cqs_size_text(cqs_load_bytes_per_second(figures)));
	print_latency("Latency", &figures->all.latency);
	if (figures->read && figures->write) {
		print_direction("Reads", figures->read);
		print_direction("Writes", figures->write);
	}
	if (figures->depth_limit)
		printf("Depth    %llu of %llu was reached: %s\n", figures->depth_reached.value,
		       settings->depth.value, cqs_load_depth_reason(figures->depth_limit));
	if (figures->cpu_ns_per_io.is_known)
		printf("CPU      %s for each I/O, counting all work on this machine\n",
		       cqs_time_text(figures->cpu_ns_per_io.value));
	printf("Errors   %llu", figures->errors);
	if (settings->verify.value)
		printf(", and %llu miscompares", figures->miscompares);
	putchar('\n');
	print_lag(figures, settings->rate.value);
	cqs_pool_free(pool);
}
