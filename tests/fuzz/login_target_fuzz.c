// SPDX-License-Identifier: GPL-2.0
/* The target's half of a login, against any series of requests. */
#include "fuzz.h"

static void check_admitted(const struct cqs_keys *keys)
{
	require(cqs_keys_heard(keys, CQS_KEY_INITIATOR_NAME));
	require(keys->value[CQS_KEY_SESSION_TYPE] || !strcasecmp(keys->target, TARGET));
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct cqs_pdu *response = new_pdu(CQS_MAX_SEGMENT);
	enum cqs_login_step step = CQS_LOGIN_GOES_ON;
	struct input input = { bytes, size };
	struct cqs_login login;
	bool has_tag = false;

	cqs_login_init(&login);
	while (input.size && step == CQS_LOGIN_GOES_ON) {
		struct cqs_pdu *request = take_login_pdu(&input);

		step = cqs_login_answer(&login, TARGET, request, response);
		free(request);
		check_login(&login, step, response);
		check_pairs(response->data, cqs_pdu_data_len(response));
		require(!!response->login_response.status_class == (step == CQS_LOGIN_FAILED));
		has_tag |= !!memmem(response->data, cqs_pdu_data_len(response),
				    "TargetPortalGroupTag=1", sizeof("TargetPortalGroupTag=1"));
	}
	if (step == CQS_LOGIN_DONE) {
		check_admitted(&login.keys);
		require(has_tag || login.keys.value[CQS_KEY_SESSION_TYPE]);
	}
	free(response);
	return 0;
}
