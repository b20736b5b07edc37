/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CPU_H
#define CQS_CPU_H

#include "profile/table.h"

struct cqs_sampled_cpu;

struct cqs_sampler {
	struct cqs_profile_table *table;
	struct cqs_sampled_cpu __percpu *cpus;
	u32 frequency;
	int hotplug_state;
	struct hlist_node hotplug;
};

int cqs_sampler_start(struct cqs_sampler *sampler, struct cqs_profile_table *table, u32 frequency);
void cqs_sampler_stop(struct cqs_sampler *sampler);
void cqs_sampler_read(const struct cqs_sampler *sampler, struct cqs_profile_status *status);
void cqs_sampler_destroy(struct cqs_sampler *sampler);

#endif
