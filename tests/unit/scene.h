/* SPDX-License-Identifier: GPL-2.0 */
/* Builds small recordings by hand, and asks 'why' about them. Times are in ms from a start. */
#ifndef CQS_TEST_SCENE_H
#define CQS_TEST_SCENE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "model/event_text.h"
#include "why/why.h"

#define MS(n) ((u64)((n)*NSEC_PER_MSEC))
#define START_NS MS(1800000000000ULL)
#define NOW 100000
#define HOST "192.0.2.2"
#define TARGET "192.0.2.1"
#define ROOM 512

struct box {
	struct cqs_recording recording;
	const char *address;
	u64 zero_ns; /* what its clock showed at the start */
	u64 last_serial;
};

struct qp {
	struct box *box;
	struct cqs_queue_id id;
	struct cqs_qp_info info;
	u64 born_ms;
};

static struct cqs_pool *pool;
static struct cqs_recordings recordings;
static struct cqs_verdict verdict;
static struct cqs_fleet *fleet;

#define copy_of(type, ...) \
	((struct type *)cqs_pool_copy(pool, &(struct type){ __VA_ARGS__ }, sizeof(struct type)))

static inline int begin_scene(void **state)
{
	if (fleet)
		cqs_fleet_free(fleet);
	cqs_pool_free(pool);
	fleet = NULL;
	pool = cqs_pool_new();
	recordings = (struct cqs_recordings){};
	return 0;
}

/* A machine with the watched device rxe0, whose port counts as Soft-RoCE's does. */
static inline struct box *new_box(const char *name, const char *address, u64 ahead_ms)
{
	static const char *const counters[] = { "completer_retry_err", "rcvd_seq_err",
						"out_of_seq_request",  "duplicate_request",
						"rcvd_rnr_err",	       "send_rnr_err",
						"sent_pkts",	       "rcvd_pkts" };
	struct box *box = copy_of(box, .address = address, .zero_ns = START_NS + MS(ahead_ms));
	struct cqs_recording *recording = &box->recording;
	struct cqs_port *port = cqs_list_add(pool, &recording->ports);

	recording->pool = pool;
	recording->host = name;
	recording->read_ns = cqs_known(box->zero_ns + MS(NOW));
	recording->events = cqs_pool_alloc(pool, sizeof(*recording->events));
	*cqs_list_add(pool, &recording->devices) = (struct cqs_device){ "rxe0", true };
	*port = (struct cqs_port){ "rxe0",
				   1,
				   true,
				   "active",
				   cqs_known(4096),
				   .since_ns = cqs_known(box->zero_ns),
				   .time_ns = recording->read_ns };
	port->netdev = "eth0";
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		cqs_list_add(pool, &port->counters)->name = counters[i];
	*cqs_list_add(pool, &recordings) = recording;
	return box;
}

static inline void count(struct box *box, const char *name, u64 from_ms, u64 to_ms, u64 nr)
{
	cqs_list_for_each(counter, &box->recording.ports.at->counters) {
		if (cqs_text_is(counter->name, name))
			*cqs_list_add(pool, &counter->moves) =
				(struct cqs_move){ box->zero_ns + MS(from_ms),
						   box->zero_ns + MS(to_ms), nr };
	}
}

static inline struct cqs_caller caller(const char *function)
{
	struct cqs_frame *frame =
		cqs_frame_share(pool, &(struct cqs_frame){ cqs_pool_text(pool, function),
							   cqs_pool_text(pool, "module") });

	return (struct cqs_caller){ 1, { .frames = cqs_frames_share(pool, &frame, 1) } };
}

/* In order of time. What it returns moves with the next. */
static inline struct cqs_event *log_event(struct box *box, u64 ms, struct cqs_event event)
{
	struct cqs_event *logged = cqs_list_add(pool, &box->recording.events->events);

	*logged = event;
	logged->device = event.device ?: "rxe0";
	logged->count = event.count ?: 1;
	logged->time_ns = box->zero_ns + MS(ms);
	logged->last_time_ns = logged->time_ns + event.last_time_ns;
	logged->ongoing_ns = cqs_known(MS(NOW - ms));
	cqs_event_describe(pool, logged);
	return logged;
}

#define happens(box, ms, name, ...) \
	log_event(box, ms, (struct cqs_event){ .type = name, __VA_ARGS__ })
#define happens_to(qp, ms, name, ...)                                              \
	happens((qp)->box, ms, name, .owner = (qp)->id.owner, .qpn = (qp)->id.qpn, \
		.endpoints = (qp)->info.endpoints, __VA_ARGS__)

