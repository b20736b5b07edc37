// SPDX-License-Identifier: GPL-2.0
/* Lays top's view out for whatever size the screen has. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "output/devices.h"
#include "output/incidents.h"
#include "output/qps.h"
#include "top/terminal.h"
#include "top/view.h"

#define NARROW_CELL (1 + CQS_CELL_LEN)
#define WIDE_CELL (3 + CQS_CELL_LEN)
#define LEAST_NAME_WIDTH 16
#define LINES_ABOVE_ROWS 3
#define MOST_INCIDENTS 5

/* Which columns fit. */
struct layout {
	int name_width;
	int cell_width;
	bool shown[CQS_NR_COLUMNS];
};

static void put_line(int y, attr_t style, char *text)
{
	cqs_terminal_put(y, 0, COLS, style, text);
	free(text);
}

static void draw_title(const struct cqs_view *view)
{
	char *devices = cqs_devices_text(&view->sample->recording->stat.status, true);

	put_line(0, A_BOLD,
		 cqs_format("cqscope top: %s%s, watching %s%s", view->paused ? "PAUSED" : "every ",
			    view->paused ? "" : cqs_time_text(view->interval_ns),
			    *devices ? devices : "no device yet",
			    view->sample->holds_watch ? " until top ends" : ""));
	free(devices);
}

static void draw_totals(const struct cqs_stat *stat)
{
	const struct cqs_queue *totals = &stat->traffic.totals;
	bool has_lost = stat->status.store.dropped || stat->status.lost || stat->status.missed;
	char users[64] = "";

	if (stat->user_qps.nr)
		snprintf(users, sizeof(users), " (and %zu unseen, in user space)",
			 stat->user_qps.nr);
	put_line(1, has_lost ? CQS_STYLE_ALARM : A_NORMAL,
		 cqs_format("%s%zu QPs%s; %llu completed, %llu failed, %llu flushed, %llu pending",
			    has_lost ? "Records were lost: see 'cqscope stat'. " : "",
			    stat->traffic.qps.nr, users,
			    cqs_counter(&totals->counters, CQS_COMPLETED),
			    cqs_counter(&totals->counters, CQS_FAILED),
			    cqs_counter(&totals->counters, CQS_FLUSHED), totals->in_flight.value));
}

static struct layout lay_out(const struct cqs_view *view)
{
	struct layout layout = { LEAST_NAME_WIDTH };
	int room;

	for (size_t i = 0; i < view->rows.nr; i++)
		layout.name_width = MAX(layout.name_width, (int)strlen(view->rows.at[i].name) + 2);
	layout.name_width = MIN(layout.name_width, COLS / 2);
	room = COLS - layout.name_width;
	layout.cell_width = MAX(MIN(room / (CQS_NR_COLUMNS - 1), WIDE_CELL), NARROW_CELL);
	room = room / layout.cell_width - (view->order.column != CQS_COLUMN_NAME);
	layout.shown[view->order.column] = true;
	for (int rank = 1; rank < CQS_NR_COLUMNS; rank++) {
		for (int column = 0; column < CQS_NR_COLUMNS; column++) {
			if (cqs_columns[column].rank == rank && !layout.shown[column])
				layout.shown[column] = room-- > 0;
		}
	}
	return layout;
}

static void put_cell(int y, int *x, int width, attr_t style, const char *text)
{
	char *cell = cqs_format("%*s", width, text);

	cqs_terminal_put(y, *x, width, style, cell);
	*x += width;
	free(cell);
}

static void draw_headings(int y, const struct layout *layout, struct cqs_order order)
{
	int x = layout->name_width;

	for (enum cqs_column column = 0; column < CQS_NR_COLUMNS; column++) {
		bool is_name = column == CQS_COLUMN_NAME, sorts = column == order.column;
		const char *mark = is_name != order.reversed ? "+" : "-";
		char *heading = cqs_format("%s%s", sorts ? mark : "", cqs_columns[column].heading);

		if (is_name)
			cqs_terminal_put(y, 0, COLS, CQS_STYLE_HEADING, heading);
		else if (layout->shown[column])
			put_cell(y, &x, layout->cell_width,
				 sorts ? A_REVERSE | A_BOLD : CQS_STYLE_HEADING, heading);
		free(heading);
	}
}

static void draw_row(int y, const struct layout *layout, const struct cqs_row *row, attr_t style)
{
	int x = layout->name_width;

	put_line(y, style | (row->no_receives ? CQS_STYLE_ALARM : 0),
		 cqs_format("%.*s%s", MAX(x - 2, 0), row->name, row->no_receives ? " !" : ""));
	for (int column = CQS_COLUMN_NAME + 1; column < CQS_NR_COLUMNS; column++) {
		bool alarms = column == CQS_COLUMN_FAILED && row->values[column];

		if (layout->shown[column])
			put_cell(y, &x, layout->cell_width, style | (alarms ? CQS_STYLE_ALARM : 0),
				 cqs_rows_cell(row, column).text);
	}
}

