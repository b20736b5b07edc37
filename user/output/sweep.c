// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "output/load.h"
#include "output/sweep.h"
#include "output/table.h"
#include "util/units.h"

const char *const cqs_sweep_headings[CQS_SWEEP_COLUMNS + 1] = {
	">BS",	">CONN", ">DEPTH", ">IOPS",   ">BYTES/S", ">MEAN",
	">P50", ">P99",	 ">P99.9", ">CPU/IO", "NOTE",
};

static const char *time_cell(struct cqs_pool *pool, u64 ns)
{
	return ns ? cqs_pool_text(pool, cqs_time_text(ns)) : "-";
}

static const char *note(struct cqs_pool *pool, const struct cqs_load_result *point)
{
	if (cqs_load_failed(&point->figures))
		return "failed";
	if (point->interrupted)
		return "interrupted";
	if (cqs_load_is_behind(&point->figures))
		return cqs_pool_format(pool, "%s behind",
				       cqs_time_text(point->figures.behind_ns.value));
	return point->knee ? "knee" : "";
}

struct cqs_sweep_row cqs_sweep_row(struct cqs_pool *pool, const struct cqs_load_result *point)
{
	const struct cqs_job_settings *settings = &point->settings;
	const struct cqs_load_figures *figures = &point->figures;
	const struct cqs_io_latency *latency = &figures->all.latency;
	const char *reached = figures->depth_limit ? cqs_pool_format(pool, "(%llu) ",
								     figures->depth_reached.value) :
						     "";

	return (struct cqs_sweep_row){ {
		cqs_pool_text(pool, cqs_size_text(settings->block_size.value)),
		cqs_pool_format(pool, "%llu", settings->connections.value),
		cqs_pool_format(pool, "%s%llu", reached, settings->depth.value),
		cqs_pool_format(pool, "%.0f", figures->all.iops),
		cqs_pool_text(pool, cqs_size_text(cqs_load_bytes_per_second(figures))),
		time_cell(pool, latency->mean.value),
		time_cell(pool, latency->quantiles.p50),
		time_cell(pool, latency->quantiles.p99),
		time_cell(pool, latency->quantiles.p999),
		time_cell(pool, figures->cpu_ns_per_io.value),
		note(pool, point),
	} };
}

const char *cqs_sweep_footnote(struct cqs_pool *pool, const struct cqs_sweep *sweep)
{
	const char *text = "", *reasons = "";

	cqs_list_for_each(point, &sweep->points) {
		const char *reason = cqs_load_depth_reason(point->figures.depth_limit ?: "");

		if (point->knee)
			text = cqs_pool_format(
				pool,
				" At a knee, no greater depth added more than %d%% of throughput.",
				CQS_KNEE_GAIN_PERCENT);
		/* A reason that this version does not know is not repeated: a file may have many. */
		if (reason != point->figures.depth_limit && !strstr(reasons, reason))
			reasons = cqs_pool_format(pool, "%s%s%s", reasons, *reasons ? ", or " : "",
						  reason);
	}
	if (*reasons)
		text = cqs_pool_format(pool, "%s In brackets is the depth that was reached: %s.",
				       text, reasons);
	return text + !!*text;
}

void cqs_sweep_print(const struct cqs_sweep *sweep)
{
	struct cqs_table table;
	struct cqs_pool *pool;
	const char *footnote;

	if (!sweep->points.nr)
		return;
	pool = cqs_pool_new();
	printf("Sweep of %s\n\n", cqs_load_title(pool, sweep->points.at, NULL));
	cqs_table_begin(&table, cqs_sweep_headings);
	cqs_list_for_each(point, &sweep->points) {
		struct cqs_sweep_row row = cqs_sweep_row(pool, point);

		for (size_t i = 0; i < ARRAY_SIZE(row.cells); i++)
			cqs_table_cell(&table, "%s", row.cells[i]);
	}
	cqs_table_end(&table);
	footnote = cqs_sweep_footnote(pool, sweep);
	if (*footnote)
		putchar('\n');
	cqs_paragraph(0, footnote);
	cqs_pool_free(pool);
}

static void put_optional(struct cqs_optional_number number)
{
	printf(",%s", number.is_known ? cqs_count_text(number.value) : "");
}

static void put_io_figures(const struct cqs_io_figures *figures)
{
	const struct cqs_io_latency *latency;

	if (!figures || !figures->ios) {
		printf(",0,,,,,,");
		return;
	}
	latency = &figures->latency;
	printf(",%.3f", figures->iops);
	put_optional(latency->min);
	put_optional(latency->mean);
	printf(",%llu,%llu,%llu,%llu", latency->quantiles.p50, latency->quantiles.p99,
	       latency->quantiles.p999, latency->quantiles.max);
}

#define IO_COLUMNS(prefix)                                                            \
	"," prefix "iops," prefix "min_ns," prefix "mean_ns," prefix "p50_ns," prefix \
	"p99_ns," prefix "p999_ns," prefix "max_ns"

/* No cell can hold a comma or a quote, so none is quoted. */
void cqs_sweep_print_csv(const struct cqs_sweep *sweep)
{
	printf("bs,connections,depth,depth_reached,rw,ios,seconds,bytes_per_second");
	printf(IO_COLUMNS("") IO_COLUMNS("read_") IO_COLUMNS("write_"));
	puts(",cpu_ns_per_io,behind_ns,unissued,errors,miscompares,knee,saturated,interrupted");
	cqs_list_for_each(point, &sweep->points) {
		const struct cqs_job_settings *settings = &point->settings;
		const struct cqs_load_figures *figures = &point->figures;

		printf("%llu,%llu,%llu", settings->block_size.value, settings->connections.value,
		       settings->depth.value);
		put_optional(figures->depth_reached);
		printf(",%s,%llu,%.6f,%llu", settings->rw, figures->all.ios, figures->seconds,
		       cqs_load_bytes_per_second(figures));
		put_io_figures(&figures->all);
		put_io_figures(figures->read);
		put_io_figures(figures->write);
		put_optional(figures->cpu_ns_per_io);
		put_optional(figures->behind_ns);
		printf(",%llu,%llu,%llu,%d,%d,%d\n", figures->unissued, figures->errors,
		       figures->miscompares, point->knee, point->saturated, point->interrupted);
	}
}
