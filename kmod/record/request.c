// SPDX-License-Identifier: GPL-2.0
#include "record/request.h"

const char *const cqs_opcode_names[CQS_NR_OPCODES] = {
#define X(opcode, name) name,
	CQS_OPCODES(X)
#undef X
};

const char *const cqs_counter_names[CQS_NR_COUNTERS + 1] = { [CQS_CANDIDATE] = "candidate",
#define X(name, key, help) [CQS_##name] = (key),
							     CQS_COUNTERS(X)
#undef X
};

void cqs_counters_add(struct cqs_counters *sum, const struct cqs_counters *more)
{
	for (unsigned int i = 0; i < CQS_NR_COUNTERS; i++)
		sum->count[i] += more->count[i];
	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++) {
		sum->posted[i] += more->posted[i];
		sum->bytes[i] += more->bytes[i];
	}
}

u64 cqs_counters_posted(const struct cqs_counters *counters)
{
	u64 sum = 0;

	for (unsigned int i = 0; i < CQS_NR_OPCODES; i++)
		sum += counters->posted[i];
	return sum;
}
