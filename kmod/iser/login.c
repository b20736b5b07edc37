// SPDX-License-Identifier: GPL-2.0
/* The login phase (RFC 7143 section 6.3), without authentication: the target's part, then ours. */
#include "iser/login.h"

#define MAX_ROUNDS 16

#define OPERATIONAL ISCSI_OP_PARMS_NEGOTIATION_STAGE
#define FULL_FEATURE ISCSI_FULL_FEATURE_PHASE

#define TOO_MANY_KEYS "the answers to the keys do not fit in a PDU"

static const char *const initiator_errors[] = {
	[ISCSI_LOGIN_STATUS_INIT_ERR] = "the target found the request faulty",
	[ISCSI_LOGIN_STATUS_AUTH_FAILED] =
		"the target wants authentication, which is not supported",
	[ISCSI_LOGIN_STATUS_TGT_FORBIDDEN] = "the target does not admit this initiator's name",
	[ISCSI_LOGIN_STATUS_TGT_NOT_FOUND] = "there is no target of this name",
	[ISCSI_LOGIN_STATUS_TGT_REMOVED] = "the target has been removed",
	[ISCSI_LOGIN_STATUS_NO_VERSION] = "the two sides share no version of iSCSI",
	[ISCSI_LOGIN_STATUS_ISID_ERROR] = "the target has too many connections",
	[ISCSI_LOGIN_STATUS_MISSING_FIELDS] = "a name is missing from the request",
	[ISCSI_LOGIN_STATUS_CONN_ADD_FAILED] = "the connection cannot join that session",
	[ISCSI_LOGIN_STATUS_NO_SESSION_TYPE] = "the target does not offer this type of session",
	[ISCSI_LOGIN_STATUS_NO_SESSION] = "there is no such session to join",
	[ISCSI_LOGIN_STATUS_INVALID_REQUEST] = "the request is not valid during login",
};

void cqs_login_init(struct cqs_login *login)
{
	memset(login, 0, sizeof(*login));
	cqs_keys_init(&login->keys);
}

static struct cqs_pairs pairs_of(struct cqs_pdu *pdu)
{
	return (struct cqs_pairs){ .text = (char *)pdu->data, .size = CQS_MAX_SEGMENT };
}

static bool is_discovery(const struct cqs_login *login)
{
	return login->keys.value[CQS_KEY_SESSION_TYPE];
}

/* Takes in @pdu's keys, or keeps them until their end has come. Sets why if it returns false. */
static bool take_keys(struct cqs_login *login, const struct cqs_pdu *pdu, struct cqs_pairs *answers)
{
	bool was_discovery = is_discovery(login);
	u32 len = cqs_pdu_data_len(pdu);

	login->why = "the negotiation does not end";
	if (++login->rounds > MAX_ROUNDS || len > sizeof(login->text) - login->len)
		return false;
	memcpy(login->text + login->len, pdu->data, len);
	login->len += len;
	if (pdu->any.flags & ISCSI_FLAG_LOGIN_CONTINUE)
		return true;

	len = login->len;
	login->len = 0;
	login->why = "the keys are malformed";
	if (!cqs_keys_hear(&login->keys, login->text, len, answers))
		return false;
	login->why = "the peer changed the type of the session";
	return !login->introduced || is_discovery(login) == was_discovery;
}

static enum cqs_login_step fail(struct cqs_login *login, const char *why)
{
	login->why = why;
	return CQS_LOGIN_FAILED;
}

static enum cqs_login_step refuse(struct cqs_login *login, struct cqs_pdu *response, u8 detail,
				  const char *why)
{
	response->login_response.flags = 0;
	response->login_response.status_class = ISCSI_STATUS_CLS_INITIATOR_ERR;
	response->login_response.status_detail = detail;
	return fail(login, why ?: initiator_errors[detail]);
}

