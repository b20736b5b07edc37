// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "control/regions.h"
#include "control/reply.h"
#include "encode/regions.h"

/* Past this many, owners are summed up in the last row. */
#define MAX_OWNERS 512
#define OTHERS "(others)"

static void encode_region(struct cqs_writer *w, const void *what)
{
	const struct cqs_region_row *row = what;

	cqs_encode_region(w, row->device, &row->info);
}

void cqs_encode_key_trace(struct cqs_writer *w, const struct cqs_key_trace *trace)
{
	struct nlattr *nest, *region;

	if (!trace->has_key)
		return;
	nest = cqs_encode_begin(w, CQS_A_KEY_TRACE);
	cqs_encode_number(w, CQS_A_KEY, trace->key);
	cqs_encode_string(w, CQS_A_SIDE, trace->is_remote ? "remote" : "local");
	cqs_encode_string(w, CQS_A_DEVICE, trace->row.device[0] ? trace->row.device : NULL);
	cqs_encode_bool(w, CQS_A_PARTIAL, trace->is_partial);
	if (trace->has_region) {
		region = cqs_encode_begin(w, CQS_A_REGION);
		encode_region(w, &trace->row);
		cqs_encode_end(w, region);
	}
	cqs_encode_end(w, nest);
}

static bool read_region(struct cqs_cursor *cursor, void *row)
{
	return cqs_keys_read(&cursor->index, row);
}

const struct cqs_table cqs_table_regions = {
	.row_size = sizeof(struct cqs_region_row),
	.read = read_region,
	.encode = encode_region,
};

struct owner {
	char device[CQS_NAME_LEN];
	char name[CQS_REGION_OWNER_LEN];
	u32 key_space;
	u32 nr_live;
	u32 nr_valid;
	u64 bytes;
};

struct owners {
	unsigned int nr;
	struct owner at[MAX_OWNERS];
};

static struct owner *find_owner(struct owners *owners, const struct cqs_region_row *row)
{
	bool is_last = owners->nr >= MAX_OWNERS - 1;
	struct owner *owner;

	for (owner = owners->at; owner < owners->at + owners->nr; owner++) {
		if (owner->key_space == row->info.device && !strcmp(owner->name, row->info.owner))
			return owner;
	}
	owners->nr += owners->nr < MAX_OWNERS;
	owner = &owners->at[owners->nr - 1];
	owner->key_space = is_last ? 0 : row->info.device;
	strscpy(owner->device, is_last ? OTHERS : row->device, sizeof(owner->device));
	strscpy(owner->name, is_last ? OTHERS : row->info.owner, sizeof(owner->name));
	return owner;
}

static int count_owners(struct cqs_cursor *cursor)
{
	struct owners *owners = kvzalloc(sizeof(*owners), GFP_KERNEL);
	struct cqs_region_row row;

	if (!owners)
		return -ENOMEM;
	cursor->snapshot = owners;
	for (unsigned long i = 0; cqs_keys_read(&i, &row); i++) {
		const struct cqs_registration *latest = cqs_region_key(&row.info, 0);
		struct owner *owner;

		if (row.info.state != CQS_REGION_LIVE)
			continue;
		owner = find_owner(owners, &row);
		owner->nr_live++;
		if (row.info.nr_keys && !latest->invalidated.ns) {
			owner->nr_valid++;
			owner->bytes += latest->length;
		}
	}
	return 0;
}

static bool read_owner(struct cqs_cursor *cursor, void *row)
{
	const struct owners *owners = cursor->snapshot;

	if (!owners || cursor->index >= owners->nr)
		return false;
	*(struct owner *)row = owners->at[cursor->index];
	return true;
}

static void encode_owner(struct cqs_writer *w, const void *what)
{
	const struct owner *owner = what;

	cqs_encode_string(w, CQS_A_DEVICE, owner->device);
	cqs_encode_escaped(w, CQS_A_OWNER, owner->name);
	cqs_encode_number(w, CQS_A_COUNT, owner->nr_live);
	cqs_encode_number(w, CQS_A_VALID, owner->nr_valid);
	cqs_encode_number(w, CQS_A_BYTES, owner->bytes);
}

const struct cqs_table cqs_table_region_owners = {
	.row_size = sizeof(struct owner),
	.start = count_owners,
	.read = read_owner,
	.encode = encode_owner,
};

static void encode_status(struct cqs_writer *w, const void *unused)
{
	struct nlattr *list = cqs_encode_begin(w, CQS_A_DEVICES);
	struct cqs_region_device device;

	for (unsigned long i = 0; cqs_keys_read_device(&i, &device); i++) {
		struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

		cqs_encode_string(w, CQS_A_DEVICE, device.name);
		cqs_encode_number(w, CQS_A_COUNT, device.nr_older);
		cqs_encode_bool(w, CQS_A_PARTIAL, device.is_partial);
		cqs_encode_end(w, item);
	}
	cqs_encode_end(w, list);
	cqs_encode_number(w, CQS_A_DROPPED, cqs_keys_dropped());
}

int cqs_regions_get_status(struct sk_buff *skb, struct genl_info *info)
{
	return cqs_reply(info, encode_status, NULL);
}
