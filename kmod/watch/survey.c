// SPDX-License-Identifier: GPL-2.0
#include "compat.h"
#include "events/cm.h"
#include "watch/lifecycle.h"
#include "watch/registry.h"
#include "watch/restrack.h"
#include "watch/survey.h"

/* After this, a reader makes do with the states that are known. */
#define REFRESH_TIMEOUT (3 * HZ)

static DECLARE_WAIT_QUEUE_HEAD(has_surveyed);

/* Counts the requests. Written under the registry's lock. */
static unsigned long last_asked;

static bool may_survey(const struct cqs_device *device)
{
	return READ_ONCE(device->following) && !READ_ONCE(device->is_leaving);
}

/*
 * A reference does not keep a QP whole: the core waits for it only after the driver's destroy_qp
 * where CQS_LISTS_DYING_QPS, and may not wait at all where CQS_DRIVERS_OWN_QPS.
 */
static bool visit_next_qp(struct cqs_device *device, unsigned long *id, unsigned long number,
			  bool adopts)
{
	const bool bars_destroy = CQS_LISTS_DYING_QPS || CQS_DRIVERS_OWN_QPS;
	struct rdma_restrack_entry *entry = NULL;

	if (bars_destroy)
		down_write(&device->destroy_lock);
	if (may_survey(device))
		entry = cqs_restrack_next(device->ib, RDMA_RESTRACK_QP, id);
	if (entry) {
		struct ib_qp *ib = container_of(entry, struct ib_qp, res);

		if (cqs_qp_is_listed(ib))
			cqs_lifecycle_visit(device, ib, number, adopts);
		rdma_restrack_put(entry);
	}
	if (bars_destroy)
		up_write(&device->destroy_lock);
	return entry;
}

/* Afterwards no survey uses a QP that is off the core's list, or any once following has ended. */
void cqs_survey_await_visit(struct cqs_device *device)
{
	down_read(&device->destroy_lock);
	up_read(&device->destroy_lock);
}

/* The lock keeps watching, and with it the table of ids, from ending meanwhile. */
static void visit_cm_id(struct cqs_device *device, struct rdma_restrack_entry *entry)
{
	const struct cqs_qp *qp = NULL;

	mutex_lock(&cqs_registry_lock);
	if (device->following)
		qp = cqs_qp_followed(cqs_cm_qp(entry));
	if (qp)
		cqs_cm_adopt_id(entry, qp->head.qpn);
	mutex_unlock(&cqs_registry_lock);
}

static void adopt_cm_ids(struct cqs_device *device)
{
	struct rdma_restrack_entry *entry;

	for (unsigned long id = 0;
	     may_survey(device) &&
	     (entry = cqs_restrack_next(device->ib, RDMA_RESTRACK_CM_ID, &id));
	     id++) {
		visit_cm_id(device, entry);
		rdma_restrack_put(entry);
		cond_resched();
	}
}

static void survey(struct work_struct *work)
{
	struct cqs_device *device = container_of(work, struct cqs_device, survey);
	unsigned long number;
	bool adopts;

	mutex_lock(&cqs_registry_lock);
	number = last_asked;
	adopts = device->surveyed < device->first_survey;
	mutex_unlock(&cqs_registry_lock);

	for (unsigned long id = 0; visit_next_qp(device, &id, number, adopts); id++)
		cond_resched();
	if (adopts)
		adopt_cm_ids(device);
	if (adopts && !cqs_restrack_can_walk(device->ib, RDMA_RESTRACK_QP))
		atomic64_add(rdma_restrack_count(device->ib, RDMA_RESTRACK_QP, false), &cqs_missed);

	mutex_lock(&cqs_registry_lock);
	/* Else it was cut short, or watching has begun anew and another survey follows. */
	if (may_survey(device) && number >= device->first_survey) {
		cqs_lifecycle_drop_unvisited(device, number);
		if (adopts)
			cqs_registry_drop_unfollowed(device->name);
	}
	WRITE_ONCE(device->surveyed, number);
	mutex_unlock(&cqs_registry_lock);
	wake_up_all(&has_surveyed);
}

void cqs_survey_init(struct cqs_device *device)
{
	init_rwsem(&device->destroy_lock);
	INIT_WORK(&device->survey, survey);
}

void cqs_survey_begin(struct cqs_device *device)
{
	lockdep_assert_held(&cqs_registry_lock);
	WRITE_ONCE(device->first_survey, ++last_asked);
	if (may_survey(device))
		queue_work(system_long_wq, &device->survey);
}

/* For a device that is being removed. Afterwards no survey asks the core about its objects. */
void cqs_survey_cancel(struct cqs_device *device)
{
	mutex_lock(&cqs_registry_lock);
	WRITE_ONCE(device->is_leaving, true);
	mutex_unlock(&cqs_registry_lock);
	cancel_work_sync(&device->survey);
	wake_up_all(&has_surveyed);
}

static bool are_all_surveyed(unsigned long number)
{
	const struct cqs_device *device;
	unsigned int bucket;
	bool all = true;

	rcu_read_lock();
	hash_for_each_rcu(cqs_devices, bucket, device, hash) {
		all &= !may_survey(device) ||
		       READ_ONCE(device->surveyed) >= (number ?: READ_ONCE(device->first_survey));
	}
	rcu_read_unlock();
	return all;
}

int cqs_survey_await_adoption(void)
{
	return wait_event_killable(has_surveyed, are_all_surveyed(0)) ? -EINTR : 0;
}

int cqs_survey_refresh(void)
{
	struct cqs_device *device;
	unsigned long number;
	unsigned int bucket;

	mutex_lock(&cqs_registry_lock);
	number = ++last_asked;
	hash_for_each(cqs_devices, bucket, device, hash) {
		if (may_survey(device))
			queue_work(system_long_wq, &device->survey);
	}
	mutex_unlock(&cqs_registry_lock);
	if (wait_event_killable_timeout(has_surveyed, are_all_surveyed(number), REFRESH_TIMEOUT) <
	    0)
		return -EINTR;
	return 0;
}
