// SPDX-License-Identifier: GPL-2.0
#include "events/events.h"
#include "lib/status.h"
#include "watch/console.h"
#include "watch/incident.h"
#include "watch/incident_work.h"

/* Long enough for most flushes to be in the first report. */
#define PUBLISH_DELAY (HZ / 20)

static atomic64_t last_id;

/* No reset and no full log takes from this, so that a verdict cannot miss an error. */
static atomic64_t errors_seen;

/* Protected by the registry's lock */
static void (*listener)(const struct cqs_incident *incident);

u64 cqs_incident_last_id(void)
{
	return atomic64_read(&last_id);
}

u64 cqs_incident_errors_seen(void)
{
	return atomic64_read(&errors_seen);
}

void cqs_incident_publish(struct cqs_qp *qp)
{
	static struct cqs_incident draft; /* large, and covered by the lock */
	enum cqs_kind was;

	lockdep_assert_held(&cqs_registry_lock);
	if (!cqs_qp_error_take(&qp->error, &draft.record, &was))
		return;
	cqs_qp_identify(qp, &draft.who);
	cqs_qp_read_info(qp, &draft.info);
	cqs_incident_add_work(&draft, qp, was);
	cqs_incident_log_put(&draft, qp->member.account->number, was);
	if (was == draft.record.kind)
		return;
	cqs_console_incident(&draft);
	if (listener)
		listener(&draft);
}

/* The lock is held only for a QP that has news, so that consumers do not wait for the search. */
void cqs_incident_catch_up(void)
{
	for (unsigned long serial = 0;; serial++) {
		struct cqs_qp *qp;
		bool has_news;

		rcu_read_lock();
		qp = xa_find(&cqs_qps, &serial, ULONG_MAX, XA_PRESENT);
		has_news = qp && READ_ONCE(qp->error.changed);
		rcu_read_unlock();
		if (!qp)
			break;
		if (has_news) {
			mutex_lock(&cqs_registry_lock);
			qp = xa_load(&cqs_qps, serial);
			if (qp)
				cqs_incident_publish(qp);
			mutex_unlock(&cqs_registry_lock);
		}
		cond_resched();
	}
}

static void publish_all(struct work_struct *work)
{
	cqs_incident_catch_up();
}

static DECLARE_DELAYED_WORK(publish_work, publish_all);

static noinline void log_event(struct cqs_qp *qp, struct cqs_error_news news, const char *detail)
{
	const struct cqs_device *device = READ_ONCE(qp->device);
	struct cqs_event event;

	if (!device)
		return;
	cqs_qp_head_begin_event(&qp->head, &event, CQS_EVENT_INCIDENT);
	cqs_event_set(event.subject, cqs_kind_names[news.kind]);
	cqs_event_set(event.detail, detail);
	cqs_event_add(&event, CQS_NUMBER_INCIDENT, news.id, 0);
	cqs_events_log(device->ib, &event);
}

static void spread(struct cqs_qp *qp, struct cqs_error_news news, const char *detail)
{
	if (!READ_ONCE(qp->has_odd_posts))
		WRITE_ONCE(qp->has_odd_posts, true);
	if (news.kind)
		log_event(qp, news, detail);
	if (news.is_first_change)
		queue_delayed_work(system_long_wq, &publish_work, PUBLISH_DELAY);
}

#define scene_of(qp) \
	(&(struct cqs_error_scene){ &(qp)->error, &(qp)->send, (qp)->receives, &last_id })

/* For an error or a flush. */
void cqs_incident_completion(struct cqs_qp *qp, const struct cqs_cause *cause, bool is_fatal)
{
	struct cqs_error_news news = cqs_qp_error_completion(scene_of(qp), cause, is_fatal);

	if (cause->status == IB_WC_WR_FLUSH_ERR)
		return spread(qp, news, NULL);
	atomic64_inc(&errors_seen);
	spread(qp, news, cqs_status_name(cause->status).text);
}

/* For an event that leaves the QP unusable. */
void cqs_incident_event(struct cqs_qp *qp, enum ib_event_type event)
{
	struct cqs_error_news news = cqs_qp_error_event(scene_of(qp), event);

	atomic64_inc(&errors_seen);
	spread(qp, news, cqs_async_event_name(event));
}

void cqs_incident_found(struct cqs_qp *qp)
{
	spread(qp, cqs_qp_error_found(scene_of(qp)), NULL);
}

void cqs_incident_closing(struct cqs_qp *qp, u32 chain)
{
	spread(qp, cqs_qp_error_closing(scene_of(qp), chain), NULL);
}

void cqs_incident_listen(void (*new_listener)(const struct cqs_incident *incident))
{
	mutex_lock(&cqs_registry_lock);
	listener = new_listener;
	mutex_unlock(&cqs_registry_lock);
}

/* Call when no hook can run. */
void cqs_incident_exit(void)
{
	cancel_delayed_work_sync(&publish_work);
}