static bool stages_are_valid(const struct cqs_login *login, u8 flags)
{
	u8 stage = ISCSI_LOGIN_CURRENT_STAGE(flags), next = ISCSI_LOGIN_NEXT_STAGE(flags);

	if (stage > OPERATIONAL || (login->rounds && stage != login->stage))
		return false;
	if (!(flags & ISCSI_FLAG_LOGIN_TRANSIT))
		return true;
	return !(flags & ISCSI_FLAG_LOGIN_CONTINUE) && next > stage &&
	       (next == OPERATIONAL || next == FULL_FEATURE);
}

/* A status detail, or -1 if the keys so far are acceptable. */
static int objection(const struct cqs_login *login, const char *target)
{
	const struct cqs_keys *keys = &login->keys;

	if (!cqs_keys_heard(keys, CQS_KEY_INITIATOR_NAME) ||
	    (!is_discovery(login) && !cqs_keys_heard(keys, CQS_KEY_TARGET_NAME)))
		return ISCSI_LOGIN_STATUS_MISSING_FIELDS;
	if (!is_discovery(login) && strcasecmp(keys->target, target) != 0)
		return ISCSI_LOGIN_STATUS_TGT_NOT_FOUND;
	return keys->value[CQS_KEY_AUTH_METHOD] ? -1 : ISCSI_LOGIN_STATUS_AUTH_FAILED;
}

/* Why the session cannot run with what was agreed, or NULL. */
static const char *obstacle(const struct cqs_login *login)
{
	const u32 *value = login->keys.value;

	if (!is_discovery(login) && !value[CQS_KEY_RDMA_EXTENSIONS])
		return "the peer did not agree to RDMAExtensions";
	if (!value[CQS_KEY_HEADER_DIGEST] || !value[CQS_KEY_DATA_DIGEST])
		return "the peer insists on digests, which iSER does not have";
	return value[CQS_KEY_HELLO_REQUIRED] ? "iSER Hello messages are not supported" : NULL;
}

enum cqs_login_step cqs_login_answer(struct cqs_login *login, const char *target,
				     const struct cqs_pdu *request, struct cqs_pdu *response)
{
	struct cqs_pairs answers = pairs_of(response);
	u8 flags = request->login.flags;
	int detail;

	cqs_pdu_begin(response, ISCSI_OP_LOGIN_RSP, request->login.itt);
	memcpy(response->login_response.isid, request->login.isid, sizeof(request->login.isid));
	if (request->login.min_version)
		return refuse(login, response, ISCSI_LOGIN_STATUS_NO_VERSION, NULL);
	if (request->login.tsih)
		return refuse(login, response, ISCSI_LOGIN_STATUS_NO_SESSION, NULL);
	if (!stages_are_valid(login, flags))
		return refuse(login, response, ISCSI_LOGIN_STATUS_INVALID_REQUEST, NULL);
	login->stage = ISCSI_LOGIN_CURRENT_STAGE(flags);
	response->login_response.flags = login->stage << 2;
	if (!take_keys(login, request, &answers))
		return refuse(login, response, ISCSI_LOGIN_STATUS_INIT_ERR, login->why);
	if (flags & ISCSI_FLAG_LOGIN_CONTINUE)
		return CQS_LOGIN_GOES_ON;
	detail = objection(login, target);
	if (detail >= 0)
		return refuse(login, response, detail, NULL);

	if (!login->introduced && !is_discovery(login))
		cqs_pairs_add(&answers, "TargetPortalGroupTag=1");
	login->introduced = true;
	if (cqs_keys_heard(&login->keys, CQS_KEY_PEER_SEGMENT))
		cqs_keys_offer(&login->keys, CQS_KEY_PEER_SEGMENT, &answers);
	if (answers.overflowed)
		return refuse(login, response, ISCSI_LOGIN_STATUS_INIT_ERR, TOO_MANY_KEYS);
	if (flags & ISCSI_FLAG_LOGIN_TRANSIT) {
		login->stage = ISCSI_LOGIN_NEXT_STAGE(flags);
		response->login_response.flags |= ISCSI_FLAG_LOGIN_TRANSIT | login->stage;
	}
	if (login->stage == FULL_FEATURE && obstacle(login))
		return refuse(login, response, ISCSI_LOGIN_STATUS_INIT_ERR, obstacle(login));
	cqs_pdu_set_data_len(response, answers.len);
	return login->stage == FULL_FEATURE ? CQS_LOGIN_DONE : CQS_LOGIN_GOES_ON;
}

