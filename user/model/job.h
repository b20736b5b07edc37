/* SPDX-License-Identifier: GPL-2.0 */
/* What a load or a target was asked to do, and how a target is doing. */
#ifndef CQS_MODEL_JOB_H
#define CQS_MODEL_JOB_H

#include "model/fields.h"

/* Whatever was neither given nor has a default is absent. */
struct cqs_job_settings {
	const char *address, *source, *device, *target, *initiator;
	struct cqs_optional_number scope, port, lun, size;
	const char *rw;
	struct cqs_optional_number read_percent, block_size, depth, connections, rate, seed;
	struct cqs_optional_number ios, duration_ns, warmup_ns, timeout_ns;
	struct cqs_optional_flag sequential, verify, overwrite, local_invalidate;
	bool soft;
	const char *fault;
	struct cqs_optional_number fault_at, fault_every, delay_ns;
};

struct cqs_server_status {
	bool done;
	u64 connections, accepted, errors;
	const char *failure; /* the last, or NULL */
};

extern const struct cqs_type cqs_job_settings_type, cqs_server_status_type;

#endif
