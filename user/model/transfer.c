// SPDX-License-Identifier: GPL-2.0
#include "model/transfer.h"

const struct cqs_type cqs_transfer_type =
	CQS_TYPE(cqs_transfer, CQS_VALUE(cqs_transfer, length, "length", CQS_A_LENGTH),
		 CQS_VALUE(cqs_transfer, num_sge, "num_sge", CQS_A_NUM_SGE),
		 CQS_VALUE(cqs_transfer, lkey, "lkey", CQS_A_LKEY),
		 CQS_VALUE(cqs_transfer, local_place, "local_place", CQS_A_LOCAL_PLACE),
		 CQS_VALUE(cqs_transfer, rkey, "rkey", CQS_A_RKEY),
		 CQS_VALUE(cqs_transfer, remote_place, "remote_place", CQS_A_PLACE),
		 CQS_VALUE(cqs_transfer, access, "access", CQS_A_ACCESS, CQS_OPTIONAL));
