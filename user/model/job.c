// SPDX-License-Identifier: GPL-2.0
#include "model/job.h"

#define SETTING(member, key, attribute) \
	CQS_VALUE(cqs_job_settings, member, key, attribute, CQS_OPTIONAL)

/* The attributes are those of the request that starts the job. */
const struct cqs_type cqs_job_settings_type = CQS_TYPE(
	cqs_job_settings, SETTING(address, "address", 0), SETTING(scope, "scope", CQS_A_SCOPE),
	SETTING(port, "port", CQS_A_PORT), SETTING(source, "source", 0),
	SETTING(device, "device", CQS_A_DEVICE),
	CQS_VALUE(cqs_job_settings, soft, "soft", 0, CQS_IF_TRUE),
	SETTING(target, "target", CQS_A_TARGET_NAME),
	SETTING(initiator, "initiator", CQS_A_INITIATOR_NAME), SETTING(lun, "lun", CQS_A_LUN),
	SETTING(size, "size", CQS_A_SIZE), SETTING(rw, "rw", 0),
	SETTING(read_percent, "read_percent", CQS_A_READ_PERCENT),
	SETTING(block_size, "bs", CQS_A_BLOCK_SIZE), SETTING(depth, "depth", CQS_A_DEPTH),
	SETTING(connections, "connections", CQS_A_CONNECTIONS), SETTING(rate, "rate", CQS_A_RATE),
	SETTING(seed, "seed", CQS_A_SEED), SETTING(ios, "ios", CQS_A_IOS),
	SETTING(duration_ns, "duration_ns", CQS_A_DURATION),
	SETTING(warmup_ns, "warmup_ns", CQS_A_WARMUP),
	SETTING(timeout_ns, "timeout_ns", CQS_A_TIMEOUT),
	SETTING(sequential, "sequential", CQS_A_SEQUENTIAL),
	SETTING(verify, "verify", CQS_A_VERIFY), SETTING(overwrite, "overwrite", CQS_A_OVERWRITE),
	SETTING(local_invalidate, "local_invalidate", CQS_A_LOCAL_INVALIDATE),
	SETTING(fault, "fault", 0), SETTING(fault_at, "fault_at", CQS_A_FAULT_AT),
	SETTING(fault_every, "fault_every", CQS_A_FAULT_EVERY),
	SETTING(delay_ns, "delay_ns", CQS_A_DELAY));

const struct cqs_type cqs_server_status_type =
	CQS_TYPE(cqs_server_status, CQS_VALUE(cqs_server_status, done, "done", CQS_A_DONE),
		 CQS_VALUE(cqs_server_status, connections, "connections", CQS_A_CONNECTIONS),
		 CQS_VALUE(cqs_server_status, accepted, "accepted", CQS_A_ACCEPTED),
		 CQS_VALUE(cqs_server_status, errors, "errors", CQS_A_FAILURES),
		 CQS_VALUE(cqs_server_status, failure, "failure", CQS_A_MESSAGE, CQS_OPTIONAL));
