// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "watch/qp.h"
#include "watch/roster.h"
#include "watch/user_qps.h"

struct user_qp {
	struct cqs_qp_head head;
	struct cqs_device *device;
	struct rcu_head rcu;
};

/* All protected by the registry's lock */
static DEFINE_XARRAY_ALLOC1(by_serial);
static struct cqs_programs seen;
static unsigned int nr_qps;
static u32 next_serial;

static void count_for_program(const char *name)
{
	unsigned int i = 0;

	while (i < seen.nr && strcmp(seen.at[i].name, name))
		i++;
	if (i >= CQS_MAX_PROGRAMS - 1) {
		i = CQS_MAX_PROGRAMS - 1;
		name = "(others)";
	}
	strscpy(seen.at[i].name, name, sizeof(seen.at[i].name));
	seen.at[i].nr_qps++;
	seen.nr = max(seen.nr, i + 1);
}

struct cqs_qp_head *cqs_user_qp_add(struct cqs_device *device, struct ib_qp *ib,
				    const struct cqs_qp_info *info, bool is_confirmed)
{
	struct user_qp *qp = nr_qps < CQS_MAX_USER_QPS ? kzalloc(sizeof(*qp), GFP_KERNEL) : NULL;

	lockdep_assert_held(&cqs_registry_lock);
	if (!qp || xa_alloc_cyclic(&by_serial, &qp->head.serial, qp, xa_limit_31b, &next_serial,
				   GFP_KERNEL) < 0) {
		atomic64_inc(&cqs_missed);
		kfree(qp);
		return NULL;
	}
	nr_qps++;
	qp->device = device;
	qp->head.is_users = true;
	cqs_qp_head_init(&qp->head, ib, ib->qp_num, &ib->res, info);
	count_for_program(qp->head.owner);
	if (cqs_roster_add(device, &qp->head, is_confirmed))
		return &qp->head;
	cqs_user_qp_remove(&qp->head);
	return NULL;
}

void cqs_user_qp_remove(struct cqs_qp_head *head)
{
	struct user_qp *qp = container_of(head, struct user_qp, head);

	lockdep_assert_held(&cqs_registry_lock);
	cqs_roster_remove(qp->device, head);
	xa_erase(&by_serial, head->serial);
	nr_qps--;
	kfree_rcu(qp, rcu);
}

/* Call while @device is still hooked. */
void cqs_user_qps_end(struct cqs_device *device)
{
	unsigned long serial;
	struct user_qp *qp;

	xa_for_each(&by_serial, serial, qp) {
		if (qp->device == device)
			cqs_user_qp_remove(&qp->head);
		cond_resched();
	}
}

void cqs_user_qps_reset(void)
{
	unsigned long serial;
	struct user_qp *qp;

	lockdep_assert_held(&cqs_registry_lock);
	memset(&seen, 0, sizeof(seen));
	xa_for_each(&by_serial, serial, qp)
		count_for_program(qp->head.owner);
}

bool cqs_user_qp_read(unsigned long *cursor, struct cqs_user_qp_row *row)
{
	struct user_qp *qp;

	mutex_lock(&cqs_registry_lock);
	qp = xa_find(&by_serial, cursor, ULONG_MAX, XA_PRESENT);
	if (qp) {
		strscpy(row->device, qp->device->name, sizeof(row->device));
		cqs_text_escape(row->owner, sizeof(row->owner), qp->head.owner);
		row->serial = qp->head.serial;
		row->qpn = qp->head.qpn;
		cqs_qp_head_read(&qp->head, &row->info);
	}
	mutex_unlock(&cqs_registry_lock);
	return qp;
}

void cqs_user_qps_read_programs(struct cqs_programs *programs)
{
	mutex_lock(&cqs_registry_lock);
	*programs = seen;
	mutex_unlock(&cqs_registry_lock);
}
