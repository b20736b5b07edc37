// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "top/pages.h"
#include "top/terminal.h"
#include "top/view.h"

#define ESCAPE 0x1b
#define CONTROL_L 0x0c

static void choose(struct cqs_view *view, long index)
{
	view->chosen = MAX(MIN(index, (long)view->rows.nr - 1), 0);
}

void cqs_view_update(struct cqs_view *view)
{
	cqs_rows_free(&view->rows);
	view->rows = cqs_rows_make(view->sample, view->order);
	for (size_t i = 0; view->followed_owner && i < view->rows.nr; i++) {
		const struct cqs_queue_id *id = &view->rows.at[i].queue->id;

		if (id->serial.value == view->followed_serial &&
		    !strcmp(id->owner, view->followed_owner)) {
			view->chosen = (long)i;
			break;
		}
	}
	choose(view, view->chosen);
}

/* By how many lines @key moves, if at all. */
static long step_of(int key)
{
	long screenful = MAX(LINES - 3, 1);

	switch (key) {
	case KEY_UP:
	case 'k':
		return -1;
	case KEY_DOWN:
	case 'j':
		return 1;
	case KEY_PPAGE:
		return -screenful;
	case KEY_NPAGE:
		return screenful;
	case KEY_HOME:
	case 'g':
		return -INT_MAX / 2;
	case KEY_END:
	case 'G':
		return INT_MAX / 2;
	default:
		return 0;
	}
}

static void show_page(struct cqs_view *view, char *page)
{
	free(view->page);
	view->page = page;
	view->first_line = 0;
}

static void move_cursor(struct cqs_view *view, long step)
{
	if (!step || !view->rows.nr)
		return;
	choose(view, view->chosen + step);
	free(view->followed_owner);
	view->followed_owner = cqs_format("%s", view->rows.at[view->chosen].queue->id.owner);
	view->followed_serial = view->rows.at[view->chosen].queue->id.serial.value;
}

static void press_on_table(struct cqs_view *view, int key)
{
	struct cqs_order *order = &view->order;

	if (key == KEY_LEFT || key == '<')
		order->column = (order->column + CQS_NR_COLUMNS - 1) % CQS_NR_COLUMNS;
	else if (key == KEY_RIGHT || key == '>')
		order->column = (order->column + 1) % CQS_NR_COLUMNS;
	else if (key == 'r')
		order->reversed = !order->reversed;
	else if (key == '\t')
		order->grouping = (order->grouping + 1) % CQS_NR_GROUPINGS;
	else if (key == ' ' || key == 'p')
		view->paused = !view->paused;
	else if ((key == '\n' || key == KEY_ENTER || key == 'c') && view->rows.nr)
		show_page(view, cqs_page_chains(view->sample, &view->rows.at[view->chosen]));
	else
		move_cursor(view, step_of(key));
	cqs_view_update(view);
}

bool cqs_view_press(struct cqs_view *view, int key)
{
	if (key == 'q' && !view->page)
		return false;
	if (key == 'q' || key == ESCAPE)
		show_page(view, NULL);
	else if (key == '?' || key == 'h')
		show_page(view, cqs_format("%s\n", CQS_TOP_HELP));
	else if (key == 'i')
		show_page(view, cqs_page_incidents(view->sample));
	else if (key == 'a')
		show_page(view, cqs_page_qps(view->sample));
	else if (key == CONTROL_L)
		clearok(curscr, true);
	else if (view->page)
		view->first_line += step_of(key == ' ' ? KEY_NPAGE : key);
	else
		press_on_table(view, key);
	return true;
}

void cqs_view_free(struct cqs_view *view)
{
	cqs_rows_free(&view->rows);
	free(view->followed_owner);
	free(view->page);
}
