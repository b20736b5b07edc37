// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "kernel/family.h"
#include "kernel/sysfs.h"
#include "model/live.h"
#include "util/wait.h"

/* Longer than the longest pause between RNR retries, which is 655 ms. */
#define RNR_PAUSE (750 * NSEC_PER_MSEC)
#define STUCK_AFTER (500 * NSEC_PER_MSEC)

static json_t *identity_of(const json_t *queue)
{
	return json_pack("{sssO?sssI}", "device", cqs_string(queue, "device"), "qpn",
			 json_object_get(queue, "qpn"), "owner", cqs_string(queue, "owner"),
			 "serial", cqs_number(queue, "serial"));
}

static bool has_stuck_send(const json_t *queue)
{
	const json_t *group;

	cqs_for_each(group, json_object_get(queue, "groups")) {
		if (!cqs_flag(group, "idle") && cqs_number(group, "age_ns") >= STUCK_AFTER &&
		    !strncmp(cqs_string(group, "opcode"), "send", strlen("send")))
			return true;
	}
	return false;
}

static bool sends_to(const json_t *sender, const json_t *receiver)
{
	const json_t *from = json_object_get(sender, "connection");
	const json_t *to = json_object_get(receiver, "connection");

	return from && to && cqs_number(from, "peer_qpn") == cqs_number(receiver, "qpn") &&
	       cqs_number(to, "peer_qpn") == cqs_number(sender, "qpn") &&
	       !strcmp(cqs_string(from, "remote_address"), cqs_string(to, "local_address"));
}

/* Returns the local receivers of stuck sends, each with its device's "refusals" so far. */
static json_t *suspects_among(const json_t *queues)
{
	json_t *suspects = json_array(), *sender, *receiver;

	cqs_for_each(sender, queues) {
		if (!has_stuck_send(sender))
			continue;
		cqs_for_each(receiver, queues) {
			if (!sends_to(sender, receiver) || cqs_flag(receiver, "no_receives"))
				continue;
			cqs_set_number(receiver, "refusals",
				       cqs_sysfs_refusals(cqs_string(receiver, "device")));
			json_array_append(suspects, receiver);
		}
	}
	return suspects;
}

/* A driver can lose receives that it accepted. Then only its device knows that none are left. */
static void ask_devices(const json_t *queues)
{
	json_t *suspects = suspects_among(queues), *queue;

	if (json_array_size(suspects))
		cqs_wait(-1, cqs_now_ns() + RNR_PAUSE);
	cqs_for_each(queue, suspects) {
		if (cqs_sysfs_refusals(cqs_string(queue, "device")) > cqs_number(queue, "refusals"))
			json_object_set_new(queue, "refusing", json_true());
	}
	json_decref(suspects);
}

static int most_worrying_first(const json_t *a, const json_t *b)
{
	u64 left = cqs_number(a, "age_ns"), right = cqs_number(b, "age_ns");

	return cqs_flag(a, "idle") - cqs_flag(b, "idle") ?: (left < right) - (left > right);
}

static void add_queue(json_t *model, const json_t *queue, json_t *known)
{
	json_t *group, *row;

	cqs_for_each(group, json_object_get(queue, "groups")) {
		row = identity_of(queue);
		json_object_update(row, group);
		cqs_live_add_frames(row, known);
		json_array_append_new(json_object_get(model, "pending"), row);
	}
	if (cqs_flag(queue, "no_receives") || cqs_flag(queue, "refusing")) {
		row = identity_of(queue);
		json_object_set_new(row, "evidence",
				    json_string(cqs_flag(queue, "refusing") ? "device" : "ledger"));
		json_array_append_new(json_object_get(model, "no_receives"), row);
	}
}

static json_t *collect(u64 min_age_ns, bool may_wait)
{
	json_t *model = json_pack("{s[]s[]}", "pending", "no_receives");
	json_t *queues, *queue, *known = json_object();
	struct cqs_request request = {};

	cqs_request_set(&request, CQS_A_AGE, min_age_ns);
	queues = cqs_kernel_dump(CQS_CMD_PENDING, &request);
	if (may_wait)
		ask_devices(queues);
	cqs_for_each(queue, queues)
		add_queue(model, queue, known);
	cqs_json_sort(json_object_get(model, "pending"), most_worrying_first);
	json_decref(known);
	json_decref(queues);
	return model;
}

json_t *cqs_live_pending(u64 min_age_ns)
{
	return collect(min_age_ns, true);
}

json_t *cqs_live_pending_quickly(u64 min_age_ns)
{
	return collect(min_age_ns, false);
}
