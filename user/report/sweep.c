// SPDX-License-Identifier: GPL-2.0
/*
 * The page of one sweep or several. Depth runs along each chart, or else whatever was swept. The lines
 * are the files; of a single file, they are its numbers of connections. What is left to vary gets a
 * panel of charts for each value.
 */
#include <stdlib.h>

#include "output/load.h"
#include "output/sweep.h"
#include "report/chart.h"
#include "report/html.h"
#include "report/sweep.h"

#define NO_AXIS CQS_NR_AXES

static const u8 style[] = {
#include "report/chart.css.inc"
};

enum measure {
	IOPS,
	MIB_PER_SECOND,
	P99,
	P999,
	NR_MEASURES
};

static const char *const measure_titles[NR_MEASURES] = {
	[IOPS] = "Throughput, IOPS",
	[MIB_PER_SECOND] = "Throughput, MiB/s",
	[P99] = "p99 latency",
	[P999] = "p99.9 latency",
};

static const char *const axis_titles[CQS_NR_AXES] = {
	[CQS_AXIS_BLOCK_SIZE] = "block size",
	[CQS_AXIS_CONNECTIONS] = "connections",
	[CQS_AXIS_DEPTH] = "depth",
};

/* A point that is drawn. They are sorted by the first three members. */
struct dot {
	u64 panel[CQS_NR_AXES]; /* 0 on the axes that vary within a panel */
	u64 line;
	u64 x;
	const struct cqs_load_result *point;
};

struct drawing {
	FILE *page;
	struct cqs_pool *pool;
	const struct cqs_sweeps *sweeps;
	enum cqs_sweep_axis x_axis, line_axis;

	CQS_LIST_OF(struct dot) dots;
	CQS_LIST_OF(u64) lines; /* the values of line_axis, by their style */
};

static bool is_drawn(const struct cqs_load_result *point)
{
	for (int axis = 0; axis < CQS_NR_AXES; axis++) {
		if (!cqs_sweep_coordinate(&point->settings, axis))
			return false;
	}
	return cqs_sweep_is_sound(point);
}

static bool varies(const struct drawing *drawing, enum cqs_sweep_axis axis)
{
	cqs_list_for_each(dot, &drawing->dots) {
		if (dot->panel[axis] != drawing->dots.at->panel[axis])
			return true;
	}
	return false;
}

static int by_panel(const struct dot *a, const struct dot *b)
{
	int order = 0;

	for (int axis = 0; axis < CQS_NR_AXES && !order; axis++)
		order = cqs_compare_numbers(a->panel[axis], b->panel[axis]);
	return order;
}

static int by_place(const void *left, const void *right)
{
	const struct dot *a = left, *b = right;

	return by_panel(a, b)				     ?:
		       cqs_compare_numbers(a->line, b->line) ?:
							       cqs_compare_numbers(a->x, b->x);
}

static void collect_dots(struct drawing *drawing)
{
	cqs_list_for_each(named, drawing->sweeps) {
		cqs_list_for_each(point, &named->sweep.points) {
			struct dot dot = { .line = named - drawing->sweeps->at, .point = point };

			for (int axis = 0; axis < CQS_NR_AXES; axis++)
				dot.panel[axis] = cqs_sweep_coordinate(&point->settings, axis);
			if (is_drawn(point))
				*cqs_list_add(drawing->pool, &drawing->dots) = dot;
		}
	}
}

static void lay_out(struct drawing *drawing)
{
	drawing->x_axis = CQS_AXIS_DEPTH;
	for (int axis = 0; axis < CQS_NR_AXES; axis++) {
		if (varies(drawing, axis))
			drawing->x_axis = axis;
	}
	drawing->line_axis = drawing->sweeps->nr == 1 && drawing->x_axis == CQS_AXIS_DEPTH ?
				     CQS_AXIS_CONNECTIONS :
				     NO_AXIS;
	cqs_list_for_each(dot, &drawing->dots) {
		dot->x = dot->panel[drawing->x_axis];
		dot->panel[drawing->x_axis] = 0;
		if (drawing->line_axis == NO_AXIS)
			continue;
		dot->line = dot->panel[drawing->line_axis];
		dot->panel[drawing->line_axis] = 0;
	}
	cqs_list_sort(&drawing->dots, by_place);
}

