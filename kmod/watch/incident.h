/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_INCIDENT_H
#define CQS_INCIDENT_H

#include "callchain/walk.h"
#include "watch/watch.h"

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

/* What the hooks saw of a QP's fall. */
struct cqs_story {
	u64 id;
	u64 time_ns; /* of its first sign, since 1970 */
	u64 clock_ns; /* the same moment on the monotonic clock */
	u64 flushed;
	enum cqs_kind kind;
	const char *event;
	u32 closed_by; /* a chain, for a teardown */
	struct {
		enum ib_wc_status status;
		u32 vendor_err;
		u32 chain;
		const char *opcode; /* NULL if the post was not seen */
	} cause;
	u64 recent_ns; /* when these were copied */
	unsigned int nr_recent;
	struct cqs_request recent[CQS_RECENT_REQUESTS];
};

/* Part of each QP's record, so that a storm of flushes needs no memory and no shared lock. */
struct cqs_trouble {
	raw_spinlock_t lock; /* protects the rest, and nests outside the ledgers' */
	bool in_error;
	bool changed; /* since it was published */
	enum cqs_kind published_as;
	struct cqs_story story;
};

struct cqs_incident {
	struct cqs_story story;
	struct cqs_identity who;
	struct cqs_connection connection;
	u64 followed_since_ns;
	u64 peer; /* the id of the other end's incident, or 0 */
};

struct cqs_qp;

/* trouble.c. The first two run in any context; the next two may sleep. */
void cqs_trouble_completion(struct cqs_qp *qp, const struct ib_wc *wc,
			    const struct cqs_request *request);
void cqs_trouble_event(struct cqs_qp *qp, enum ib_event_type event);
bool cqs_trouble_is_untold(const struct ib_qp *ib);
void cqs_trouble_closing(const struct ib_qp *ib, bool was_in_error, struct cqs_origin origin);
void cqs_trouble_restart(const struct ib_qp *ib);
void cqs_trouble_dismiss(struct cqs_qp *qp);
u64 cqs_trouble_last_id(void);

/* incident.c. The first runs in any context; the next two under the registry's lock. */
void cqs_incident_publish_soon(void);
void cqs_incident_publish(struct cqs_qp *qp);
void cqs_incident_clear_all(void);
void cqs_incident_exit(void);

/* For control/. The listener hears of each new incident, and of each that gains a cause. */
void cqs_incident_listen(void (*listener)(const struct cqs_incident *incident));
void cqs_incident_catch_up(void);
bool cqs_incident_read(unsigned long *cursor, struct cqs_incident *incident);
u64 cqs_incident_lost(void);

#endif
