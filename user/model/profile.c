// SPDX-License-Identifier: GPL-2.0
#include "model/profile.h"

const struct cqs_type cqs_profile_type =
	CQS_TYPE(cqs_profile, CQS_VALUE(cqs_profile, source, "source", CQS_A_SOURCE),
		 CQS_VALUE(cqs_profile, capacity, "capacity", CQS_A_CAPACITY),
		 CQS_VALUE(cqs_profile, only_pid, "only_pid", 0),
		 CQS_VALUE(cqs_profile, only_comm, "only_comm", 0, CQS_OPTIONAL),
		 CQS_VALUE(cqs_profile, dropped_ns, "dropped_ns", CQS_A_DROPPED_TIME),
		 CQS_VALUE(cqs_profile, user_samples, "user_samples", CQS_A_USER_SAMPLES),
		 CQS_VALUE(cqs_profile, idle_samples, "idle_samples", CQS_A_IDLE_SAMPLES),
		 CQS_VALUE(cqs_profile, cpus, "cpus", CQS_A_CPUS),
		 CQS_VALUE(cqs_profile, pmu_cpus, "pmu_cpus", CQS_A_PMU_CPUS),
		 CQS_VALUE(cqs_profile, missed_cpus, "missed_cpus", CQS_A_MISSED_CPUS),
		 CQS_INLINE(cqs_profile, chains, 0, cqs_chains));