/* A line keeps its style in every panel. */
static u64 style_of(struct drawing *drawing, u64 line)
{
	if (drawing->line_axis == NO_AXIS)
		return line;
	cqs_list_for_each(known, &drawing->lines) {
		if (*known == line)
			return known - drawing->lines.at;
	}
	*cqs_list_add(drawing->pool, &drawing->lines) = line;
	return drawing->lines.nr - 1;
}

static const char *value_name(struct cqs_pool *pool, enum cqs_sweep_axis axis, u64 value)
{
	if (axis == CQS_AXIS_BLOCK_SIZE)
		return cqs_pool_format(pool, "%s blocks", cqs_size_text(value));
	if (axis == CQS_AXIS_CONNECTIONS)
		return cqs_pool_format(pool, "%llu connection%s", value, value == 1 ? "" : "s");
	return cqs_pool_format(pool, "depth %llu", value);
}

static const char *line_name(const struct drawing *drawing, u64 line)
{
	return drawing->line_axis == NO_AXIS ? drawing->sweeps->at[line].name :
					       value_name(drawing->pool, drawing->line_axis, line);
}

static struct cqs_chart_point chart_point(const struct drawing *drawing, const struct dot *dot,
					  enum measure measure)
{
	const struct cqs_load_figures *figures = &dot->point->figures;
	const struct cqs_latency *latency = &figures->all.latency.quantiles;
	const double values[NR_MEASURES] = {
		[IOPS] = figures->all.iops,
		[MIB_PER_SECOND] = (double)cqs_load_bytes_per_second(figures) / (1 << 20),
		[P99] = (double)latency->p99,
		[P999] = (double)latency->p999,
	};
	struct cqs_pool *pool = drawing->pool;
	const char *tip = cqs_pool_format(
		pool, "%s, %s: %.0f IOPS, %s/s, p99 %s, p99.9 %s, of %llu I/Os",
		line_name(drawing, dot->line), value_name(pool, drawing->x_axis, dot->x),
		figures->all.iops, cqs_size_text(cqs_load_bytes_per_second(figures)),
		cqs_time_text(latency->p99), cqs_time_text(latency->p999), figures->all.ios);

	return (struct cqs_chart_point){ dot->x, values[measure], dot->point->knee, tip };
}

static void write_chart(struct drawing *drawing, const struct dot *first, const struct dot *end,
			enum measure measure)
{
	struct cqs_chart chart = {
		.title = measure_titles[measure],
		.x_title = axis_titles[drawing->x_axis],
		.x_unit = drawing->x_axis == CQS_AXIS_BLOCK_SIZE ? CQS_SIZE : CQS_COUNT,
		.y_unit = measure < P99 ? CQS_COUNT : CQS_TIME,
	};
	struct cqs_chart_line *line = NULL;

	for (const struct dot *dot = first; dot < end; dot++) {
		if (dot == first || dot->line != dot[-1].line) {
			line = cqs_list_add(drawing->pool, &chart.lines);
			line->style = style_of(drawing, dot->line);
		}
		*cqs_list_add(drawing->pool, &line->points) = chart_point(drawing, dot, measure);
	}
	cqs_chart_write(drawing->page, &chart);
}

static void write_panel(struct drawing *drawing, const struct dot *first, const struct dot *end)
{
	FILE *page = drawing->page;
	const char *gap = "";

	cqs_html(page, "<section class=panel><h2>");
	for (int axis = 0; axis < CQS_NR_AXES; axis++) {
		if (!first->panel[axis])
			continue;
		cqs_html(page, "%s%s", gap, value_name(drawing->pool, axis, first->panel[axis]));
		gap = ", ";
	}
	cqs_html(page, "</h2>\n<p class=legend>");
	for (const struct dot *dot = first; dot < end; dot++) {
		if (dot != first && dot->line == dot[-1].line)
			continue;
		cqs_html(page, "<span>");
		cqs_chart_write_key(page, style_of(drawing, dot->line));
		cqs_html(page, "%s</span>", line_name(drawing, dot->line));
	}
	cqs_html(page, "</p>\n<div class=plots>");
	/* I/Os of different sizes cannot be compared by their number. */
	write_chart(drawing, first, end,
		    drawing->x_axis == CQS_AXIS_BLOCK_SIZE ? MIB_PER_SECOND : IOPS);
	write_chart(drawing, first, end, P99);
	write_chart(drawing, first, end, P999);
	cqs_html(page, "</div></section>\n");
}

