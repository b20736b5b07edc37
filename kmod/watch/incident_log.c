// SPDX-License-Identifier: GPL-2.0
/* A consumer that closes a QP adds to the log, so nothing here takes longer as the log grows. */
#include <linux/module.h>
#include <linux/slab.h>

#include "callchain/chains.h"
#include "watch/incident_log.h"

#define MAX_INCIDENTS 65536

/* How many of the latest incidents with the same hash are tried as the other end. */
#define MAX_ENDS_TRIED 32

static unsigned int incident_capacity = 1024;
module_param(incident_capacity, uint, 0444);
MODULE_PARM_DESC(incident_capacity, "Incidents kept (up to 65536, default 1024)");

struct entry {
	struct cqs_incident incident;
	u32 account;
	bool is_spared;
	struct list_head node; /* among those of its kind, unless it is spared */
	struct hlist_node hash; /* until its other end is found */
};

/* All protected by the registry's lock */
static DEFINE_XARRAY(by_id);
static DEFINE_HASHTABLE(by_qp_numbers, 8);
static struct list_head by_kind[CQS_NR_KINDS];
static unsigned int nr_entries, nr_spared;
static u64 lost;

int cqs_incident_log_init(void)
{
	if (incident_capacity > MAX_INCIDENTS) {
		pr_err("incident_capacity=%u is out of range: give 0 to %u\n", incident_capacity,
		       MAX_INCIDENTS);
		return -EINVAL;
	}
	for (unsigned int kind = 0; kind < CQS_NR_KINDS; kind++)
		INIT_LIST_HEAD(&by_kind[kind]);
	return 0;
}

static void for_chains_of(const struct cqs_incident *incident, void (*action)(u32 id))
{
	const struct cqs_incident_record *record = &incident->record;

	cqs_incident_work_for_chains(&incident->work, action);
	action(record->closed_by);
	for (u32 i = 0; i < record->cause.nr_candidates; i++)
		action(record->cause.candidates[i].chain);
	for (u32 i = 0; i < record->nr_recent; i++)
		action(record->recent[i].chain);
}

static void count_in_account(const struct entry *entry, int change)
{
	struct cqs_account *account = cqs_account_find(entry->account);

	if (account)
		account->incidents[entry->incident.record.kind] += change;
}

/*
 * The first errors and events are spared, up to a quarter of the log: after a long series of them,
 * the first are worth as much as the last.
 */
static void file_by_kind(struct entry *entry)
{
	enum cqs_kind kind = entry->incident.record.kind;

	count_in_account(entry, 1);
	for_chains_of(&entry->incident, cqs_chain_hold);
	entry->is_spared = kind >= CQS_KIND_EVENT && nr_spared < (incident_capacity + 1) / 4;
	nr_spared += entry->is_spared;
	if (!entry->is_spared)
		list_add_tail(&entry->node, &by_kind[kind]);
}

static void unfile(struct entry *entry)
{
	count_in_account(entry, -1);
	for_chains_of(&entry->incident, cqs_chain_release);
	nr_spared -= entry->is_spared;
	if (!entry->is_spared)
		list_del(&entry->node);
}

static void discard(struct entry *entry)
{
	unfile(entry);
	hash_del(&entry->hash);
	xa_erase(&by_id, entry->incident.record.id);
	nr_entries--;
	kfree(entry);
}

/* The oldest of the kind that tells least. */
static struct entry *eviction_victim(void)
{
	enum cqs_kind kind = CQS_KIND_TEARDOWN;

	while (list_empty(&by_kind[kind]))
		kind++;
	return list_first_entry(&by_kind[kind], struct entry, node);
}

static u64 key_of(u32 qpn, u32 peer_qpn)
{
	return (u64)qpn << 32 | peer_qpn;
}

static bool is_far_end(const struct cqs_incident *a, const struct cqs_incident *b)
{
	/* QP numbers come round again, so the two must also have lived at one time. */
	return a->info.connection.peer_qpn == b->who.qpn && a->info.connection.remote[0] &&
	       !strcmp(a->info.connection.remote, b->info.connection.local) &&
	       a->record.clock_ns >= b->info.since_ns;
}

