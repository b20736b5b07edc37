// SPDX-License-Identifier: GPL-2.0
/* A profile's life. Before its start and after its end, nothing of it exists. */
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "profile/cpu.h"
#include "profile/offwake.h"

struct cqs_profile {
	enum cqs_profile_kind kind;
	u64 started_ns;
	u64 stopped_ns; /* 0 while it runs */
	struct cqs_book book;
	union {
		struct cqs_sampler sampler;
		struct cqs_offwake offwake;
	};
};

int cqs_profile_start(const struct cqs_profile_params *params, struct cqs_profile **started)
{
	struct cqs_profile *profile = kzalloc(sizeof(*profile), GFP_KERNEL);
	int err;

	if (!profile)
		return -ENOMEM;
	profile->kind = params->kind;
	err = cqs_book_init(&profile->book, params);
	if (err)
		goto err_profile;
	if (profile->kind == CQS_PROFILE_CPU)
		err = cqs_sampler_start(&profile->sampler, &profile->book, params->frequency);
	else
		err = cqs_offwake_start(&profile->offwake, &profile->book);
	if (err)
		goto err_book;
	profile->started_ns = ktime_get_ns();
	*started = profile;
	return 0;

err_book:
	cqs_book_destroy(&profile->book);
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
	cqs_book_destroy(&profile->book);
	kfree(profile);
}

void cqs_profile_read(const struct cqs_profile *profile, struct cqs_profile_status *status)
{
	const struct cqs_book_sums *drops = &profile->book.sums[CQS_NO_CHAIN];

	*status = (struct cqs_profile_status){
		.kind = profile->kind,
		.duration_ns = (profile->stopped_ns ?: ktime_get_ns()) - profile->started_ns,
		.capacity = profile->book.chains.capacity,
		.dropped = atomic64_read(&drops->count),
		.dropped_ns = atomic64_read(&drops->time_ns),
	};
	if (profile->kind == CQS_PROFILE_CPU)
		cqs_sampler_read(&profile->sampler, status);
}

bool cqs_profile_row(const struct cqs_profile *profile, unsigned long *index,
		     struct cqs_profile_row *row)
{
	row->kind = profile->kind;
	return cqs_book_row(&profile->book, index, row);
}