static void write_panels(struct drawing *drawing)
{
	const struct dot *first = drawing->dots.at;

	cqs_list_for_each(dot, &drawing->dots) {
		if (dot + 1 < drawing->dots.at + drawing->dots.nr && !by_panel(dot, dot + 1))
			continue;
		write_panel(drawing, first, dot + 1);
		first = dot + 1;
	}
}

/* With all that could make two sweeps unlike. */
static void write_summary(const struct drawing *drawing, const struct cqs_named_sweep *named)
{
	const struct cqs_sweep *sweep = &named->sweep;
	const struct cqs_job_settings *settings = &sweep->points.at->settings;
	FILE *page = drawing->page;

	cqs_html(page, "<dt>%s<dd>%s", named->name,
		 cqs_load_title(drawing->pool, sweep->points.at, NULL));
	cqs_html(page, ", against %s", settings->target ?: "a private target");
	if (settings->read_percent.value % 100)
		cqs_html(page, ", %llu%% reads", settings->read_percent.value);
	if (settings->rate.is_known)
		cqs_html(page, ", at a rate of %llu IOPS", settings->rate.value);
	if (settings->verify.value)
		cqs_html(page, ", verified");
	if (settings->local_invalidate.value)
		cqs_html(page, ", with local invalidation");
	if (settings->fault)
		cqs_html(page, ", with the fault %s", settings->fault);
	if (sweep->failure)
		cqs_html(page, "<br><span class=bad>It failed: %s</span>", sweep->failure);
	else if (sweep->interrupted)
		cqs_html(page, "<br><span class=bad>It was interrupted.</span>");
}

static void write_table(const struct drawing *drawing, const struct cqs_named_sweep *named)
{
	FILE *page = drawing->page;

	cqs_html(page, "<section><h2>%s</h2>\n", named->name);
	cqs_html_table(page, cqs_sweep_headings);
	cqs_list_for_each(point, &named->sweep.points) {
		struct cqs_sweep_row row = cqs_sweep_row(drawing->pool, point);

		cqs_html(page, "\n<tr>");
		for (size_t i = 0; i < ARRAY_SIZE(row.cells); i++)
			cqs_html(page, "<td class=\"%s\">%s",
				 *cqs_sweep_headings[i] == '>' ? "n" : "", row.cells[i]);
	}
	cqs_html_table_end(page);
	cqs_html(page, "<p class=note>%s</p></section>\n",
		 cqs_sweep_footnote(drawing->pool, &named->sweep));
}

char *cqs_report_render_sweeps(const struct cqs_sweeps *sweeps, size_t *len)
{
	char *text;
	FILE *page = cqs_must(open_memstream(&text, len));
	struct drawing drawing = { page, cqs_pool_new(), sweeps };

	collect_dots(&drawing);
	lay_out(&drawing);
	cqs_html_begin(page, "cqscope sweep");
	cqs_html(page, "<style>\n");
	fwrite(style, sizeof(style), 1, page);
	cqs_html(page, "</style>\n<header><h1>cqscope sweep</h1>\n<dl>");
	cqs_list_for_each(named, sweeps)
		write_summary(&drawing, named);
	cqs_html(
		page,
		"</dl>\n<p>A ring marks a knee, where more depth stops adding throughput. Latency "
		"and the horizontal axis are logarithmic. Only whole loads are drawn.</p></header>\n");
	write_panels(&drawing);
	cqs_list_for_each(named, sweeps)
		write_table(&drawing, named);
	cqs_html(page, "</html>\n");
	cqs_pool_free(drawing.pool);
	return cqs_must(ferror(page) || fclose(page) ? NULL : text);
}
