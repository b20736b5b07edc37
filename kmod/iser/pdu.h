/* SPDX-License-Identifier: GPL-2.0 */
/* What travels in a Send: RFC 7145's header, RFC 7143's, and a data segment. */
#ifndef CQS_PDU_H
#define CQS_PDU_H

#include "iser/pure.h"

struct cqs_pdu {
	struct iser_ctrl iser;
	union {
		struct iscsi_hdr any;
		struct iscsi_scsi_req command;
		struct iscsi_scsi_rsp response;
		struct iscsi_data data_out;
		struct iscsi_login_req login;
		struct iscsi_login_rsp login_response;
		struct iscsi_logout logout;
		struct iscsi_nopout nop_out;
		struct iscsi_nopin nop_in;
		struct iscsi_text text;
		struct iscsi_text_rsp text_response;
		struct iscsi_tm management;
		struct iscsi_tm_rsp management_response;
		struct iscsi_async async;
		struct iscsi_reject reject;
	};
	u8 data[];
};

#define CQS_HEADERS_LEN ((u32)sizeof(struct cqs_pdu))

/* A data segment's limit during login, and the most that is ever negotiated here. */
#define CQS_MAX_SEGMENT 8192
#define CQS_MIN_SEGMENT 512

#define CQS_NO_TAG cpu_to_be32(ISCSI_RESERVED_TAG)

static inline bool cqs_pdu_is_control(const struct cqs_pdu *pdu)
{
	return (pdu->iser.flags & 0xf0) == ISCSI_CTRL;
}

static inline u8 cqs_pdu_opcode(const struct cqs_pdu *pdu)
{
	return pdu->any.opcode & ISCSI_OPCODE_MASK;
}

static inline u32 cqs_pdu_data_len(const struct cqs_pdu *pdu)
{
	return get_unaligned_be24(pdu->any.dlength);
}

/* Is all that @pdu claims within the @received bytes? Additional headers are not supported. */
static inline bool cqs_pdu_fits(const struct cqs_pdu *pdu, u32 received)
{
	return !pdu->any.hlength && CQS_HEADERS_LEN + cqs_pdu_data_len(pdu) <= received;
}

static inline void cqs_pdu_begin(struct cqs_pdu *pdu, u8 opcode, itt_t itt)
{
	memset(pdu, 0, sizeof(*pdu));
	pdu->iser.flags = ISCSI_CTRL;
	pdu->any.opcode = opcode;
	pdu->any.flags = ISCSI_FLAG_CMD_FINAL;
	pdu->any.itt = itt;
}

static inline void cqs_pdu_set_data_len(struct cqs_pdu *pdu, u32 len)
{
	put_unaligned_be24(len, pdu->any.dlength);
}

#endif
