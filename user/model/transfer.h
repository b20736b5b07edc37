/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that a work request names. */
#ifndef CQS_MODEL_TRANSFER_H
#define CQS_MODEL_TRANSFER_H

#include "model/fields.h"

/*
 * A request has those that its opcode uses, and none in an older capture. A place is the low
 * CQS_PLACE_BITS of an address.
 */
struct cqs_transfer {
	struct cqs_optional_number length; /* of its entries, or of the range that it registers */
	struct cqs_optional_number num_sge;
	struct cqs_optional_number lkey; /* of its first entry, as is the next */
	struct cqs_optional_number local_place;
	struct cqs_optional_number rkey; /* that it uses at the peer, registers or invalidates */
	struct cqs_optional_number remote_place;
	const char *access; /* that it registers, as in struct cqs_key */
};

extern const struct cqs_type cqs_transfer_type;

#endif
