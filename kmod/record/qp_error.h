/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a QP came to the error state. It is part of each QP's record, so that a storm of flushes
 * needs no memory and no shared lock. Any context.
 */
#ifndef CQS_QP_ERROR_H
#define CQS_QP_ERROR_H

#include "record/ledger.h"

#define CQS_RECENT_REQUESTS 8

/* In rising order of what they explain. */
enum cqs_kind {
	CQS_KIND_NONE,
	CQS_KIND_TEARDOWN,
	CQS_KIND_UNKNOWN,
	CQS_KIND_EVENT,
	CQS_KIND_ERROR,
	CQS_NR_KINDS
};

extern const char *const cqs_kind_names[CQS_NR_KINDS];

struct cqs_incident_record {
	u64 id;
	u64 time_ns; /* of its first sign, since 1970 */
	u64 clock_ns; /* the same moment on the monotonic clock */
	struct cqs_fill sends; /* at that moment, as is the next */
	struct cqs_fill receives;
	u64 flushed;
	u8 kind;
	u8 has_event;
	u8 event; /* the first that was fatal, as the verbs number them */
	u32 closed_by; /* a chain, for a teardown */
	struct cqs_cause cause; /* of an error */
	u64 recent_ns; /* when these were copied */
	u32 nr_recent;
	struct cqs_request recent[CQS_RECENT_REQUESTS];
};

/* Starts as zeros, with its lock initialised. */
struct cqs_qp_error {
	u64 since_ns; /* 0 unless the QP is in the error state; may be read without the lock */
	cqs_lock_t lock; /* protects the rest, and nests outside the ledgers' */
	u8 changed; /* since it was last taken */
	u8 taken_as; /* the kind that it had then */
	struct cqs_incident_record record;
};

/* A QP's parts, wherever its recorder keeps them. */
struct cqs_error_scene {
	struct cqs_qp_error *error;
	struct cqs_ledger *sends;
	struct cqs_ledger *receives;
	atomic64_t *last_id; /* of all the recorder's incidents */
};

/* What a sign of the error state has changed. */
struct cqs_error_news {
	u64 id;
	enum cqs_kind kind; /* CQS_KIND_NONE unless it began the record, or explains more */
	bool is_first_change; /* since the record was last taken */
};

struct cqs_error_news cqs_qp_error_completion(const struct cqs_error_scene *scene,
					      const struct cqs_cause *cause, bool is_fatal);
struct cqs_error_news cqs_qp_error_event(const struct cqs_error_scene *scene, u8 event);
struct cqs_error_news cqs_qp_error_found(const struct cqs_error_scene *scene);
struct cqs_error_news cqs_qp_error_closing(const struct cqs_error_scene *scene, u32 chain);

bool cqs_qp_error_take(struct cqs_qp_error *error, struct cqs_incident_record *record,
		       enum cqs_kind *was);
void cqs_qp_error_forget(struct cqs_qp_error *error, bool has_recovered);

static inline bool cqs_qp_is_in_error(const struct cqs_qp_error *error)
{
	return READ_ONCE(error->since_ns);
}

#endif
