/* SPDX-License-Identifier: GPL-2.0 */
/* Each buffer here is allocated at its exact size, so that ASan sees one byte too many. */
#ifndef CQS_FUZZ_H
#define CQS_FUZZ_H

#include "iser/login.h"

#define TARGET "iqn.2026-12.invalid.cqscope:fuzz"

#define require(condition)                                                                      \
	do {                                                                                    \
		if (!(condition)) {                                                             \
			fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                                \
		}                                                                               \
	} while (0)

struct input {
	const u8 *bytes;
	size_t size;
};

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

void take(struct input *input, void *to, size_t size);
struct cqs_pdu *new_pdu(u32 data_len);
struct cqs_pdu *take_login_pdu(struct input *input);
void check_pairs(const void *text, u32 len);
void check_login(const struct cqs_login *login, enum cqs_login_step step,
		 const struct cqs_pdu *sent);

#endif
