// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "callchain/chains.h"
#include "events/events.h"
#include "lib/status.h"
#include "watch/console.h"

#define NR_OLDEST 8

/* The verbs' helpers, such as rdma_rw_ctx_post(), post on behalf of their caller. */
#define RDMA_CORE "ib_core"

static bool is_logging;
module_param_named(log, is_logging, bool, 0644);
MODULE_PARM_DESC(log, "Write a rate-limited line to the kernel's log for each incident");

static void describe_cause(char *text, size_t size, const struct cqs_incident_record *record)
{
	const struct cqs_cause *cause = &record->cause;

	if (record->kind == CQS_KIND_ERROR)
		snprintf(text, size, " %s on %s%s", cqs_status_name(cause->status).text,
			 cause->nr_candidates ? cqs_opcode_names[cause->candidates[0].opcode] :
						"an unseen request",
			 cqs_cause_is_ambiguous(cause) ? " or another request" : "");
	else if (record->kind == CQS_KIND_EVENT)
		snprintf(text, size, " %s", cqs_async_event_name(record->event));
}

static void describe_peer(char *text, size_t size, const struct cqs_qp_info *info)
{
	const struct cqs_address *remote = &info->ends.remote;
	int len = 0;

	if (remote->family == CQS_ADDRESS_IPV4)
		len = scnprintf(text, size, ", peer %pI4:%u", remote->bytes, remote->port);
	else if (remote->family)
		len = scnprintf(text, size, ", peer [%pI6c]:%u", remote->bytes, remote->port);
	else if (info->connection.remote[0])
		len = scnprintf(text, size, ", peer %s", info->connection.remote);
	if (len && info->connection.known & IB_QP_DEST_QPN)
		snprintf(text + len, size - len, " qp %u", info->connection.peer_qpn);
}

static void describe_caller(char *text, size_t size, const char *verb, u32 id)
{
	struct cqs_named_chain *chain = cqs_chain_get(id);
	unsigned int i = 0;

	if (chain && chain->nr) {
		while (i + 1 < chain->nr && !strcmp(chain->frames[i]->module, RDMA_CORE))
			i++;
		snprintf(text, size, ", %s by %s+%#x", verb, chain->frames[i]->function,
			 chain->frames[i]->offset);
	}
	cqs_chain_put(chain);
}

/* May sleep. */
void cqs_console_incident(const struct cqs_incident *incident)
{
	/* Apart, so that a storm of teardowns cannot silence an error. */
	static DEFINE_RATELIMIT_STATE(causes, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);
	static DEFINE_RATELIMIT_STATE(others, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);
	const struct cqs_incident_record *record = &incident->record;
	char cause[80] = "", peer[80] = "", caller[CQS_FUNCTION_LEN + 32] = "";

	if (!READ_ONCE(is_logging) ||
	    !__ratelimit(record->kind >= CQS_KIND_EVENT ? &causes : &others))
		return;
	describe_cause(cause, sizeof(cause), record);
	describe_peer(peer, sizeof(peer), &incident->info);
	if (record->kind == CQS_KIND_TEARDOWN)
		describe_caller(caller, sizeof(caller), "closed", record->closed_by);
	else if (record->cause.nr_candidates)
		describe_caller(caller, sizeof(caller),
				cqs_cause_is_ambiguous(&record->cause) ? "perhaps posted" :
									 "posted",
				record->cause.candidates[0].chain);
	pr_warn("incident %llu: %s on %s qp %u: %s%s, %llu flushed%s%s\n", record->id,
		incident->who.owner, incident->who.device, incident->who.qpn,
		cqs_kind_names[record->kind], cause, record->flushed, peer, caller);
}

struct waiting {
	const struct cqs_qp *qp;
	const struct cqs_request *request;
};

/* Goes by the slots and not their links, since a CPU may have been stopped in mid-update. */
static const struct cqs_request *oldest_due(const struct cqs_qp *qp,
					    const struct cqs_ledger *ledger)
{
	const struct cqs_request *oldest = NULL;

	for (u32 i = 0; ledger->nr_outstanding && i < ledger->nr_slots; i++) {
		const struct cqs_request *request = &cqs_ledger_slots(ledger)[i].request;
		bool is_due = request->signalled && !cqs_opcode_is_receive(request->opcode);

		if (request->outcome == CQS_PENDING && request->number >= ledger->followed_from &&
		    (is_due || cqs_qp_is_in_error(&qp->error)) &&
		    (!oldest || request->number < oldest->number))
			oldest = request;
	}
	return oldest;
}

static void rank(struct waiting *oldest, struct waiting one)
{
	for (unsigned int i = 0; i < NR_OLDEST && one.request; i++) {
		if (!oldest[i].request || one.request->posted_ns < oldest[i].request->posted_ns)
			swap(oldest[i], one);
	}
}

/* The store holds only chains whose code is still there. */
static void describe_poster(char *text, size_t size, u32 id)
{
	const struct cqs_chain *chain = cqs_store_find(&cqs_chains, id);

	if (chain && chain->nr)
		snprintf(text, size, ", posted by %pB", (void *)chain->ip[0]);
	if (str_has_prefix(text, ", posted by 0x"))
		text[0] = '\0';
}

static void print_waiting(const struct waiting *one, u64 now_ns)
{
	const struct cqs_account *account = one->qp->member.account;
	const struct cqs_request *request = one->request;
	const struct cqs_ledger *ledger = cqs_opcode_is_receive(request->opcode) ? &one->qp->recv :
										   &one->qp->send;
	char poster[CQS_FUNCTION_LEN + MODULE_NAME_LEN] = "";

	describe_poster(poster, sizeof(poster), request->chain);
	pr_emerg("  %s on %s qp %u%s: %s for %llu ms, of %u in its queue%s\n", account->owner,
		 account->device, one->qp->head.qpn,
		 cqs_qp_is_in_error(&one->qp->error) ? " (in the error state)" : "",
		 cqs_opcode_names[request->opcode],
		 div_u64(max_t(s64, now_ns - request->posted_ns, 0), NSEC_PER_MSEC),
		 ledger->nr_outstanding, poster);
}

/* The other CPUs have stopped, perhaps holding any lock. */
void cqs_console_panic(void)
{
	struct waiting oldest[NR_OLDEST] = {};
	u64 now_ns = cqs_clock_ns();
	unsigned long serial;
	struct cqs_qp *qp;

	xa_for_each(&cqs_qps, serial, qp) {
		rank(oldest, (struct waiting){ qp, oldest_due(qp, &qp->send) });
		rank(oldest, (struct waiting){ qp, oldest_due(qp, &qp->recv) });
	}
	pr_emerg("%s\n", oldest[0].request ?
				 "the oldest outstanding requests, one for each queue:" :
				 "no request that was seen awaits its completion");
	for (unsigned int i = 0; i < NR_OLDEST && oldest[i].request; i++)
		print_waiting(&oldest[i], now_ns);
}
