/* SPDX-License-Identifier: GPL-2.0 */
/* What has been counted, and the state of the recorder. */
#ifndef CQS_STAT_H
#define CQS_STAT_H

#include "model/counters.h"
#include "model/queue.h"

/* A QP or an SRQ; or the sum of an account's queues, or of an owner's, which has no device. */
struct cqs_queue {
	struct cqs_queue_id id;
	struct cqs_counters counters;
	/* Only top has these: the requests that are not idle. */
	struct cqs_optional_number in_flight;
	struct cqs_optional_number oldest_ns;
};

struct cqs_queues {
	struct cqs_queue *at;
	size_t nr;
};

struct cqs_traffic {
	struct cqs_queue totals;
	struct cqs_queues owners, accounts, qps, srqs;
};

struct cqs_device {
	const char *name;
	bool watched;
};

struct cqs_devices {
	struct cqs_device *at;
	size_t nr;
};

struct cqs_store {
	u64 chains, capacity, dropped;
	struct cqs_optional_number remembered, walked, verified, disagreements;
};

struct cqs_iser_side {
	u64 commands;
	u64 completions;
	struct cqs_counts errors; /* by branch */
};

struct cqs_iser {
	struct cqs_iser_side initiator, target;
};

struct cqs_status {
	struct cqs_devices devices;
	const char *version;
	u64 missed, strays, lost;
	struct cqs_optional_number last_incident, resets;
	struct cqs_store store;
	struct cqs_iser *iser; /* a summary of a command's run has none */
	u64 sequence; /* of the last announcement; only from the module */
};

struct cqs_stat {
	struct cqs_traffic traffic;
	struct cqs_status status;
};

struct cqs_interval {
	struct cqs_traffic traffic;
	double seconds;
};

extern const struct cqs_type cqs_queue_type, cqs_device_type, cqs_status_type, cqs_stat_type,
	cqs_interval_type;

/* Of a struct cqs_status: its devices alone. */
extern const struct cqs_type cqs_status_devices_type;

/* Makes the totals and the owners from the accounts. */
void cqs_traffic_add_up(struct cqs_pool *pool, struct cqs_traffic *traffic);

bool cqs_stat_was_reset(const struct cqs_stat *now, const struct cqs_stat *before);

/* What happened since @before, or a later reset. Its rows are those of @now, and share its names. */
struct cqs_traffic cqs_stat_since(struct cqs_pool *pool, const struct cqs_stat *now,
				  const struct cqs_stat *before);

bool cqs_is_watching(const struct cqs_status *status);

#endif
