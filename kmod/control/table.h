/* SPDX-License-Identifier: GPL-2.0 */
/* A table is rows, which netlink dumps and debugfs shows. All of it may sleep. */
#ifndef CQS_CONTROL_TABLE_H
#define CQS_CONTROL_TABLE_H

#include <linux/seq_file.h>
#include <net/netlink.h>

#include "control/encode.h"

/* One reader's place in a table. */
struct cqs_cursor {
	unsigned long index;
	struct nlattr *const *request; /* its attributes by type, or NULL */
	const struct sk_buff *message; /* that the request came in, or NULL */
	u32 portid; /* of the socket that reads */
	void *snapshot; /* what start() may leave for read(); it is kvfree()d with the reader */
};

struct cqs_table {
	size_t row_size;
	/* Optional. Runs once before the first row, and can refuse the reader with an error. */
	int (*start)(struct cqs_cursor *cursor);
	/* Reads the first row at or after the cursor's index, and moves the index to it. */
	bool (*read)(struct cqs_cursor *cursor, void *row);
	cqs_encode_fn *encode;
	void (*show)(struct seq_file *file, const void *row);
};

/* An attribute of the request, or 0. @type must be in the operation's policy. */
static inline u64 cqs_cursor_number(const struct cqs_cursor *cursor, enum cqs_attribute type)
{
	return cursor->request && cursor->request[type] ? nla_get_u64(cursor->request[type]) : 0;
}

#endif
