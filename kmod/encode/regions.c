// SPDX-License-Identifier: GPL-2.0
#include "encode/regions.h"
#include "encode/transfers.h"

static void encode_change(struct cqs_writer *w, enum cqs_attribute type,
			  const struct cqs_region_change *change)
{
	struct nlattr *nest;

	if (!change->ns)
		return;
	nest = cqs_encode_begin(w, type);
	cqs_encode_time(w, CQS_A_TIME, change->ns);
	cqs_encode_nonzero(w, CQS_A_QPN, change->qpn);
	cqs_encode_number(w, CQS_A_CHAIN, change->chain);
	cqs_encode_end(w, nest);
}

static void encode_key(struct cqs_writer *w, const struct cqs_registration *key)
{
	struct nlattr *item = cqs_encode_begin(w, CQS_A_ITEM);

	cqs_encode_number(w, CQS_A_KEY, key->key);
	cqs_encode_number(w, CQS_A_PLACE, key->place);
	cqs_encode_number(w, CQS_A_LENGTH, key->length);
	cqs_encode_access(w, key->access);
	encode_change(w, CQS_A_CREATED, &key->registered);
	encode_change(w, CQS_A_ENDED, &key->invalidated);
	cqs_encode_bool(w, CQS_A_BY_PEER, key->by_peer);
	cqs_encode_end(w, item);
}

void cqs_encode_region(struct cqs_writer *w, const char *device, const struct cqs_region_info *info)
{
	struct nlattr *list;

	cqs_encode_string(w, CQS_A_DEVICE, device);
	cqs_encode_escaped(w, CQS_A_OWNER, info->owner);
	cqs_encode_string(w, CQS_A_KIND, cqs_region_kind_names[info->kind]);
	cqs_encode_string(w, CQS_A_STATE, cqs_region_state_names[info->state]);
	cqs_encode_number(w, CQS_A_ID, cqs_key_index(info->key));
	encode_change(w, CQS_A_CREATED, &info->created);
	encode_change(w, CQS_A_ENDED, &info->ended);
	list = cqs_encode_begin(w, CQS_A_KEYS);
	for (unsigned int back = 0; back < info->nr_keys; back++)
		encode_key(w, cqs_region_key(info, back));
	cqs_encode_end(w, list);
}
