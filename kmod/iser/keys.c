// SPDX-License-Identifier: GPL-2.0
/* Text key negotiation (RFC 7143 sections 6 and 13, RFC 7145 section 6), for either side. */
#include "iser/keys.h"

#define MAX_KEY_LEN 63
#define MAX_LENGTH ((1 << 24) - 1)

enum form {
	NONE_OF_LIST,
	BOTH_YES,
	EITHER_YES,
	LEAST,
	GREATEST,
	DECLARED_NUMBER,
	DECLARED_YES,
	DECLARED_TEXT,
};

static const struct rule {
	const char *name;
	enum form form;
	u32 if_unsaid;
	u32 ours;
	u32 low;
	u32 high;
} rules[CQS_NR_KEYS] = {
	[CQS_KEY_AUTH_METHOD] = { "AuthMethod", NONE_OF_LIST, 1, 1 },
	[CQS_KEY_HEADER_DIGEST] = { "HeaderDigest", NONE_OF_LIST, 1, 1 },
	[CQS_KEY_DATA_DIGEST] = { "DataDigest", NONE_OF_LIST, 1, 1 },
	[CQS_KEY_RDMA_EXTENSIONS] = { "RDMAExtensions", BOTH_YES, 0, 1 },
	[CQS_KEY_TARGET_SEGMENT] = { "TargetRecvDataSegmentLength", LEAST, 8192, CQS_MAX_SEGMENT,
				     512, MAX_LENGTH },
	[CQS_KEY_INITIATOR_SEGMENT] = { "InitiatorRecvDataSegmentLength", LEAST, 8192,
					CQS_MAX_SEGMENT, 512, MAX_LENGTH },
	[CQS_KEY_MAX_CONNECTIONS] = { "MaxConnections", LEAST, 1, 1, 1, 65535 },
	[CQS_KEY_INITIAL_R2T] = { "InitialR2T", EITHER_YES, 1, 0 },
	[CQS_KEY_IMMEDIATE_DATA] = { "ImmediateData", BOTH_YES, 1, 1 },
	[CQS_KEY_MAX_BURST] = { "MaxBurstLength", LEAST, 262144, CQS_MAX_BLOCK_SIZE, 512,
				MAX_LENGTH },
	[CQS_KEY_FIRST_BURST] = { "FirstBurstLength", LEAST, 65536, 2 * CQS_MAX_SEGMENT, 512,
				  MAX_LENGTH },
	[CQS_KEY_TIME_TO_WAIT] = { "DefaultTime2Wait", GREATEST, 2, 0, 0, 3600 },
	[CQS_KEY_TIME_TO_RETAIN] = { "DefaultTime2Retain", LEAST, 20, 0, 0, 3600 },
	[CQS_KEY_MAX_R2T] = { "MaxOutstandingR2T", LEAST, 1, 1, 1, 65535 },
	[CQS_KEY_PDUS_IN_ORDER] = { "DataPDUInOrder", EITHER_YES, 1, 1 },
	[CQS_KEY_SEQUENCES_IN_ORDER] = { "DataSequenceInOrder", EITHER_YES, 1, 1 },
	[CQS_KEY_RECOVERY_LEVEL] = { "ErrorRecoveryLevel", LEAST, 0, 0, 0, 2 },
	[CQS_KEY_IF_MARKER] = { "IFMarker", BOTH_YES },
	[CQS_KEY_OF_MARKER] = { "OFMarker", BOTH_YES },
	[CQS_KEY_PEER_SEGMENT] = { "MaxRecvDataSegmentLength", DECLARED_NUMBER, 8192,
				   CQS_MAX_SEGMENT, 512, MAX_LENGTH },
	[CQS_KEY_HELLO_REQUIRED] = { "iSERHelloRequired", DECLARED_YES },
	/* The RFC's default is No, but Linux acts as if it had said Yes, and says nothing. */
	[CQS_KEY_SOLICITED_ONLY] = { "TaggedBufferForSolicitedDataOnly", DECLARED_YES, 1 },
	[CQS_KEY_INITIATOR_NAME] = { "InitiatorName", DECLARED_TEXT },
	[CQS_KEY_TARGET_NAME] = { "TargetName", DECLARED_TEXT },
	[CQS_KEY_SESSION_TYPE] = { "SessionType", DECLARED_TEXT }, /* 1 for discovery */
};

/* Declarations that change nothing here, and take no answer. */
static const char *const ignored[] = {
	"InitiatorAlias",	"TargetAlias",	"TargetAddress",
	"TargetPortalGroupTag", "MaxAHSLength", "MaxOutstandingUnexpectedPDUs",
};

struct pair {
	char key[MAX_KEY_LEN + 1];
	const char *value;
};

void cqs_keys_init(struct cqs_keys *keys)
{
	memset(keys, 0, sizeof(*keys));
	for (unsigned int key = 0; key < CQS_NR_KEYS; key++) {
		keys->ours[key] = rules[key].ours;
		keys->value[key] = rules[key].if_unsaid;
	}
}

void cqs_pairs_add(struct cqs_pairs *pairs, const char *format, ...)
{
	u32 room = pairs->size - pairs->len, len;
	va_list args;

	va_start(args, format);
	len = vsnprintf(pairs->text + pairs->len, room, format, args) + 1;
	va_end(args);
	if (len > room)
		pairs->overflowed = true;
	else
		pairs->len += len;
}

