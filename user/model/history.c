// SPDX-License-Identifier: GPL-2.0
#include "model/history.h"

const struct cqs_type cqs_second_type = CQS_TYPE(
	cqs_second, CQS_VALUE(cqs_second, time_ns, "time", CQS_A_TIME, CQS_DATE),
	CQS_VALUE(cqs_second, device, "device", CQS_A_DEVICE),
	CQS_VALUE(cqs_second, owner, "owner", CQS_A_OWNER),
	CQS_VALUE(cqs_second, requests, "requests", CQS_A_COUNT),
	CQS_VALUE(cqs_second, bytes, "bytes", CQS_A_BYTES),
	CQS_VALUE(cqs_second, commands, "commands", CQS_A_COMMANDS),
	CQS_VALUE(cqs_second, errors, "errors", CQS_A_FAILURES),
	CQS_VALUE(cqs_second, max_latency_ns, "max_latency_ns", CQS_A_MAX),
	CQS_VALUE(cqs_second, max_command_latency_ns, "max_command_latency_ns", CQS_A_COMMAND_MAX));
