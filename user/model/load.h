/* SPDX-License-Identifier: GPL-2.0 */
/* The module's status of a load, and the figures that follow from it. */
#ifndef CQS_LOAD_H
#define CQS_LOAD_H

#include "model/counters.h"
#include "model/job.h"

/* The first read that was wrong. */
struct cqs_miscompare {
	const char *kind;
	u64 block, offset; /* of the first wrong byte */
	u64 bytes; /* that differ */
	const char *expected, *found;
	struct cqs_optional_number other_block;
};

/* Of the reads, or of the writes. */
struct cqs_io_samples {
	struct cqs_optional_number min;
	struct cqs_histogram histogram;
};

struct cqs_load_status {
	bool done;
	const char *device;
	u64 ios, bytes, duration_ns, errors, miscompares, unissued, behind_ns;
	u64 cpu_ns; /* 0 if unknown */
	u64 reserved_bytes;
	u64 depth_reached;
	const char *depth_limit;
	struct cqs_histogram histogram;
	struct cqs_io_samples read, write;
	struct cqs_miscompare *miscompare;
	const char *failure;
};

struct cqs_io_latency {
	struct cqs_latency quantiles;
	struct cqs_optional_number min, mean;
};

struct cqs_io_figures {
	u64 ios;
	double iops;
	struct cqs_io_latency latency;
};

/* Of a whole load, of one run, or of an interval. */
struct cqs_load_figures {
	struct cqs_io_figures all;
	struct cqs_io_figures *read, *write; /* NULL without such I/Os */
	u64 bytes;
	double seconds;
	u64 errors, miscompares, unissued;
	struct cqs_optional_number behind_ns, depth_reached, cpu_ns_per_io;
	const char *depth_limit; /* why the depth that was asked for was not reached, or NULL */
	struct cqs_miscompare *miscompare;
	const char *failure;
};

struct cqs_load_interval {
	struct cqs_load_figures figures;
	double elapsed;
};

struct cqs_load_result {
	struct cqs_load_figures figures;
	const char *device;
	bool interrupted;
	struct cqs_optional_number reserved_bytes;
	bool knee, saturated; /* in a sweep */
	struct cqs_job_settings settings;

	CQS_LIST_OF(struct cqs_load_figures) runs; /* only with --runs */
};

extern const struct cqs_type cqs_load_status_type, cqs_load_interval_type, cqs_load_result_type;

/* Makes @sum, which may be zeroed, the status of both loads as one. It shares texts with @more. */
void cqs_load_add(struct cqs_pool *pool, struct cqs_load_status *sum,
		  const struct cqs_load_status *more);

/* What followed @before, which may be NULL. It shares texts with @status. */
struct cqs_load_figures cqs_load_figures(struct cqs_pool *pool,
					 const struct cqs_load_status *status,
					 const struct cqs_load_status *before);

bool cqs_load_failed(const struct cqs_load_figures *figures);

/* Whether an open loop fell short of its rate. */
bool cqs_load_is_behind(const struct cqs_load_figures *figures);

u64 cqs_load_bytes_per_second(const struct cqs_load_figures *figures);

#endif
