// SPDX-License-Identifier: GPL-2.0
/* What the harnesses share: cutting up the input, and what must hold of any negotiation. */
#include "fuzz.h"

#define PDU_SEPARATOR 0xff

/* Past the input's end come zeros. */
void take(struct input *input, void *to, size_t size)
{
	size_t there = min(size, input->size);

	memset(to, 0, size);
	memcpy(to, input->bytes, there);
	input->bytes += there;
	input->size -= there;
}

struct cqs_pdu *new_pdu(u32 data_len)
{
	struct cqs_pdu *pdu = calloc(1, CQS_HEADERS_LEN + data_len);

	require(pdu);
	return pdu;
}

/*
 * The five bytes of the header that a login reads, then keys up to a separator. The length follows
 * from that, so a mutation of the keys seldom spoils the PDUs after it.
 */
struct cqs_pdu *take_login_pdu(struct input *input)
{
	struct cqs_pdu *pdu;
	const u8 *end;
	u8 header[5];
	u32 len;

	take(input, header, sizeof(header));
	end = memchr(input->bytes, PDU_SEPARATOR, input->size);
	len = end ? (size_t)(end - input->bytes) : input->size;
	pdu = new_pdu(len);
	pdu->login.flags = header[0];
	pdu->login.min_version = header[1];
	pdu->login.tsih = header[2];
	pdu->login_response.status_class = header[3];
	pdu->login_response.status_detail = header[4];
	cqs_pdu_set_data_len(pdu, len);
	take(input, pdu->data, len);
	take(input, header, 1);
	return pdu;
}

/* Whatever came in, what goes out is whole key=value pairs. */
void check_pairs(const void *text, u32 len)
{
	const char *pair = text, *end = pair + len;

	require(!len || !end[-1]);
	for (; pair < end; pair += strlen(pair) + 1) {
		const char *equals = strchr(pair, '=');

		require(equals && equals != pair && equals[1]);
	}
}

static bool is_segment(u32 len)
{
	return len >= CQS_MIN_SEGMENT && len <= CQS_MAX_SEGMENT;
}

/* Buffers are sized by these. */
static void check_agreed(const u32 *value)
{
	require(is_segment(value[CQS_KEY_TARGET_SEGMENT]));
	require(is_segment(value[CQS_KEY_INITIATOR_SEGMENT]));
	require(value[CQS_KEY_FIRST_BURST] >= CQS_MIN_SEGMENT);
	require(value[CQS_KEY_RDMA_EXTENSIONS] || value[CQS_KEY_SESSION_TYPE]);
	require(value[CQS_KEY_AUTH_METHOD]);
	require(value[CQS_KEY_HEADER_DIGEST] && value[CQS_KEY_DATA_DIGEST]);
	require(value[CQS_KEY_MAX_CONNECTIONS] == 1 && !value[CQS_KEY_RECOVERY_LEVEL]);
	require(!value[CQS_KEY_IF_MARKER] && !value[CQS_KEY_OF_MARKER]);
}

void check_login(const struct cqs_login *login, enum cqs_login_step step,
		 const struct cqs_pdu *sent)
{
	require(cqs_pdu_is_control(sent));
	require(cqs_pdu_fits(sent, CQS_HEADERS_LEN + CQS_MAX_SEGMENT));
	if (step == CQS_LOGIN_FAILED)
		require(login->why && *login->why);
	if (step == CQS_LOGIN_DONE)
		check_agreed(login->keys.value);
	if (step == CQS_LOGIN_GOES_ON) {
		require(login->rounds <= 16);
		check_pairs(sent->data, cqs_pdu_data_len(sent));
	}
}
