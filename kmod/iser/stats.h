/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_STATS_H
#define CQS_STATS_H

#include <linux/percpu.h>

#include "callchain/walk.h"

enum cqs_side {
	CQS_INITIATOR,
	CQS_TARGET,
	CQS_NR_SIDES
};

enum cqs_severity {
	CQS_HARMLESS, /* only counted */
	CQS_SPOILS, /* fails the load, but the connection still works */
	CQS_SYMPTOM, /* ends the connection, and usually has a cause that says more */
	CQS_FATAL,
};

/* The error branches of both sides' handlers. */
#define CQS_BRANCHES(X)                               \
	X(WC_ERROR, "wc_error", FATAL)                \
	X(WC_FLUSH, "wc_flush", SYMPTOM)              \
	X(SHORT_PDU, "short_pdu", FATAL)              \
	X(BAD_OPCODE, "bad_opcode", FATAL)            \
	X(POST_FAILED, "post_failed", FATAL)          \
	X(BAD_LENGTH, "bad_length", FATAL)            \
	X(BAD_OFFSET, "bad_offset", FATAL)            \
	X(BAD_TAG, "bad_tag", FATAL)                  \
	X(BAD_STAG, "bad_stag", FATAL)                \
	X(BAD_SEQUENCE, "bad_sequence", FATAL)        \
	X(BAD_LBA, "bad_lba", HARMLESS)               \
	X(UNSUPPORTED, "unsupported", HARMLESS)       \
	X(RETRIED, "retried", HARMLESS)               \
	X(COMMAND_FAILED, "command_failed", SPOILS)   \
	X(MISCOMPARE, "miscompare", SPOILS)           \
	X(REJECTED, "rejected", FATAL)                \
	X(LOGIN_FAILED, "login_failed", SPOILS)       \
	X(TIMEOUT, "timeout", FATAL)                  \
	X(CONNECT_FAILED, "connect_failed", SYMPTOM)  \
	X(TOO_MANY, "too_many_connections", HARMLESS) \
	X(NO_RESOURCES, "no_resources", FATAL)        \
	X(DISCONNECTED, "disconnected", SYMPTOM)      \
	X(ASYNC_EVENT, "async_event", SYMPTOM)

enum cqs_branch {
#define X(name, key, severity) CQS_ERR_##name,
	CQS_BRANCHES(X)
#undef X
	CQS_NR_BRANCHES
};

struct cqs_side_stats {
	u64 commands; /* SCSI READs and WRITEs */
	u64 completions;
	u64 errors[CQS_NR_BRANCHES];
};

DECLARE_PER_CPU(struct cqs_side_stats[CQS_NR_SIDES], cqs_iser_stats);

extern const char *const cqs_side_names[CQS_NR_SIDES];
extern const char *const cqs_branch_names[CQS_NR_BRANCHES];

void cqs_iser_count_error(enum cqs_side side, enum cqs_branch branch, struct cqs_origin origin);
void cqs_iser_read(enum cqs_side side, struct cqs_side_stats *stats);
void cqs_iser_identify(u32 number, const char **side, const char **branch);
void cqs_iser_reset(void);

#endif
