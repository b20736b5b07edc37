/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_LOGIN_H
#define CQS_LOGIN_H

#include "iser/keys.h"

enum cqs_login_step {
	CQS_LOGIN_GOES_ON,
	CQS_LOGIN_DONE,
	CQS_LOGIN_FAILED,
};

struct cqs_login {
	struct cqs_keys keys;
	const char *why; /* it failed */
	u8 stage;
	u8 rounds;
	bool introduced; /* the first keys, which fix the type of the session, have passed */
	u32 len;
	char text[CQS_MAX_SEGMENT]; /* gathered from PDUs that are marked as continued */
};

void cqs_login_init(struct cqs_login *login);

/*
 * Each takes a PDU that fits what was received, and fills in one with room for CQS_MAX_SEGMENT,
 * all but its sequence numbers and the initiator's session id.
 */
enum cqs_login_step cqs_login_answer(struct cqs_login *login, const char *target,
				     const struct cqs_pdu *request, struct cqs_pdu *response);
enum cqs_login_step cqs_login_lack_room(struct cqs_login *login, struct cqs_pdu *response);
void cqs_login_begin(struct cqs_login *login, const char *initiator, const char *target,
		     struct cqs_pdu *request);
enum cqs_login_step cqs_login_continue(struct cqs_login *login, const struct cqs_pdu *response,
				       struct cqs_pdu *request);

#endif
