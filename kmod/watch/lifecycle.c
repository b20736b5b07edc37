// SPDX-License-Identifier: GPL-2.0
#include "compat.h"
#include "events/events.h"
#include "watch/incident.h"
#include "watch/lifecycle.h"
#include "watch/registry.h"
#include "watch/user_qps.h"

/* NULL for a program's QP. */
static struct cqs_qp *kernel_qp(struct cqs_qp_head *head)
{
	return head->is_users ? NULL : container_of(head, struct cqs_qp, head);
}

static bool is_in_error(struct cqs_qp_head *head)
{
	return kernel_qp(head) && cqs_qp_is_in_error(&kernel_qp(head)->error);
}

static void drop(struct cqs_qp_head *head)
{
	if (head->is_users)
		cqs_user_qp_remove(head);
	else
		cqs_registry_retire(kernel_qp(head));
}

/* A kernel QP's info keeps the state before the error state, and its incident tells the rest. */
static void learn(struct cqs_qp_head *head, struct cqs_qp_info *news)
{
	bool has_failed = kernel_qp(head) && cqs_qp_info_is_in_error(news);

	lockdep_assert_held(&cqs_registry_lock);
	if (has_failed || is_in_error(head))
		news->state = CQS_QPS_UNKNOWN;
	cqs_qp_head_update(head, news);
	if (has_failed)
		cqs_incident_found(kernel_qp(head));
}

/* Raw and a driver's own QPs can be numbered from other ranges, and clash with a live one. */
static bool has_unique_number(const struct ib_qp *ib)
{
	return ib->qp_type != IB_QPT_RAW_PACKET && ib->qp_type < IB_QPT_MAX;
}

static struct cqs_qp_head *record(struct cqs_device *device, struct ib_qp *ib,
				  struct cqs_qp_info *info, bool is_confirmed)
{
	struct cqs_qp_head *head = xa_load(&device->qps, ib->qp_num);
	struct cqs_qp *qp;

	lockdep_assert_held(&cqs_registry_lock);
	if (!device->following)
		return NULL;
	if (head && !has_unique_number(ib)) {
		atomic64_inc(&cqs_missed);
		return NULL;
	}
	/* The driver has given the number out again before its destroy_qp came back to us. */
	if (head)
		drop(head);
	if (cqs_qp_is_users(ib))
		return cqs_user_qp_add(device, ib, info, is_confirmed);
	qp = cqs_registry_follow(device, ib, info, is_confirmed);
	if (qp)
		learn(&qp->head, info);
	return qp ? &qp->head : NULL;
}

static noinline void log_creation(struct cqs_device *device, struct cqs_qp_head *head,
				  const struct cqs_qp_info *info)
{
	struct cqs_event event;

	cqs_qp_head_begin_event(head, &event, CQS_EVENT_QP_CREATED);
	cqs_event_set(event.subject, cqs_qp_type_name(info->type));
	cqs_event_add(&event, CQS_NUMBER_MAX_SEND_WR, info->max_send_wr, 0);
	cqs_event_add(&event, CQS_NUMBER_MAX_RECV_WR, info->max_recv_wr, 0);
	cqs_events_log(device->ib, &event);
}

static noinline void log_state(struct cqs_device *device, struct cqs_qp_head *head, u8 before,
			       const struct cqs_qp_info *news)
{
	struct cqs_event event;

	cqs_qp_head_begin_event(head, &event, CQS_EVENT_QP_STATE);
	cqs_event_set(event.subject, cqs_qp_state_name(news->state));
	cqs_event_set(event.detail, cqs_qp_state_name(before));
	if (news->connection.known & IB_QP_DEST_QPN)
		cqs_event_add(&event, CQS_NUMBER_PEER_QPN, news->connection.peer_qpn, 0);
	if (news->mtu)
		cqs_event_add(&event, CQS_NUMBER_PATH_MTU, news->mtu, 0);
	cqs_events_log(device->ib, &event);
}

static noinline void log_destruction(struct cqs_device *device, struct cqs_qp_head *head)
{
	struct cqs_event event;

	cqs_qp_head_begin_event(head, &event, CQS_EVENT_QP_DESTROYED);
	cqs_events_log(device->ib, &event);
}

void cqs_lifecycle_created(struct cqs_device *device, struct ib_qp *ib,
			   const struct ib_qp_init_attr *init)
{
	struct cqs_qp_head *head;
	struct cqs_qp_info info;

	cqs_qp_info_created(&info, ib, init);
	mutex_lock(&cqs_registry_lock);
	head = record(device, ib, &info, true);
	if (head)
		log_creation(device, head, &info);
	mutex_unlock(&cqs_registry_lock);
}

static bool read_state(struct cqs_device *device, const struct ib_qp *ib, u8 *state)
{
	struct cqs_qp_head *head;

	rcu_read_lock();
	head = cqs_qp_head_find(device, ib);
	if (head)
		*state = is_in_error(head) ? IB_QPS_ERR : cqs_qp_head_state(head);
	rcu_read_unlock();
	return head;
}

/*
 * Returns whether @ib has a record, and then gives its state. Every QP is modified before it is
 * used, so this also catches one whose creation began before the hooks. Where CQS_DRIVERS_OWN_QPS
 * it catches every new one, since the core fills those in only after create_qp.
 */
