/* SPDX-License-Identifier: GPL-2.0 */
/* The memory regions of the watched devices. */
#ifndef CQS_WATCH_KEYS_H
#define CQS_WATCH_KEYS_H

#include "record/regions.h"
#include "watch/device.h"

struct cqs_region_row {
	char device[CQS_NAME_LEN];
	struct cqs_region_info info;
};

/* What is known of the key that a failed request used. */
struct cqs_key_trace {
	u32 key;
	bool has_key;
	bool is_remote;
	bool is_partial; /* its device has regions that are not known */
	bool has_region;
	struct cqs_region_row row; /* its device is empty if that is not watched here */
};

struct cqs_region_device {
	char name[CQS_NAME_LEN];
	u32 nr_older; /* regions that it had when watching began, which are seen only when used */
	bool is_partial;
};

/* NULL until a device is first followed, or if the regions are not kept. */
extern struct cqs_regions *cqs_the_regions;

/* Under the registry's lock. A device whose ->key_space stays 0 has no regions. */
void cqs_keys_follow(struct cqs_device *device);
void cqs_keys_reset(void);
void cqs_keys_trace(struct cqs_key_trace *trace, u32 key_space, u64 when_ns);
u32 cqs_keys_space_at(const char *address);

/* It takes that lock. Call when no QP of the device is followed. */
void cqs_keys_unfollow(struct cqs_device *device);

/* From the hooks, which may sleep. @key is NULL for a region that work requests will register. */
void cqs_keys_created(struct cqs_device *device, const struct ib_pd *pd, const struct ib_mr *mr,
		      enum cqs_region_kind kind, const struct cqs_registration *key, u32 chain);
void cqs_keys_deregistering(struct cqs_device *device, const struct ib_mr *mr, u32 chain);
void cqs_keys_survived(struct cqs_device *device, const struct ib_mr *mr);

/* These take the registry's lock. Each fills in the first at or after *@cursor, and moves it. */
bool cqs_keys_read(unsigned long *cursor, struct cqs_region_row *row);
bool cqs_keys_read_device(unsigned long *cursor, struct cqs_region_device *row);
u64 cqs_keys_dropped(void);

void cqs_keys_exit(void);

#endif