static void say(const struct rule *rule, u32 value, struct cqs_pairs *pairs)
{
	if (rule->form == NONE_OF_LIST)
		cqs_pairs_add(pairs, "%s=%s", rule->name, value ? "None" : "Reject");
	else if (rule->form == BOTH_YES || rule->form == EITHER_YES)
		cqs_pairs_add(pairs, "%s=%s", rule->name, value ? "Yes" : "No");
	else
		cqs_pairs_add(pairs, "%s=%u", rule->name, value);
}

void cqs_keys_offer(struct cqs_keys *keys, enum cqs_key key, struct cqs_pairs *pairs)
{
	if ((keys->offered & (1U << key)) ||
	    (cqs_keys_heard(keys, key) && rules[key].form < DECLARED_NUMBER))
		return;
	keys->offered |= 1U << key;
	say(&rules[key], keys->ours[key], pairs);
}

/* Takes the pair at *@text, which must be no padding. False if it is malformed. */
static bool split(const char **text, const char *end, struct pair *pair)
{
	const char *nul = memchr(*text, '\0', end - *text);
	const char *equals = nul ? strchr(*text, '=') : NULL;

	if (!equals || equals == *text || equals - *text > MAX_KEY_LEN)
		return false;
	memcpy(pair->key, *text, equals - *text);
	pair->key[equals - *text] = '\0';
	pair->value = equals + 1;
	*text = nul;
	return true;
}

static bool offers_none(const char *list)
{
	for (;; list++) {
		size_t len = strcspn(list, ",");

		if (len == strlen("None") && !strncmp(list, "None", len))
			return true;
		list += len;
		if (!*list)
			return false;
	}
}

static bool parse(const struct rule *rule, const char *text, u32 *value)
{
	bool is_hex = !strncasecmp(text, "0x", 2);

	switch (rule->form) {
	case NONE_OF_LIST:
		*value = offers_none(text);
		return true;
	case BOTH_YES:
	case EITHER_YES:
	case DECLARED_YES:
		*value = !strcmp(text, "Yes");
		return *value || !strcmp(text, "No");
	case DECLARED_TEXT:
		*value = !strcmp(text, "Discovery");
		return *text && strlen(text) <= CQS_MAX_IQN_LEN;
	default:
		return !kstrtou32(text, is_hex ? 16 : 10, value) && *value >= rule->low &&
		       *value <= rule->high;
	}
}

static u32 settle(const struct rule *rule, u32 ours, u32 theirs)
{
	if (rule->form == BOTH_YES || rule->form == LEAST)
		return min(ours, theirs);
	if (rule->form == EITHER_YES || rule->form == GREATEST)
		return max(ours, theirs);
	return theirs;
}

static bool declines(const char *value)
{
	return !strcmp(value, "NotUnderstood") || !strcmp(value, "Irrelevant") ||
	       !strcmp(value, "Reject");
}

static bool hear_known(struct cqs_keys *keys, enum cqs_key key, const char *text,
		       struct cqs_pairs *answers)
{
	const struct rule *rule = &rules[key];
	bool wants_answer = rule->form < DECLARED_NUMBER && !(keys->offered & (1U << key));
	u32 theirs;

	if (declines(text)) {
		if (key == CQS_KEY_AUTH_METHOD && !strcmp(text, "Reject"))
			keys->value[key] = 0;
		return true;
	}
	if (!parse(rule, text, &theirs)) {
		if (wants_answer)
			cqs_pairs_add(answers, "%s=Reject", rule->name);
		return wants_answer;
	}
	keys->heard |= 1U << key;
	keys->value[key] = settle(rule, keys->ours[key], theirs);
	if (key == CQS_KEY_TARGET_NAME)
		memcpy(keys->target, text, strlen(text) + 1);
	if (wants_answer)
		say(rule, keys->value[key], answers);
	return true;
}

static bool hear(struct cqs_keys *keys, const struct pair *pair, struct cqs_pairs *answers)
{
	for (unsigned int key = 0; key < CQS_NR_KEYS; key++) {
		if (!strcmp(pair->key, rules[key].name))
			return hear_known(keys, key, pair->value, answers);
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(ignored); i++) {
		if (!strcmp(pair->key, ignored[i]))
			return true;
	}
	if (!declines(pair->value))
		cqs_pairs_add(answers, "%s=NotUnderstood", pair->key);
	return true;
}

/* Takes in the peer's answers, and answers its proposals. False if @text breaks the rules. */
bool cqs_keys_hear(struct cqs_keys *keys, const char *text, u32 len, struct cqs_pairs *answers)
{
	struct pair pair;

	for (const char *end = text + len; text < end; text++) {
		if (*text && !(split(&text, end, &pair) && hear(keys, &pair, answers)))
			return false;
	}
	return !answers->overflowed;
}

/* After login the only key is SendTargets. False if @text breaks the rules. */
bool cqs_keys_answer_text(const char *text, u32 len, const char *target, const char *portal,
			  struct cqs_pairs *answers)
{
	struct pair pair;

	for (const char *end = text + len; text < end; text++) {
		if (!*text)
			continue;
		if (!split(&text, end, &pair))
			return false;
		if (strcmp(pair.key, "SendTargets") != 0) {
			cqs_pairs_add(answers, "%s=NotUnderstood", pair.key);
		} else if (!*pair.value || !strcmp(pair.value, "All") ||
			   !strcasecmp(pair.value, target)) {
			cqs_pairs_add(answers, "TargetName=%s", target);
			cqs_pairs_add(answers, "TargetAddress=%s,1", portal);
		}
	}
	return !answers->overflowed;
}
