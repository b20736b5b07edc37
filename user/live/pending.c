// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "kernel/family.h"
#include "kernel/sysfs.h"
#include "live/live.h"
#include "util/wait.h"

/* Longer than the longest pause between RNR retries, which is 655 ms. */
#define RNR_PAUSE (750 * NSEC_PER_MSEC)
#define STUCK_AFTER (500 * NSEC_PER_MSEC)

/* As the module sends it. */
struct ledger {
	struct cqs_queue_id id;
	struct cqs_connection *connection;
	bool no_receives;
	CQS_LIST_OF(struct cqs_request_group) groups;
	struct cqs_optional_number refusals; /* its device's so far, if a send to it is stuck */
	bool is_refusing;
};

struct ledgers {
	struct ledger *at;
	size_t nr;
};

static const struct cqs_type ledger_type =
	CQS_TYPE(ledger, CQS_INLINE(ledger, id, 0, cqs_queue_id),
		 CQS_OBJECT(ledger, connection, NULL, CQS_A_CONNECTION, cqs_connection),
		 CQS_VALUE(ledger, no_receives, NULL, CQS_A_NO_RECEIVES),
		 CQS_LIST(ledger, groups, NULL, CQS_A_GROUPS, cqs_request_group));

static bool has_stuck_send(const struct ledger *ledger)
{
	cqs_list_for_each(group, &ledger->groups) {
		if (!group->idle && group->age_ns >= STUCK_AFTER &&
		    !strncmp(group->opcode, "send", strlen("send")))
			return true;
	}
	return false;
}

static bool sends_to(const struct ledger *sender, const struct ledger *receiver)
{
	const struct cqs_connection *from = sender->connection, *to = receiver->connection;

	return from && to && from->peer_qpn == receiver->id.qpn.value &&
	       to->peer_qpn == sender->id.qpn.value &&
	       !strcmp(from->remote_address, to->local_address);
}

/* A driver can lose receives that it accepted. Then only its device knows that none are left. */
static void ask_devices(const struct ledgers *ledgers)
{
	bool has_suspect = false;

	cqs_list_for_each(sender, ledgers) {
		if (!has_stuck_send(sender))
			continue;
		cqs_list_for_each(receiver, ledgers) {
			if (!sends_to(sender, receiver) || receiver->no_receives)
				continue;
			receiver->refusals = cqs_known(cqs_sysfs_refusals(receiver->id.device));
			has_suspect = true;
		}
	}
	if (has_suspect)
		cqs_wait(-1, cqs_now_ns() + RNR_PAUSE);
	cqs_list_for_each(ledger, ledgers)
		ledger->is_refusing = ledger->refusals.is_known &&
				      cqs_sysfs_refusals(ledger->id.device) >
					      ledger->refusals.value;
}

static int most_worrying_first(const void *left, const void *right)
{
	const struct cqs_outstanding *a = left, *b = right;

	return a->group.idle - b->group.idle ?:
					       cqs_compare_numbers(b->group.age_ns, a->group.age_ns);
}

static void collect(struct cqs_recording *recording, u64 min_age_ns, bool may_wait)
{
	struct cqs_pending *pending = &recording->pending;
	struct cqs_pool *pool = recording->pool;
	struct cqs_request request = {};
	struct ledgers ledgers = {};

	cqs_request_set(&request, CQS_A_AGE, min_age_ns);
	cqs_kernel_dump(CQS_CMD_PENDING, &request, pool, &ledger_type, &ledgers);
	if (may_wait)
		ask_devices(&ledgers);
	cqs_list_for_each(ledger, &ledgers) {
		cqs_list_for_each(group, &ledger->groups)
			*cqs_list_add(pool, &pending->pending) =
				(struct cqs_outstanding){ ledger->id, *group };
		if (ledger->no_receives || ledger->is_refusing)
			*cqs_list_add(pool, &pending->no_receives) = (struct cqs_starved_queue){
				ledger->id, ledger->is_refusing ? "device" : "ledger"
			};
	}
	cqs_list_sort(&pending->pending, most_worrying_first);
}

void cqs_live_pending(struct cqs_recording *recording, u64 min_age_ns)
{
	collect(recording, min_age_ns, true);
}

void cqs_live_pending_quickly(struct cqs_recording *recording, u64 min_age_ns)
{
	collect(recording, min_age_ns, false);
}