/* Turns the answer that would have ended a login into a refusal. */
enum cqs_login_step cqs_login_lack_room(struct cqs_login *login, struct cqs_pdu *response)
{
	refuse(login, response, ISCSI_LOGIN_STATUS_NO_RESOURCES,
	       "there is no memory for its buffers");
	response->login_response.status_class = ISCSI_STATUS_CLS_TARGET_ERR;
	cqs_pdu_set_data_len(response, 0);
	return CQS_LOGIN_FAILED;
}

static void ask(struct cqs_pdu *request, u32 len, bool transit)
{
	cqs_pdu_begin(request, ISCSI_OP_LOGIN | ISCSI_OP_IMMEDIATE, 0);
	request->login.flags = OPERATIONAL << 2 |
			       (transit ? ISCSI_FLAG_LOGIN_TRANSIT | FULL_FEATURE : 0);
	cqs_pdu_set_data_len(request, len);
}

/* With no secret to offer it skips the security stage, as open-iscsi does and tgt relies on. */
void cqs_login_begin(struct cqs_login *login, const char *initiator, const char *target,
		     struct cqs_pdu *request)
{
	struct cqs_pairs pairs = pairs_of(request);

	cqs_pairs_add(&pairs, "InitiatorName=%s", initiator);
	cqs_pairs_add(&pairs, "TargetName=%s", target);
	cqs_pairs_add(&pairs, "SessionType=Normal");
	login->introduced = true;
	login->stage = OPERATIONAL;
	for (unsigned int key = CQS_KEY_HEADER_DIGEST; key <= CQS_LAST_OFFERED_KEY; key++)
		cqs_keys_offer(&login->keys, key, &pairs);
	ask(request, pairs.len, true);
}

static const char *refusal(const struct iscsi_login_rsp *response)
{
	if (response->status_class == ISCSI_STATUS_CLS_REDIRECT)
		return "the target has moved to another address";
	if (response->status_class != ISCSI_STATUS_CLS_INITIATOR_ERR)
		return response->status_detail == ISCSI_LOGIN_STATUS_NO_RESOURCES ?
			       "the target has no room: it is out of resources" :
			       "the target is unavailable: check its name, and that it is enabled";
	return initiator_errors[response->status_detail < ARRAY_SIZE(initiator_errors) ?
					response->status_detail :
					ISCSI_LOGIN_STATUS_INIT_ERR];
}

enum cqs_login_step cqs_login_continue(struct cqs_login *login, const struct cqs_pdu *response,
				       struct cqs_pdu *request)
{
	struct cqs_pairs pairs = pairs_of(request);
	u8 flags = response->login_response.flags;

	if (response->login_response.status_class)
		return fail(login, refusal(&response->login_response));
	if (!stages_are_valid(login, flags))
		return fail(login, "the target's answer is for the wrong stage");
	if (!take_keys(login, response, &pairs))
		return CQS_LOGIN_FAILED;
	if (!login->keys.value[CQS_KEY_AUTH_METHOD])
		return fail(login, initiator_errors[ISCSI_LOGIN_STATUS_AUTH_FAILED]);
	if (flags & ISCSI_FLAG_LOGIN_TRANSIT)
		login->stage = ISCSI_LOGIN_NEXT_STAGE(flags);
	if (login->stage == FULL_FEATURE)
		return obstacle(login) ? fail(login, obstacle(login)) : CQS_LOGIN_DONE;

	if (pairs.overflowed)
		return fail(login, TOO_MANY_KEYS);
	ask(request, pairs.len, !(flags & ISCSI_FLAG_LOGIN_CONTINUE));
	return CQS_LOGIN_GOES_ON;
}
