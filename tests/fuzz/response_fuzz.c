// SPDX-License-Identifier: GPL-2.0
/* A Send as it arrives: whatever cqs_pdu_fits() lets through can be read, and put in words. */
#include "fuzz.h"
#include "iser/scsi.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	struct cqs_pdu *pdu;

	if (size < CQS_HEADERS_LEN)
		return 0;
	pdu = new_pdu(size - CQS_HEADERS_LEN);
	memcpy(pdu, bytes, size);
	if (cqs_pdu_is_control(pdu) && cqs_pdu_fits(pdu, size)) {
		const char *words = cqs_scsi_explain(pdu->response.cmd_status, cqs_scsi_sense(pdu));

		require(cqs_pdu_data_len(pdu) <= size - CQS_HEADERS_LEN);
		require(words && *words);
	}
	free(pdu);
	return 0;
}
