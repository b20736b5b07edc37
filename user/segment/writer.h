/* SPDX-License-Identifier: GPL-2.0 */
/* The command's writer for kmod/encode/. */
#ifndef CQS_SEGMENT_WRITER_H
#define CQS_SEGMENT_WRITER_H

#include "encode/values.h"
#include "segment/copy.h"

/* Twice the longest row, which is an account's with its four histograms. */
#define CQS_ROW_SIZE (160 << 10)

struct cqs_writer {
	const struct cqs_segment *segment;
	const struct cqs_segment_query *query;
	cqs_segment_row_fn *take;
	void *context;
	size_t len;
	u8 row[CQS_ROW_SIZE] __aligned(8);
};

/* Hands over what has been written, and begins the next row. */
void cqs_row_end(struct cqs_writer *w);

/* As the module does: printable ASCII, with \xNN for the rest. It is cut to fit. */
void cqs_escape(char *text, size_t size, const char *name);

#endif
