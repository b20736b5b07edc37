/* SPDX-License-Identifier: GPL-2.0 */
/* A profile's chains, and what was not counted in them. */
#ifndef CQS_MODEL_PROFILE_H
#define CQS_MODEL_PROFILE_H

#include "model/chain.h"

struct cqs_profile {
	const char *source;
	u64 capacity;
	struct cqs_optional_number only_pid; /* of --pid */
	const char *only_comm; /* of --comm; may be absent */
	struct cqs_optional_number dropped_ns; /* offwake */
	struct cqs_optional_number user_samples, idle_samples, cpus, pmu_cpus,
		missed_cpus; /* cpu */
	struct cqs_chains chains;
};

extern const struct cqs_type cqs_profile_type;

#endif
