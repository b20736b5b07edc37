/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_KEYS_H
#define CQS_KEYS_H

#include "iser/pdu.h"
#include "uapi/cqscope.h"

enum cqs_key {
	CQS_KEY_AUTH_METHOD, /* for these three, the value is 1 if "None" is agreed */
	CQS_KEY_HEADER_DIGEST,
	CQS_KEY_DATA_DIGEST,
	CQS_KEY_RDMA_EXTENSIONS,
	CQS_KEY_TARGET_SEGMENT,
	CQS_KEY_INITIATOR_SEGMENT,
	CQS_KEY_MAX_CONNECTIONS,
	CQS_KEY_INITIAL_R2T,
	CQS_KEY_IMMEDIATE_DATA,
	CQS_KEY_MAX_BURST,
	CQS_KEY_FIRST_BURST,
	CQS_KEY_TIME_TO_WAIT,
	CQS_KEY_TIME_TO_RETAIN,
	CQS_KEY_MAX_R2T,
	CQS_KEY_PDUS_IN_ORDER,
	CQS_KEY_SEQUENCES_IN_ORDER,
	CQS_KEY_RECOVERY_LEVEL,
	CQS_LAST_OFFERED_KEY = CQS_KEY_RECOVERY_LEVEL,
	CQS_KEY_IF_MARKER,
	CQS_KEY_OF_MARKER,
	CQS_KEY_PEER_SEGMENT,
	CQS_KEY_HELLO_REQUIRED,
	CQS_KEY_SOLICITED_ONLY,
	CQS_KEY_INITIATOR_NAME,
	CQS_KEY_TARGET_NAME,
	CQS_KEY_SESSION_TYPE,
	CQS_NR_KEYS
};

/* One side's view of a negotiation. */
struct cqs_keys {
	u32 ours[CQS_NR_KEYS];
	u32 value[CQS_NR_KEYS];
	u32 offered; /* a bit for each key that this side has proposed */
	u32 heard;
	char target[CQS_MAX_IQN_LEN + 1];
};

/* key=value pairs being written. */
struct cqs_pairs {
	char *text;
	u32 len;
	u32 size;
	bool overflowed;
};

void cqs_keys_init(struct cqs_keys *keys);
void cqs_keys_offer(struct cqs_keys *keys, enum cqs_key key, struct cqs_pairs *pairs);
bool cqs_keys_hear(struct cqs_keys *keys, const char *text, u32 len, struct cqs_pairs *answers);
bool cqs_keys_answer_text(const char *text, u32 len, const char *target, const char *portal,
			  struct cqs_pairs *answers);

__printf(2, 3) void cqs_pairs_add(struct cqs_pairs *pairs, const char *format, ...);

static inline bool cqs_keys_heard(const struct cqs_keys *keys, enum cqs_key key)
{
	return keys->heard & (1U << key);
}

#endif