bool cqs_lifecycle_modifying(struct cqs_device *device, struct ib_qp *ib, u8 *state)
{
	struct cqs_qp_head *head = NULL;
	struct cqs_qp_info info;

	if (read_state(device, ib, state))
		return true;
	if (!READ_ONCE(device->following))
		return false;
	cqs_qp_info_query(&info, ib, true);
	info.adopted = !CQS_DRIVERS_OWN_QPS || info.state != IB_QPS_RESET;
	mutex_lock(&cqs_registry_lock);
	if (!cqs_qp_head_find(device, ib))
		head = record(device, ib, &info, true);
	if (head && !info.adopted)
		log_creation(device, head, &info);
	mutex_unlock(&cqs_registry_lock);
	return read_state(device, ib, state);
}

/* Its RTR was not seen, or its driver was told of the peer in some other way. */
static noinline void ask_for_connection(struct cqs_device *device, struct ib_qp *ib)
{
	struct cqs_qp_head *head;
	struct cqs_qp_info info;

	cqs_qp_info_query(&info, ib, true);
	info.state = CQS_QPS_UNKNOWN;
	rcu_read_lock();
	head = cqs_qp_head_find(device, ib);
	if (head)
		cqs_qp_head_update(head, &info);
	rcu_read_unlock();
}

void cqs_lifecycle_modified(struct cqs_device *device, struct ib_qp *ib,
			    const struct ib_qp_attr *attr, int mask, u8 before)
{
	bool lacks_peer = false;
	struct cqs_qp_head *head;
	struct cqs_qp_info news;

	cqs_qp_info_modified(&news, ib, attr, mask);
	mutex_lock(&cqs_registry_lock);
	head = cqs_qp_head_find(device, ib);
	if (head) {
		head->is_confirmed = true;
		head->nr_modifies++;
		if (news.state != CQS_QPS_UNKNOWN && news.state != before)
			log_state(device, head, before, &news);
		if (news.state == IB_QPS_RESET && before != IB_QPS_RESET) {
			if (kernel_qp(head))
				cqs_registry_restart(kernel_qp(head));
			cqs_qp_head_restart(head);
		}
		learn(head, &news);
		lacks_peer = news.state == IB_QPS_RTS && ib->qp_type == IB_QPT_RC &&
			     !cqs_qp_head_knows_peer(head);
	}
	mutex_unlock(&cqs_registry_lock);
	if (lacks_peer)
		ask_for_connection(device, ib);
}

void cqs_lifecycle_destroyed(struct cqs_device *device, struct ib_qp *ib)
{
	struct cqs_qp_head *head;

	mutex_lock(&cqs_registry_lock);
	head = cqs_qp_head_find(device, ib);
	if (head) {
		head->is_confirmed = true;
		log_destruction(device, head);
		drop(head);
	}
	mutex_unlock(&cqs_registry_lock);
}

/* A QP that has been posted to was not being destroyed when the hooks came. */
static void confirm_by_use(struct cqs_qp_head *head)
{
	struct cqs_qp *qp = kernel_qp(head);

	if (qp && !head->is_confirmed)
		head->is_confirmed = cqs_ledger_is_used(&qp->send) || cqs_ledger_is_used(&qp->recv);
}

/* The caller holds a reference on @ib, and where CQS_LISTS_DYING_QPS the device's destroy_lock. */
void cqs_lifecycle_visit(struct cqs_device *device, struct ib_qp *ib, unsigned long number,
			 bool adopts)
{
	bool is_alive = !CQS_LISTS_DYING_QPS, is_wanted = adopts;
	struct cqs_qp_head *head;
	struct cqs_qp_info news;
	u32 serial = 0, nr_modifies = 0;

	mutex_lock(&cqs_registry_lock);
	head = cqs_qp_head_find(device, ib);
	if (head) {
		confirm_by_use(head);
		head->surveyed = number;
		is_alive = head->is_confirmed;
		is_wanted = !is_in_error(head);
		serial = head->serial;
		nr_modifies = head->nr_modifies;
	}
	mutex_unlock(&cqs_registry_lock);
	if (!is_wanted)
		return;

	if (is_alive || device->quirks->query_is_safe_while_dying)
		cqs_qp_info_query(&news, ib, is_alive);
	else
		cqs_qp_info_init(&news, ib);

	mutex_lock(&cqs_registry_lock);
	head = cqs_qp_head_find(device, ib);
	if (!head && !serial) {
		head = record(device, ib, &news, is_alive);
		if (head)
			head->surveyed = number;
	} else if (head && head->serial == serial && head->nr_modifies == nr_modifies) {
		/* After a modify, the driver's answer may be older than what is known. */
		learn(head, &news);
	}
	mutex_unlock(&cqs_registry_lock);
}

/* Those that a whole survey did not find were freed unseen. */
void cqs_lifecycle_drop_unvisited(struct cqs_device *device, unsigned long number)
{
	struct cqs_qp_head *head;
	unsigned long qpn;

	lockdep_assert_held(&cqs_registry_lock);
	xa_for_each(&device->qps, qpn, head) {
		if (!head->is_confirmed && head->surveyed != number)
			drop(head);
	}
}
