// SPDX-License-Identifier: GPL-2.0
/* The initiator's half of a login, against any series of responses. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct cqs_pdu *request = new_pdu(CQS_MAX_SEGMENT);
	enum cqs_login_step step = CQS_LOGIN_GOES_ON;
	struct input input = { bytes, size };
	struct cqs_login login;

	cqs_login_init(&login);
	cqs_login_begin(&login, "iqn.2026-12.invalid.cqscope:initiator", TARGET, request);
	while (input.size && step == CQS_LOGIN_GOES_ON) {
		struct cqs_pdu *response = take_login_pdu(&input);

		step = cqs_login_continue(&login, response, request);
		require(!response->login_response.status_class || step == CQS_LOGIN_FAILED);
		free(response);
		check_login(&login, step, request);
	}
	/* The target cannot turn the session into one that needs no RDMA. */
	if (step == CQS_LOGIN_DONE)
		require(login.keys.value[CQS_KEY_RDMA_EXTENSIONS]);
	free(request);
	return 0;
}
