// SPDX-License-Identifier: GPL-2.0
/* The log of incidents: copies of the QPs' stories, which outlive QP and device. */
#include <linux/module.h>
#include <linux/slab.h>

#include "lib/status.h"
#include "watch/qp.h"

#define MAX_INCIDENTS 65536

/* Long enough for most flushes to be in the first report. */
#define PUBLISH_DELAY (HZ / 20)

static unsigned int incident_capacity = 1024;
module_param(incident_capacity, uint, 0444);
MODULE_PARM_DESC(incident_capacity, "Incidents kept (up to 65536, default 1024)");

static bool is_logging;
module_param_named(log, is_logging, bool, 0644);
MODULE_PARM_DESC(log, "Write a rate-limited line to the kernel's log for each incident");

const char *const cqs_kind_names[CQS_NR_KINDS] = {
	[CQS_KIND_TEARDOWN] = "teardown",
	[CQS_KIND_UNKNOWN] = "unknown",
	[CQS_KIND_EVENT] = "event",
	[CQS_KIND_ERROR] = "error",
};

/* All protected by the registry's lock */
static DEFINE_XARRAY(incidents);
static unsigned int nr_incidents;
static u64 lost;
static void (*listener)(const struct cqs_incident *incident);

static void discard(struct cqs_incident *incident)
{
	xa_erase(&incidents, incident->story.id);
	nr_incidents--;
	kfree(incident);
}

/*
 * The oldest of the least telling kind. The first quarter of the log is spared among errors and
 * events: after a long series of them, the first are worth as much as the last.
 */
static struct cqs_incident *least_missed(void)
{
	struct cqs_incident *incident, *least = NULL;
	unsigned int spared = nr_incidents / 4;
	unsigned long id;

	xa_for_each(&incidents, id, incident) {
		if (incident->story.kind >= CQS_KIND_EVENT && spared) {
			spared--;
			continue;
		}
		if (!least || incident->story.kind < least->story.kind)
			least = incident;
		if (least->story.kind == CQS_KIND_TEARDOWN)
			break;
	}
	return least;
}

static void keep(const struct cqs_incident *draft)
{
	struct cqs_incident *incident = kmemdup(draft, sizeof(*draft), GFP_KERNEL);

	if (!incident || xa_insert(&incidents, draft->story.id, incident, GFP_KERNEL)) {
		kfree(incident);
		lost++;
		return;
	}
	if (++nr_incidents > min_t(unsigned int, incident_capacity, MAX_INCIDENTS)) {
		discard(least_missed());
		lost++;
	}
}

static bool is_far_end(const struct cqs_incident *a, const struct cqs_incident *b)
{
	/* QP numbers come round again, so the two must also have lived at one time. */
	return a->connection.known && a->connection.peer_qpn == b->who.qpn &&
	       !strcmp(a->connection.remote, b->connection.local) &&
	       a->story.clock_ns >= b->followed_since_ns;
}

static void link_ends(struct cqs_incident *incident)
{
	struct cqs_incident *other;
	unsigned long id;

	xa_for_each(&incidents, id, other) {
		if (!other->peer && is_far_end(incident, other) && is_far_end(other, incident)) {
			incident->peer = other->story.id;
			other->peer = incident->story.id;
			return;
		}
	}
}

static void write_log(const struct cqs_incident *incident)
{
	/* Apart, so that a storm of teardowns cannot silence an error. */
	static DEFINE_RATELIMIT_STATE(causes, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);
	static DEFINE_RATELIMIT_STATE(others, DEFAULT_RATELIMIT_INTERVAL, DEFAULT_RATELIMIT_BURST);
	const struct cqs_story *story = &incident->story;
	char cause[64] = "";

	if (!__ratelimit(story->kind >= CQS_KIND_EVENT ? &causes : &others))
		return;
	if (story->kind == CQS_KIND_ERROR)
		snprintf(cause, sizeof(cause), " %s on %s",
			 cqs_status_name(story->cause.status).text,
			 story->cause.opcode ?: "an unseen request");
	else if (story->kind == CQS_KIND_EVENT)
		snprintf(cause, sizeof(cause), " %s", story->event);
	pr_warn("incident %llu: %s on %s qp %u: %s%s, %llu flushed\n", story->id,
		incident->who.owner, incident->who.device, incident->who.qpn,
		cqs_kind_names[story->kind], cause, story->flushed);
}

/* Brings the log up to date with @qp's story. */
void cqs_incident_publish(struct cqs_qp *qp)
{
	static struct cqs_incident draft; /* large, and covered by the lock */
	struct cqs_trouble *trouble = &qp->trouble;
	struct cqs_incident *known;
	enum cqs_kind was;

	if (!READ_ONCE(trouble->changed))
		return;
	raw_spin_lock_irq(&trouble->lock);
	draft.story = trouble->story;
	was = trouble->published_as;
	trouble->published_as = draft.story.kind;
	trouble->changed = false;
	raw_spin_unlock_irq(&trouble->lock);

	known = xa_load(&incidents, draft.story.id);
	if (known)
		known->story = draft.story;
	if (was == draft.story.kind)
		return;

	cqs_qp_identify(qp, &draft.who);
	draft.connection = qp->connection;
	draft.followed_since_ns = qp->since_ns;
	draft.peer = known ? known->peer : 0;
	if (!known) {
		/* One that was pushed out comes back with its cause, and is lost no longer. */
		lost -= was != CQS_KIND_NONE;
		link_ends(&draft);
		keep(&draft);
	}
	if (READ_ONCE(is_logging))
		write_log(&draft);
	if (listener)
		listener(&draft);
}

void cqs_incident_catch_up(void)
{
	unsigned long serial;
	struct cqs_qp *qp;

	mutex_lock(&cqs_registry_lock);
	xa_for_each(&cqs_qps, serial, qp) {
		cqs_incident_publish(qp);
		cond_resched();
	}
	mutex_unlock(&cqs_registry_lock);
}

static void publish_all(struct work_struct *work)
{
	cqs_incident_catch_up();
}

static DECLARE_DELAYED_WORK(publish_work, publish_all);

void cqs_incident_publish_soon(void)
{
	queue_delayed_work(system_long_wq, &publish_work, PUBLISH_DELAY);
}

void cqs_incident_listen(void (*new_listener)(const struct cqs_incident *incident))
{
	mutex_lock(&cqs_registry_lock);
	listener = new_listener;
	mutex_unlock(&cqs_registry_lock);
}

/* Copies the first incident whose id is at least *@cursor, and moves the cursor to it. */
bool cqs_incident_read(unsigned long *cursor, struct cqs_incident *copy)
{
	const struct cqs_incident *incident;

	mutex_lock(&cqs_registry_lock);
	incident = xa_find(&incidents, cursor, ULONG_MAX, XA_PRESENT);
	if (incident)
		*copy = *incident;
	mutex_unlock(&cqs_registry_lock);
	return incident;
}

u64 cqs_incident_lost(void)
{
	u64 count;

	mutex_lock(&cqs_registry_lock);
	count = lost;
	mutex_unlock(&cqs_registry_lock);
	return count;
}

void cqs_incident_clear_all(void)
{
	struct cqs_incident *incident;
	unsigned long id;

	xa_for_each(&incidents, id, incident)
		discard(incident);
	lost = 0;
}

/* Call when no hook can run. */
void cqs_incident_exit(void)
{
	cancel_delayed_work_sync(&publish_work);
}
