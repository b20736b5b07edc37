/* SPDX-License-Identifier: GPL-2.0 */
/* What is on top's screen, and what the keys do to it. */
#ifndef CQS_VIEW_H
#define CQS_VIEW_H

#include "top/rows.h"

struct cqs_view {
	const struct cqs_top_sample *sample;
	u64 interval_ns;
	bool paused;

	struct cqs_order order;
	struct cqs_rows rows;
	long chosen;
	/* The row that the user chose, if any. The cursor moves with it. */
	char *followed_owner;
	u64 followed_serial;
	long first_row;

	char *page; /* shown in place of the table, unless NULL */
	long first_line;
};

/* Call when the sample has changed. */
void cqs_view_update(struct cqs_view *view);

/* False: quit. */
bool cqs_view_press(struct cqs_view *view, int key);

/* Also scrolls, as far as the size of the screen calls for. */
void cqs_view_draw(struct cqs_view *view);
void cqs_view_free(struct cqs_view *view);

#endif
