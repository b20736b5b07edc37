// SPDX-License-Identifier: GPL-2.0
/* Histograms, logarithmic both ways so that the tail shows, all on one axis of time. */
#include <math.h>

#include "report/html.h"
#include "util/units.h"

#define WIDTH 380.0
#define LEFT 36.0
#define RIGHT (WIDTH - 24)
#define TOP 22.0
#define BOTTOM 130.0
#define HEIGHT (BOTTOM + 22)
#define NR_BARS 60
#define MAX_TICKS 7
#define LABEL_WIDTH 36

/* Powers of ten, of nanoseconds. */
struct axis {
	double low, high;
};

struct plot {
	const char *owner;
	const char *of; /* "requests" or "commands" */
	const struct cqs_buckets *buckets;
	const struct cqs_latency *latency;
};

struct plots {
	struct plot *at;
	size_t nr;
};

static struct plots plots_of(struct cqs_pool *pool, const struct cqs_queues *owners)
{
	struct plots plots = {};

	cqs_list_for_each(owner, owners) {
		const struct cqs_counters *counters = &owner->counters;
		const struct cqs_command_counters *commands = counters->commands;

		*cqs_list_add(pool, &plots) = (struct plot){ owner->id.owner, "requests",
							     &counters->histogram.buckets,
							     &counters->latency };
		if (commands)
			*cqs_list_add(pool, &plots) = (struct plot){ owner->id.owner, "commands",
								     &commands->histogram.buckets,
								     &commands->latency };
	}
	cqs_list_keep(plot, &plots, plot->buckets->nr);
	return plots;
}

static double magnitude(u64 value)
{
	return log10((double)MAX(value, 1));
}

static struct axis common_axis(const struct plots *plots)
{
	struct axis axis = { INFINITY, 0 };

	cqs_list_for_each(plot, plots) {
		cqs_list_for_each(bucket, plot->buckets) {
			axis.low = fmin(axis.low, floor(magnitude(bucket->ns)));
			axis.high = fmax(axis.high, floor(magnitude(bucket->ns)) + 1);
		}
	}
	return axis;
}

/* From 0 to 1. */
static double along(const struct axis *axis, u64 ns)
{
	return fmin(fmax((magnitude(ns) - axis->low) / (axis->high - axis->low), 0), 1);
}

static double x_of(double fraction)
{
	return LEFT + fraction * (RIGHT - LEFT);
}

static u64 ns_at(const struct axis *axis, double fraction)
{
	return (u64)round(pow(10, axis->low + fraction * (axis->high - axis->low)));
}

/* A count of 1 gets a bar that can be seen. */
static double y_of(u64 count, u64 most)
{
	return BOTTOM - (BOTTOM - TOP) * (magnitude(count) + 0.3) / (magnitude(most) + 0.3);
}

static void write_grid(FILE *page, const struct axis *axis, u64 most)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	int decades = (int)(axis->high - axis->low), step = (int)magnitude(most) / 4 + 1;

	for (int i = 0; i <= decades; i += decades / MAX_TICKS + 1) {
		double fraction = (double)i / decades;

		cqs_html(page,
			 "<path class=grid d=\"M%.1f %.0fV%.0f\"/><text x=%.1f y=%.0f>%s</text>",
			 x_of(fraction), TOP, BOTTOM + 4, x_of(fraction), BOTTOM + 17,
			 cqs_time_text(ns_at(axis, fraction)));
	}
	for (int i = 0; i <= (int)magnitude(most); i += step) {
		u64 count = (u64)round(pow(10, i));

		cqs_html(page, "<path class=grid d=\"M%.0f %.1fH%.0f\"/>", LEFT, y_of(count, most),
			 RIGHT);
		cqs_html(page, "<text class=count x=%.0f y=%.1f>%.0f%s</text>", LEFT - 5,
			 y_of(count, most) + 4, pow(10, i % 3), prefixes[i / 3]);
	}
}

static void write_bars(FILE *page, const struct axis *axis, const struct cqs_buckets *buckets)
{
	u64 bars[NR_BARS] = {}, most = 0;

	cqs_list_for_each(bucket, buckets) {
		int at = MIN((int)(along(axis, bucket->ns) * NR_BARS), NR_BARS - 1);

		bars[at] += bucket->count;
		most = MAX(most, bars[at]);
	}
	write_grid(page, axis, most);
	for (int i = 0; i < NR_BARS; i++) {
		double from = (double)i / NR_BARS, to = (i + 1.0) / NR_BARS;

		if (!bars[i])
			continue;
		cqs_html(page, "<rect x=%.1f y=%.1f width=%.1f height=%.1f>", x_of(from),
			 y_of(bars[i], most), x_of(to) - x_of(from) - 1,
			 BOTTOM - y_of(bars[i], most));
		cqs_html(page, "<title>%s to %s: %llu</title></rect>",
			 cqs_time_text(ns_at(axis, from)), cqs_time_text(ns_at(axis, to)), bars[i]);
	}
}

static const char *const marks[] = { "p50", "p99", "p99.9", "max" };

static u64 mark_ns(const struct cqs_latency *latency, size_t mark)
{
	const u64 values[ARRAY_SIZE(marks)] = { latency->p50, latency->p99, latency->p999,
						latency->max };

	return values[mark];
}

static void write_marks(FILE *page, const struct axis *axis, const struct cqs_latency *latency)
{
	double last = -INFINITY;

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		double x = x_of(along(axis, mark_ns(latency, i)));

		if (x - last < LABEL_WIDTH)
			continue;
		cqs_html(page,
			 "<path class=mark d=\"M%.1f %.0fV%.0f\"/><text x=%.1f y=%.0f>%s</text>", x,
			 TOP - 6, BOTTOM, x, TOP - 10, marks[i]);
		last = x;
	}
}

static void write_plot(FILE *page, const struct axis *axis, const struct plot *plot)
{
	const struct cqs_latency *latency = plot->latency;

	cqs_html(page, "<figure><figcaption><b>%s</b> %llu %s", plot->owner, latency->count,
		 plot->of);
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		cqs_html(page, i ? " &middot; %s %s" : "<br>%s %s", marks[i],
			 cqs_time_text(mark_ns(latency, i)));
	cqs_html(page,
		 "</figcaption>\n<svg viewBox=\"0 0 %.0f %.0f\" role=img aria-label=Histogram>",
		 WIDTH, HEIGHT);
	write_bars(page, axis, plot->buckets);
	write_marks(page, axis, latency);
	cqs_html(page, "</svg></figure>\n");
}

void cqs_report_latency(FILE *page, const struct cqs_recording *recording)
{
	struct plots plots = plots_of(recording->pool, &recording->stat.traffic.owners);
	struct axis axis = common_axis(&plots);

	if (axis.low > axis.high) {
		cqs_html(page, "<p>No signalled request has completed.</p>\n");
		return;
	}
	cqs_html(page, "<p class=note>From post to poll, of signalled send-queue requests that "
		       "succeeded; and of commands, from send or arrival to answer. "
		       "Both axes are logarithmic.</p>\n<div class=plots>");
	cqs_list_for_each(plot, &plots)
		write_plot(page, &axis, plot);
	cqs_html(page, "</div>\n");
}
