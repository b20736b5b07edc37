// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "report/chart.h"
#include "report/html.h"

#define WIDTH 380.0
#define HEIGHT 230.0
#define LEFT 54.0
#define RIGHT (WIDTH - 24)
#define TOP 10.0
#define BOTTOM (HEIGHT - 38)
#define X_LABEL_WIDTH 38
#define Y_LABEL_HEIGHT 16
#define MAX_LINEAR_TICKS 6

/* As chart.css has them. Further lines have these colours again, and dashes. */
#define NR_COLOURS 8

/* A file may hold any figure. Within this, its tick still fits a u64. */
#define MAX_Y 1e18

struct scale {
	double low, high;
	bool is_logarithmic;
};

struct canvas {
	FILE *page;
	struct scale x, y;
};

/* From 0 to 1. */
static double along(const struct scale *scale, double value)
{
	value = fmin(fmax(value, scale->low), scale->high);
	if (scale->low == scale->high)
		return 0.5;
	if (scale->is_logarithmic)
		return log(value / scale->low) / log(scale->high / scale->low);
	return (value - scale->low) / (scale->high - scale->low);
}

static double x_of(const struct canvas *canvas, u64 value)
{
	return LEFT + along(&canvas->x, (double)value) * (RIGHT - LEFT);
}

static double y_of(const struct canvas *canvas, double value)
{
	return BOTTOM - along(&canvas->y, value) * (BOTTOM - TOP);
}

/* 1, 2, 5, 10, 20 and so on. */
static double round_number(unsigned int index)
{
	static const double leading[] = { 1, 2, 5 };
	unsigned int decade = index / 3;

	return leading[index % 3] * pow(10, decade);
}

static unsigned int index_at_least(double value)
{
	unsigned int index = 0;

	while (round_number(index) < value)
		index++;
	return index;
}

static double linear_step(double high)
{
	return round_number(index_at_least(high / MAX_LINEAR_TICKS));
}

static struct canvas fit(FILE *page, const struct cqs_chart *chart)
{
	struct canvas canvas = { page,
				 { INFINITY, 0, true },
				 { MAX_Y, 1, chart->y_unit == CQS_TIME } };
	struct scale *y = &canvas.y;

	cqs_list_for_each(line, &chart->lines) {
		cqs_list_for_each(point, &line->points) {
			canvas.x.low = fmin(canvas.x.low, (double)point->x);
			canvas.x.high = fmax(canvas.x.high, (double)point->x);
			y->low = fmin(y->low, point->y);
			y->high = fmin(fmax(y->high, point->y), MAX_Y);
		}
	}
	if (y->is_logarithmic) {
		y->low = round_number(MAX(index_at_least(y->low), 1) - 1);
		y->high = round_number(index_at_least(y->high));
	} else {
		y->low = 0;
		y->high = ceil(y->high / linear_step(y->high)) * linear_step(y->high);
	}
	return canvas;
}

static void write_y_tick(const struct canvas *canvas, double value, const char *label)
{
	double y = y_of(canvas, value);

	cqs_html(
		canvas->page,
		"<path class=grid d=\"M%.0f %.1fH%.0f\"/><text class=count x=%.0f y=%.1f>%s</text>",
		LEFT, y, RIGHT, LEFT - 8, y + 4, label);
}

static void write_time_axis(const struct canvas *canvas)
{
	double last = INFINITY;

	for (unsigned int i = index_at_least(canvas->y.low); round_number(i) <= canvas->y.high;
	     i++) {
		double ns = round_number(i);

		if (last - y_of(canvas, ns) < Y_LABEL_HEIGHT)
			continue;
		write_y_tick(canvas, ns, cqs_time_text((u64)ns));
		last = y_of(canvas, ns);
	}
}

static void write_count_axis(const struct canvas *canvas)
{
	double high = canvas->y.high, step = linear_step(high);
	double unit = high >= 1e6 ? 1e6 : high >= 1e4 ? 1e3 : 1;
	const char *suffix = high >= 1e6 ? "M" : high >= 1e4 ? "k" : "";

	for (int i = 0; i * step <= high; i++) {
		char label[32];

		snprintf(label, sizeof(label), "%g%s", i * step / unit, i ? suffix : "");
		write_y_tick(canvas, i * step, label);
	}
}

/* The least x of any point beyond @after, or 0. */
static u64 next_x(const struct cqs_chart *chart, u64 after)
{
	u64 next = 0;

	cqs_list_for_each(line, &chart->lines) {
		cqs_list_for_each(point, &line->points) {
			if (point->x > after) {
				next = next ? MIN(next, point->x) : point->x;
				break;
			}
		}
	}
	return next;
}

static void write_x_axis(const struct canvas *canvas, const struct cqs_chart *chart)
{
	double last = -INFINITY;

	for (u64 value = next_x(chart, 0); value; value = next_x(chart, value)) {
		double x = x_of(canvas, value);

		if (x - last < X_LABEL_WIDTH)
			continue;
		cqs_html(canvas->page,
			 "<path class=grid d=\"M%.1f %.0fV%.0f\"/><text x=%.1f y=%.0f>%s</text>", x,
			 TOP, BOTTOM + 4, x, BOTTOM + 17,
			 cqs_units_show(chart->x_unit, value).text);
		last = x;
	}
	cqs_html(canvas->page, "<text x=%.0f y=%.0f>%s</text>\n", (LEFT + RIGHT) / 2, HEIGHT - 5,
		 chart->x_title);
}

static void begin_line(FILE *page, u64 style)
{
	cqs_html(page, "<g class=\"line colour%llu%s\">", style % NR_COLOURS,
		 style < NR_COLOURS ? "" : " dashed");
}

static void write_line(const struct canvas *canvas, const struct cqs_chart_line *line)
{
	FILE *page = canvas->page;

	begin_line(page, line->style);
	cqs_html(page, "<polyline points=\"");
	cqs_list_for_each(point, &line->points)
		cqs_html(page, "%.1f,%.1f ", x_of(canvas, point->x), y_of(canvas, point->y));
	cqs_html(page, "\"/>");
	cqs_list_for_each(point, &line->points) {
		double x = x_of(canvas, point->x), y = y_of(canvas, point->y);

		if (point->is_ringed)
			cqs_html(page, "<circle class=ring cx=%.1f cy=%.1f r=7 />", x, y);
		cqs_html(page, "<circle cx=%.1f cy=%.1f r=3><title>%s</title></circle>", x, y,
			 point->tip);
	}
	cqs_html(page, "</g>\n");
}

void cqs_chart_write(FILE *page, const struct cqs_chart *chart)
{
	struct canvas canvas = fit(page, chart);

	cqs_html(page,
		 "<figure><figcaption><b>%s</b></figcaption>\n"
		 "<svg viewBox=\"0 0 %.0f %.0f\" role=img aria-label=\"%s by %s\">",
		 chart->title, WIDTH, HEIGHT, chart->title, chart->x_title);
	if (canvas.y.is_logarithmic)
		write_time_axis(&canvas);
	else
		write_count_axis(&canvas);
	write_x_axis(&canvas, chart);
	cqs_list_for_each(line, &chart->lines)
		write_line(&canvas, line);
	cqs_html(page, "</svg></figure>\n");
}

void cqs_chart_write_key(FILE *page, u64 style)
{
	cqs_html(page, "<svg class=key width=26 height=10 aria-hidden=true>");
	begin_line(page, style);
	cqs_html(page, "<polyline points=\"0,5 26,5\"/><circle cx=13 cy=5 r=3 /></g></svg>");
}
