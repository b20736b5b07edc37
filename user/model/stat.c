// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "kernel/family.h"
#include "model/counters.h"
#include "model/live.h"
#include "model/stat.h"

static const char *const lists[] = { "owners", "accounts", "qps", "srqs" };

static int by_owner(const json_t *a, const json_t *b)
{
	return strcmp(cqs_string(a, "owner"), cqs_string(b, "owner"));
}

/* An account is one owner's use of one device. */
static void add_up_accounts(json_t *stat)
{
	json_t *accounts = cqs_kernel_dump(CQS_CMD_ACCOUNTS, NULL), *account;
	json_t *totals = cqs_counters_zero(), *owners = json_array(), *owner = NULL;

	cqs_json_sort(accounts, by_owner);
	cqs_for_each(account, accounts) {
		if (!owner || by_owner(owner, account)) {
			owner = json_pack("{ss}", "owner", cqs_string(account, "owner"));
			json_object_update_new(owner, cqs_counters_zero());
			json_array_append_new(owners, owner);
		}
		cqs_counters_summarize(account);
		cqs_counters_add(owner, account);
		cqs_counters_add(totals, account);
	}
	json_object_update_new(stat, json_pack("{sososo}", "totals", totals, "owners", owners,
					       "accounts", accounts));
}

static void add_queues(json_t *stat)
{
	json_t *queues = cqs_kernel_dump(CQS_CMD_QPS, NULL), *queue;

	json_object_update_new(stat, json_pack("{s[]s[]}", "qps", "srqs"));
	cqs_for_each(queue, queues) {
		const char *list = json_object_get(queue, "qpn") ? "qps" : "srqs";

		cqs_counters_summarize(queue);
		json_array_append(json_object_get(stat, list), queue);
	}
	json_decref(queues);
}

json_t *cqs_live_stat(void)
{
	/* First, so that no count is older than the reset that it is said to follow. */
	json_t *status = cqs_kernel_call(CQS_CMD_STATUS, NULL), *stat = json_object();

	add_up_accounts(stat);
	add_queues(stat);
	json_object_update_new(stat, status);
	json_object_del(stat, "sequence");
	json_object_del(stat, "counting");
	return stat;
}

static char *key_of(const json_t *row)
{
	return cqs_format("%llu/%s/%s", cqs_number(row, "serial"), cqs_string(row, "device"),
			  cqs_string(row, "owner"));
}

static json_t *rows_since(const json_t *now, const json_t *before)
{
	json_t *rows = json_array(), *earlier = json_object(), *row;

	cqs_for_each(row, before) {
		char *key = key_of(row);

		json_object_set(earlier, key, row);
		free(key);
	}
	cqs_for_each(row, now) {
		char *key = key_of(row);

		json_array_append_new(rows, cqs_counters_since(row, json_object_get(earlier, key)));
		free(key);
	}
	json_decref(earlier);
	return rows;
}

bool cqs_stat_was_reset(const json_t *now, const json_t *before)
{
	return cqs_number(now, "resets") != cqs_number(before, "resets");
}

json_t *cqs_stat_since(const json_t *now, const json_t *before)
{
	json_t *change = json_object();

	if (cqs_stat_was_reset(now, before))
		before = NULL;
	json_object_set_new(change, "totals",
			    cqs_counters_since(json_object_get(now, "totals"),
					       json_object_get(before, "totals")));
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		json_object_set_new(change, lists[i],
				    rows_since(json_object_get(now, lists[i]),
					       json_object_get(before, lists[i])));
	return change;
}

void cqs_stat_drop_histograms(json_t *stat)
{
	json_t *row;

	json_object_del(json_object_get(stat, "totals"), "histogram");
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		cqs_for_each(row, json_object_get(stat, lists[i]))
			json_object_del(row, "histogram");
	}
}

bool cqs_stat_is_watching(const json_t *stat)
{
	const json_t *device;

	cqs_for_each(device, json_object_get(stat, "devices")) {
		if (cqs_flag(device, "watched"))
			return true;
	}
	return false;
}

json_t *cqs_live_devices(void)
{
	json_t *status = cqs_kernel_call(CQS_CMD_STATUS, NULL);
	json_t *model = json_pack("{sO}", "devices", json_object_get(status, "devices"));

	json_decref(status);
	return model;
}
