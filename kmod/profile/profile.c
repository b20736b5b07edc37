// SPDX-License-Identifier: GPL-2.0
/* A profile's life. Before its start and after its end, nothing of it exists. */
#include <linux/slab.h>
#include <linux/ktime.h>

#include "profile/cpu.h"
#include "profile/offwake.h"
#include "profile/profile.h"

struct cqs_profile {
	enum cqs_profile_kind kind;
	u64 started_ns;
	u64 stopped_ns; /* 0 while it runs */
	struct cqs_reservation memory;
	struct cqs_profile_table table;
	union {
		struct cqs_sampler sampler;
		struct cqs_offwake offwake;
	};
};

static size_t size_of(const struct cqs_profile_params *params)
{
	return cqs_profile_table_size(params->capacity) +
	       (params->kind == CQS_PROFILE_OFFWAKE ? cqs_offwake_size() : 0);
}

/* Writes to @why only if the budget refuses. */
int cqs_profile_start(const struct cqs_profile_params *params, struct cqs_profile **started,
		      char why[CQS_REFUSAL_LEN])
{
	struct cqs_profile *profile = kzalloc(sizeof(*profile), GFP_KERNEL);
	int err;

	if (!profile)
		return -ENOMEM;
	profile->kind = params->kind;
	cqs_reservation_init(&profile->memory, "profile");
	err = cqs_budget_reserve(&profile->memory, size_of(params), why);
	if (err)
		goto err_profile;
	err = cqs_profile_table_init(&profile->table, params);
	if (err)
		goto err_memory;
	if (profile->kind == CQS_PROFILE_CPU)
		err = cqs_sampler_start(&profile->sampler, &profile->table, params->frequency);
	else
		err = cqs_offwake_start(&profile->offwake, &profile->table);
	if (err)
		goto err_table;
	profile->started_ns = ktime_get_ns();
	*started = profile;
	return 0;

err_table:
	cqs_profile_table_destroy(&profile->table);
err_memory:
	cqs_budget_release_all(&profile->memory);
err_profile:
	kfree(profile);
	return err;
}

void cqs_profile_stop(struct cqs_profile *profile)
{
	if (profile->stopped_ns)
		return;
	profile->stopped_ns = ktime_get_ns();
	if (profile->kind == CQS_PROFILE_CPU)
		cqs_sampler_stop(&profile->sampler);
	else
		cqs_offwake_stop(&profile->offwake);
}

void cqs_profile_free(struct cqs_profile *profile)
{
	cqs_profile_stop(profile);
	if (profile->kind == CQS_PROFILE_CPU)
		cqs_sampler_destroy(&profile->sampler);
	cqs_profile_table_destroy(&profile->table);
	cqs_budget_release_all(&profile->memory);
	kfree(profile);
}

void cqs_profile_read(const struct cqs_profile *profile, struct cqs_profile_status *status)
{
	const struct cqs_profile_sums *drops = &profile->table.sums[CQS_NO_CHAIN];

	*status = (struct cqs_profile_status){
		.kind = profile->kind,
		.duration_ns = (profile->stopped_ns ?: ktime_get_ns()) - profile->started_ns,
		.capacity = profile->table.chains.capacity,
		.dropped = atomic64_read(&drops->count),
		.dropped_ns = atomic64_read(&drops->time_ns),
	};
	if (profile->kind == CQS_PROFILE_CPU)
		cqs_sampler_read(&profile->sampler, status);
}

bool cqs_profile_row(struct cqs_profile *profile, unsigned long *index, struct cqs_profile_row *row)
{
	row->profile = profile;
	row->kind = profile->kind;
	return cqs_profile_table_row(&profile->table, index, row);
}

struct cqs_named_chain *cqs_profile_chain(struct cqs_profile *profile, u32 id)
{
	return cqs_profile_table_chain(&profile->table, id);
}
