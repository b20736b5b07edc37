/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_WORKLOAD_H
#define CQS_WORKLOAD_H

#include <linux/types.h>

/* A block here is as large as an I/O. */
struct cqs_io {
	u64 block;
	u32 version; /* of the block's contents, when verifying */
	bool is_write;
};

/* Chooses one connection's I/Os, within its own share of the disk. */
struct cqs_workload {
	u64 first;
	u64 nr_blocks;
	u64 cursor;
	u64 random;
	u32 *versions; /* NULL unless verifying */
	u8 read_percent;
	bool sequential;
};

int cqs_workload_verify(struct cqs_workload *workload);
void cqs_workload_destroy(struct cqs_workload *workload);
void cqs_workload_next(struct cqs_workload *workload, struct cqs_io *io);
void cqs_workload_take(struct cqs_workload *workload, u64 block, bool is_write, struct cqs_io *io);
void cqs_workload_done(struct cqs_workload *workload, const struct cqs_io *io);

#endif
