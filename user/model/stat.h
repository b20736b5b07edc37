/* SPDX-License-Identifier: GPL-2.0 */
/* What has been counted, and the state of the recorder. */
#ifndef CQS_STAT_H
#define CQS_STAT_H

#include "model/counters.h"
#include "model/cq.h"
#include "model/process.h"
#include "model/queue.h"
#include "model/region.h"

/* A QP or an SRQ; or the sum of an account's queues, or of an owner's, which has no device. */
struct cqs_queue {
	struct cqs_queue_id id;
	struct cqs_qp_info info; /* of a QP */
	struct cqs_counters counters;
	bool no_receives; /* only of a program's QP: it is connected, and has none posted */
	/* An account may have these: what the log holds of it by kind, and its former queues' counts. */
	struct cqs_counts incidents;
	struct cqs_counters *retired;
	/* Only top has these: the requests that are not idle. */
	struct cqs_optional_number in_flight;
	struct cqs_optional_number oldest_ns;
	struct cqs_optional_number oldest_command_ns;
};

struct cqs_queues {
	struct cqs_queue *at;
	size_t nr;
};

struct cqs_traffic {
	struct cqs_queue totals;
	struct cqs_queues owners, accounts, qps, srqs;
};

/* Its requests are not seen. Its owner is its program. */
struct cqs_user_qp {
	struct cqs_queue_id id;
	struct cqs_qp_info info;
};

struct cqs_device {
	const char *name;
	bool watched;
	const char *driver; /* may be absent */
};

struct cqs_devices {
	struct cqs_device *at;
	size_t nr;
};

struct cqs_store {
	u64 chains, capacity, dropped;
	struct cqs_optional_number remembered, walked, verified, disagreements, archived, forgotten;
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
	struct cqs_optional_number errors_seen; /* since loading: no reset clears it */
	struct cqs_counts user_qps_seen; /* by program; may be absent */
	struct cqs_processes processes; /* under 'run'; absent if there are none */
	struct cqs_store store;
	struct cqs_iser *iser; /* a summary of a command's run has none */
	u64 sequence; /* of the last announcement; only from the module */
};

struct cqs_stat {
	struct cqs_traffic traffic;
	struct cqs_status status;
	CQS_LIST_OF(struct cqs_user_qp) user_qps; /* may be absent, as may the next */
	struct cqs_cqs cqs;
	struct cqs_region_totals *regions; /* likewise */
};

extern const struct cqs_type cqs_queue_type, cqs_user_qp_type, cqs_traffic_type, cqs_device_type,
	cqs_status_type, cqs_stat_type;

/* Of a struct cqs_status: its devices alone. */
extern const struct cqs_type cqs_status_devices_type;

/* Gives an account its own copy in @pool of all that it refers to. */
void cqs_account_move(struct cqs_pool *pool, struct cqs_queue *account);

/* Makes the totals and the owners from the accounts. */
void cqs_traffic_add_up(struct cqs_pool *pool, struct cqs_traffic *traffic);

/*
 * The accounts were read before their queues, so under load they lag behind. This brings each to
 * the moment of its queues.
 */
void cqs_traffic_align_accounts(struct cqs_pool *pool, struct cqs_traffic *traffic);

/* Visits each QP and SRQ, with the place of its account among the accounts. */
typedef void cqs_account_fn(const struct cqs_queue *queue, size_t account, void *context);
void cqs_traffic_each_queue(const struct cqs_traffic *traffic, cqs_account_fn *visit,
			    void *context);

bool cqs_is_watching(const struct cqs_status *status);

/* A device is watched, or a program is or was under 'run'. */
static inline bool cqs_is_recording(const struct cqs_status *status)
{
	return cqs_is_watching(status) || status->processes.nr;
}

/* The process under 'run' that has this queue, or NULL. */
const struct cqs_process *cqs_process_of(const struct cqs_status *status,
					 const struct cqs_queue_id *queue);

#endif
