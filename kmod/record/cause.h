/* SPDX-License-Identifier: GPL-2.0 */
/* Which requests a failed completion can be for. It names only a wr_id, and many can share one. */
#ifndef CQS_CAUSE_H
#define CQS_CAUSE_H

#include "record/request.h"

#define CQS_MAX_CANDIDATES 4

/* How the driver departs from the rules of the verbs. */
enum {
	/* It reports an error on the oldest send without a completion, whichever failed. */
	CQS_BLAMES_OLDEST = 1 << 0,
	/* An unsignalled registration is carried out inside the post, and never completes. */
	CQS_REGISTERS_AT_POST = 1 << 1,
	/* It uses the statuses of a remote refusal for faulty receives too. */
	CQS_REFUSES_RECEIVES = 1 << 2,
	/* As CQS_BLAMES_OLDEST, but the one that failed is not behind a signalled send. */
	CQS_BLAMES_UNSIGNALLED = 1 << 3,
};

/* Its user sets the first three, and zeroes the rest. */
struct cqs_cause {
	u32 status;
	u32 vendor_err;
	u32 quirks;
	u32 nr_candidates; /* 0 if the post was not seen */
	u32 nr_unlisted; /* further requests, for which there was no room or time */
	u16 nr_alike; /* further requests of a candidate's opcode and chain, with other memory */
	u8 has_other_keys; /* they and the candidates do not all use one key */
	u64 last_send; /* the number of the latest send that it may be */
	struct cqs_request candidates[CQS_MAX_CANDIDATES]; /* no two have one opcode and chain */
};

static inline bool cqs_cause_is_ambiguous(const struct cqs_cause *cause)
{
	return cause->nr_candidates > 1 || cause->nr_unlisted;
}

/* Is the first candidate's memory surely that of the request that failed? */
static inline bool cqs_cause_is_exact(const struct cqs_cause *cause)
{
	return !cqs_cause_is_ambiguous(cause) && !cause->nr_alike;
}

bool cqs_cause_fits(const struct cqs_cause *cause, const struct cqs_request *request);
void cqs_cause_add(struct cqs_cause *cause, const struct cqs_request *request);
const struct cqs_request *cqs_cause_lists(const struct cqs_cause *cause,
					  const struct cqs_request *request);

struct cqs_blamed_key {
	u32 key;
	bool is_known;
	bool is_remote;
};

struct cqs_blamed_key cqs_cause_key(const struct cqs_cause *cause,
				    const struct cqs_request *request);

#endif