static void link_ends(struct entry *entry)
{
	struct cqs_incident *incident = &entry->incident;
	u32 qpn = incident->who.qpn, peer_qpn = incident->info.connection.peer_qpn;
	unsigned int nr_tried = 0;
	struct entry *other;

	if (!(incident->info.connection.known & IB_QP_DEST_QPN))
		return;
	hash_for_each_possible(by_qp_numbers, other, hash, key_of(peer_qpn, qpn)) {
		if (is_far_end(incident, &other->incident) &&
		    is_far_end(&other->incident, incident)) {
			incident->peer = other->incident.record.id;
			other->incident.peer = incident->record.id;
			hash_del(&other->hash);
			return;
		}
		if (++nr_tried == MAX_ENDS_TRIED)
			break;
	}
	hash_add(by_qp_numbers, &entry->hash, key_of(qpn, peer_qpn));
}

static void add(struct cqs_incident *incident, u32 account)
{
	struct entry *entry = kzalloc(sizeof(*entry), GFP_KERNEL);

	if (!entry || xa_insert(&by_id, incident->record.id, entry, GFP_KERNEL)) {
		kfree(entry);
		lost++;
		return;
	}
	entry->incident = *incident;
	entry->account = account;
	file_by_kind(entry);
	link_ends(entry);
	incident->peer = entry->incident.peer;
	if (++nr_entries > incident_capacity) {
		discard(eviction_victim());
		lost++;
	}
}

/* Brings the log up to date with @incident, which @was last put as that kind. Sets its peer. */
void cqs_incident_log_put(struct cqs_incident *incident, u32 account, enum cqs_kind was)
{
	struct entry *entry = xa_load(&by_id, incident->record.id);

	lockdep_assert_held(&cqs_registry_lock);
	incident->peer = entry ? entry->incident.peer : 0;
	if (was == incident->record.kind) {
		if (entry) {
			entry->incident.record.flushed = incident->record.flushed;
			entry->incident.record.has_event = incident->record.has_event;
			entry->incident.record.event = incident->record.event;
		}
	} else if (entry) {
		unfile(entry);
		entry->incident.record = incident->record;
		file_by_kind(entry);
	} else {
		/* One that was pushed out comes back with its cause, and is lost no longer. */
		lost -= was != CQS_KIND_NONE;
		add(incident, account);
	}
}

/* For a QP that goes. A teardown keeps none, so that closing a healthy QP costs no more. */
void cqs_incident_log_keep_counts(struct cqs_qp *qp)
{
	struct entry *entry = xa_load(&by_id, READ_ONCE(qp->error.record.id));

	lockdep_assert_held(&cqs_registry_lock);
	if (!entry || entry->incident.record.kind == CQS_KIND_TEARDOWN)
		return;
	cqs_qp_read_last_counts(qp, &entry->incident.last_counts);
	entry->incident.has_last_counts = true;
}

void cqs_incident_log_clear(void)
{
	struct entry *entry;
	unsigned long id;

	lockdep_assert_held(&cqs_registry_lock);
	xa_for_each(&by_id, id, entry) {
		discard(entry);
		cond_resched();
	}
	lost = 0;
}

/* Copies the first incident whose id is at least *@cursor, and moves the cursor to it. */
bool cqs_incident_read(unsigned long *cursor, struct cqs_incident *incident)
{
	const struct entry *entry;

	mutex_lock(&cqs_registry_lock);
	entry = xa_find(&by_id, cursor, ULONG_MAX, XA_PRESENT);
	if (entry)
		*incident = entry->incident;
	mutex_unlock(&cqs_registry_lock);
	return entry;
}

u64 cqs_incident_lost(void)
{
	u64 count;

	mutex_lock(&cqs_registry_lock);
	count = lost;
	mutex_unlock(&cqs_registry_lock);
	return count;
}