static inline void add_number(struct cqs_event *event, const char *name, u64 value, u64 limit)
{
	*cqs_list_add(pool, &event->numbers) =
		(struct cqs_named_amount){ name, { value, { limit, limit } } };
	cqs_event_describe(pool, event);
}

static inline struct qp *new_qp(struct box *box, const char *owner, u64 qpn, u64 born_ms)
{
	return copy_of(qp, box, { "rxe0", owner, cqs_known(++box->last_serial), cqs_known(qpn) },
		       { "rxe",
			 "rc",
			 "rts",
			 { true, true },
			 cqs_known(1),
			 cqs_known(4096),
			 .send_cq = cqs_known(box->last_serial) },
		       born_ms);
}

static inline void point_at(struct qp *qp, const char *address, u64 peer_qpn, u64 port,
			    u64 peer_port)
{
	qp->info.connection = copy_of(cqs_connection, qp->box->address, address,
				      cqs_known(peer_qpn), cqs_known(7), cqs_known(7),
				      cqs_known(14));
	qp->info.endpoints = copy_of(cqs_endpoints, qp->box->address, cqs_known(port), address,
				     cqs_known(peer_port),
				     peer_port == 4420 ? "active" : "passive");
}

static inline void join(struct qp *active, struct qp *passive)
{
	u64 port = 30000 + active->id.serial.value;

	point_at(active, passive->box->address, passive->id.qpn.value, port, 4420);
	point_at(passive, active->box->address, active->id.qpn.value, 4420, port);
}

/* Lists it among the QPs that are there now. */
static inline struct cqs_queue *lives(const struct qp *qp)
{
	struct cqs_queue *row = cqs_list_add(pool, &qp->box->recording.stat.traffic.qps);

	*row = (struct cqs_queue){ qp->id, qp->info };
	row->info.age_ns = cqs_known(MS(NOW - qp->born_ms));
	return row;
}

static inline struct cqs_incident *ends(const struct qp *qp, u64 ms, const char *kind)
{
	struct cqs_incident_list *log = &qp->box->recording.incidents.incidents;
	struct cqs_incident *incident = cqs_list_add(pool, log);

	*incident = (struct cqs_incident){ log->nr, qp->box->zero_ns + MS(ms),
					   qp->id,  qp->info,
					   kind,    .flushed = 10 };
	incident->info.age_ns = cqs_known(MS(ms - qp->born_ms));
	return incident;
}

/* Of a request of 512 bytes that was posted 10 ms before. */
static inline struct cqs_incident *fails(const struct qp *qp, u64 ms, const char *status,
					 const char *opcode)
{
	struct cqs_incident *incident = ends(qp, ms, "error");

	incident->cause = copy_of(cqs_cause, status, opcode, .poster = caller("poster"),
				  .age_ns = cqs_known(MS(10)), .transfer.length = cqs_known(ROOM));
	return incident;
}

static inline struct cqs_outstanding *waits(const struct qp *qp, const char *opcode, u64 nr,
					    u64 age_ms)
{
	struct cqs_outstanding *each = cqs_list_add(pool, &qp->box->recording.pending.pending);

	*each = (struct cqs_outstanding){ qp->id,
					  { opcode, .signalled = true, .count = nr,
					    .age_ns = MS(age_ms), .poster = caller("poster") } };
	return each;
}

/* The codes of the findings, in order. A warning's has a question mark. */
static inline const char *why(void)
{
	struct cqs_texts codes = {};

	if (fleet)
		cqs_fleet_free(fleet);
	fleet = cqs_fleet_join(&recordings);
	verdict = cqs_why(fleet, &(struct cqs_why_options){ CQS_DEFAULT_STUCK_NS });
	cqs_list_for_each(finding, &verdict.findings) {
		assert_true(finding->summary && finding->advice && *finding->advice);
		cqs_texts_add(pool, &codes, "%s%s", finding->code,
			      cqs_finding_is_failure(finding) ? "" : "?");
	}
	return cqs_texts_join(pool, &codes, " ") ?: "";
}

static inline const char *first_text(void)
{
	const struct cqs_finding *first = verdict.findings.at;

	return cqs_pool_format(pool, "%s\n%s\n%s\n%s", first->summary,
			       cqs_texts_join(pool, &first->evidence, "\n") ?: "",
			       first->details.then.text ?: "", first->advice);
}

#define assert_why(codes) assert_string_equal(why(), codes)
#define assert_says(words)                                                    \
	do {                                                                  \
		if (!strstr(first_text(), words))                             \
			fail_msg("'%s' is not in:\n%s", words, first_text()); \
	} while (0)
#define assert_blames(name) \
	assert_string_equal(cqs_stack_consumer(&verdict.findings.at->blamed)->function, name)
#define scene(test) cmocka_unit_test_setup(test, begin_scene)

#endif