static void draw_table(struct cqs_view *view, int height)
{
	struct layout layout = lay_out(view);

	draw_headings(LINES_ABOVE_ROWS - 1, &layout, view->order);
	view->first_row = MIN(view->first_row, MIN(view->chosen, (long)view->rows.nr - height));
	view->first_row = MAX(view->first_row, MAX(view->chosen - height + 1, 0));
	for (int y = 0; y < height && view->first_row + y < (long)view->rows.nr; y++) {
		const struct cqs_row *row = &view->rows.at[view->first_row + y];

		draw_row(LINES_ABOVE_ROWS + y, &layout, row,
			 (row->is_queue ? A_NORMAL : A_BOLD) |
				 (view->first_row + y == view->chosen ? A_REVERSE : 0));
	}
	if (!view->rows.nr)
		cqs_terminal_put(LINES_ABOVE_ROWS, 0, COLS, A_NORMAL, "No QP to show yet.");
}

static void draw_incident(int y, const struct cqs_incident *incident)
{
	char *headline = cqs_incident_headline(incident), clock[sizeof("23:59:59")] = "";
	time_t when = (time_t)(incident->time_ns / NSEC_PER_SEC);

	strftime(clock, sizeof(clock), "%T", localtime_r(&when, &(struct tm){}));
	put_line(y, cqs_incident_is(incident, "teardown") ? A_NORMAL : CQS_STYLE_ALARM,
		 cqs_format("%s %s", clock, headline));
	free(headline);
}

/* Draws them above the last line, and returns the line of their heading. */
static int draw_incidents(const struct cqs_incident_list *incidents)
{
	int nr = MIN((int)incidents->nr, MIN(MOST_INCIDENTS, (LINES - LINES_ABOVE_ROWS) / 4));
	int y = LINES - 2 - nr, drawn = 0;

	put_line(y, CQS_STYLE_HEADING, cqs_format("INCIDENTS: %zu", incidents->nr));
	/* Teardowns follow each failure, and must not push it off the screen. */
	for (int teardowns = 0; teardowns <= 1; teardowns++) {
		for (size_t i = incidents->nr; drawn < nr && i--;) {
			if (cqs_incident_is(&incidents->at[i], "teardown") == teardowns)
				draw_incident(y + ++drawn, &incidents->at[i]);
		}
	}
	return y;
}

static void draw_identity(int y, const struct cqs_qp_info *info)
{
	struct cqs_pool *pool = cqs_pool_new();

	put_line(y, A_BOLD,
		 cqs_format("%s; %s", cqs_qp_ends_text(pool, info) ?: "No peer is known",
			    cqs_qp_shape_text(pool, info) ?: "nothing else is"));
	cqs_pool_free(pool);
}

static void draw_main(struct cqs_view *view)
{
	int height =
		draw_incidents(&view->sample->recording->incidents.incidents) - LINES_ABOVE_ROWS;
	const struct cqs_queue *chosen = view->rows.nr ? view->rows.at[view->chosen].queue : NULL;

	if (view->sample->finding[0] && height > 1)
		cqs_terminal_put(LINES_ABOVE_ROWS + --height, 0, COLS, CQS_STYLE_ALARM,
				 view->sample->finding);
	if (chosen && chosen->id.qpn.is_known && height > 1)
		draw_identity(LINES_ABOVE_ROWS + --height, &chosen->info);
	put_line(
		LINES - 1, A_NORMAL,
		cqs_format(
			"%ld/%zu  Enter chains  < > sort  Tab group  a QPs  i incidents  ? help  q quit",
			view->rows.nr ? view->chosen + 1 : 0, view->rows.nr));
	draw_title(view);
	draw_totals(&view->sample->recording->stat);
	draw_table(view, MAX(height, 1));
}

/* Draws the page from its first line on, with long lines folded. Returns how many it has. */
static long draw_lines(const struct cqs_view *view, int height)
{
	long nr = 0;

	for (const char *rest = view->page; *rest; nr++) {
		size_t len = MIN(strcspn(rest, "\n"), (size_t)MAX(COLS, 1));
		long y = nr - view->first_line;

		if (y >= 0 && y < height)
			put_line((int)y, A_NORMAL, cqs_must(strndup(rest, len)));
		rest += len + (rest[len] == '\n');
	}
	return nr;
}

static void draw_page(struct cqs_view *view)
{
	int height = LINES - 1;
	long nr = draw_lines(view, 0);

	view->first_line = MAX(MIN(view->first_line, nr - height), 0);
	draw_lines(view, height);
	put_line(height, CQS_STYLE_HEADING,
		 cqs_format("Lines %ld-%ld of %ld  Up Down PgUp PgDn scroll  q back",
			    view->first_line + 1, MIN(view->first_line + height, nr), nr));
}

void cqs_view_draw(struct cqs_view *view)
{
	erase();
	if (view->page)
		draw_page(view);
	else
		draw_main(view);
	refresh();
}
