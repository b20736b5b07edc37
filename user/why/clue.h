/* SPDX-License-Identifier: GPL-2.0 */
/* A clue is what one rule makes of one QP or event. merge.c turns the clues into findings. */
#ifndef CQS_CLUE_H
#define CQS_CLUE_H

#include "util/units.h"
#include "why/why.h"

/* The code of a QP that was closed, or failed only because its peer left. It is never a finding. */
#define CQS_FOUND_NOTHING CQS_NR_FINDING_CODES

/* Ports are sampled, so a QP can feel a change before the log has it. */
#define CQS_SAMPLE_LAG (2 * NSEC_PER_SEC)

struct cqs_inquiry {
	struct cqs_pool *pool;
	const struct cqs_fleet *fleet;
	const struct cqs_why_options *options;
	CQS_LIST_OF(struct cqs_clue *) clues;
};

struct cqs_clue {
	struct cqs_inquiry *inquiry;
	enum cqs_finding_code code;
	struct cqs_machine *machine; /* the finding's times are by its clock */
	const struct cqs_end *end; /* may be NULL */
	u64 port; /* 0 if it is not known */
	u64 bears_until_ns; /* if it explains what comes after its own last time */
	bool needs_victim; /* it is a finding only if it explains another clue */
	struct cqs_finding finding; /* clues with one code and signature have one cause */
};

/* Each fills in where and when it was. */
struct cqs_clue *cqs_clue_of_machine(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				     struct cqs_machine *machine, u64 time_ns);
struct cqs_clue *cqs_clue_of_event(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				   struct cqs_machine *machine, const struct cqs_event *event);

/* It lasts from @time_ns until the incident of @end, or else until now. */
struct cqs_clue *cqs_clue_of_end(struct cqs_inquiry *inquiry, enum cqs_finding_code code,
				 const struct cqs_end *end, u64 time_ns);

void cqs_clue_goes_on(struct cqs_clue *clue);

#define cqs_clue_format(clue, ...) cqs_pool_format((clue)->inquiry->pool, __VA_ARGS__)
#define cqs_clue_sum_up(clue, ...) ((clue)->finding.summary = cqs_clue_format(clue, __VA_ARGS__))
#define cqs_clue_advise(clue, ...) ((clue)->finding.advice = cqs_clue_format(clue, __VA_ARGS__))
#define cqs_clue_sign(clue, ...) ((clue)->finding.signature = cqs_clue_format(clue, __VA_ARGS__))
#define cqs_clue_note(clue, ...) \
	cqs_texts_add((clue)->inquiry->pool, &(clue)->finding.evidence, __VA_ARGS__)

/* Shows a chain after the words @role. The first that is shown is the one most to blame. */
void cqs_clue_show(struct cqs_clue *clue, const struct cqs_machine *machine,
		   const struct cqs_caller *caller, const char *role);

/* If its peer is in no recording, notes that a capture from there would tell @what. */
void cqs_clue_ask_peer(struct cqs_clue *clue, const char *what);

/* The first function of a chain that is not the RDMA core's, or @fallback. */
const char *cqs_function_of(const struct cqs_inquiry *inquiry, const struct cqs_machine *machine,
			    const struct cqs_caller *caller, const char *fallback);

/* "rxe0", or "rxe0 of HOST" if there are several machines. */
const char *cqs_device_text(const struct cqs_inquiry *inquiry, const struct cqs_machine *machine,
			    const char *device);

/* "nvme_rdma on rxe1 QP 23". Without an end, the peer is named by its address. */
const char *cqs_end_text(const struct cqs_inquiry *inquiry, const struct cqs_end *end);
const char *cqs_peer_text(const struct cqs_inquiry *inquiry, const struct cqs_end *end);
const char *cqs_actor_text(const struct cqs_inquiry *inquiry, const struct cqs_machine *machine,
			   const struct cqs_event *event);

/* "rdma_read of 64 KiB". @opcode is NULL for a request that was not seen. */
const char *cqs_request_text(struct cqs_pool *pool, const char *opcode,
			     const struct cqs_transfer *transfer);

/* Exact, since a fault can lie in one byte. */
const char *cqs_bytes_text(struct cqs_pool *pool, u64 bytes);

/* Names the same two addresses from either end. */
const char *cqs_link_text(struct cqs_pool *pool, const char *one, const char *other);

#endif
