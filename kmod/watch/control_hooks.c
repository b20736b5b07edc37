// SPDX-License-Identifier: GPL-2.0
/* Stands in for the driver's verbs that make, change and destroy. None changes a result. */
#include "callchain/capture.h"
#include "compat.h"
#include "watch/control_hooks.h"
#include "watch/incident.h"
#include "watch/keys.h"
#include "watch/lifecycle.h"
#include "watch/refusal.h"
#include "watch/registry.h"
#include "watch/survey.h"

#define failed(device, err) ((struct cqs_failed_verb){ device, CQS_CALLER, err })

/* For a program, the kernel's stack would show only the way in. */
#define callers_chain(pd) \
	((pd) && (pd)->res.user ? 0 : cqs_capture(CQS_CALLER, CQS_TAG(CQS_SOURCE_CLOSE, 0)))

cqs_create_qp_result cqs_hook_create_qp(struct cqs_create_qp_base *base,
					struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	const struct ib_qp_cap asked = init->cap;
	const enum ib_qp_type type = init->qp_type;
	int cookie;
	struct cqs_device *device = cqs_device_enter(cqs_create_qp_device(base, init), &cookie);
	cqs_create_qp_result result = device->driver.create_qp(base, init, udata);
	struct ib_qp *ib = cqs_created_qp(base, result);
	int err = cqs_create_qp_error(result);

	cqs_registry_forget(ib);
	if (err)
		cqs_refusal_qp(failed(device, err), cqs_create_qp_owner(base), type, &asked);
	else if (!CQS_DRIVERS_OWN_QPS && cqs_qp_is_listed(ib))
		cqs_lifecycle_created(device, ib, init);
	cqs_device_leave(cookie);
	return result;
}

/* The driver frees @ib, so the record has to end first. */
static int destroy_drivers_qp(struct cqs_device *device, struct ib_qp *ib, struct ib_udata *udata)
{
	cqs_survey_await_visit(device);
	if (cqs_qp_is_listed(ib))
		cqs_lifecycle_destroyed(device, ib);
	return device->driver.destroy_qp(ib, udata);
}

static int destroy_cores_qp(struct cqs_device *device, struct ib_qp *ib, struct ib_udata *udata)
{
	/* Not for a GSI QP: mlx4 and mlx5 destroy further QPs inside that, with the lock held. */
	const bool stays_listed = CQS_LISTS_DYING_QPS && cqs_qp_is_listed(ib);
	int err;

	if (stays_listed)
		down_read(&device->destroy_lock);
	err = device->driver.destroy_qp(ib, udata);
	if (!err && cqs_qp_is_listed(ib)) {
		cqs_lifecycle_destroyed(device, ib);
		/* The core reads this no more, and it keeps a survey from bringing the QP back. */
		if (stays_listed)
			ib->qp_type = IB_QPT_MAX;
	}
	if (stays_listed)
		up_read(&device->destroy_lock);
	return err;
}

int cqs_hook_destroy_qp(struct ib_qp *ib, struct ib_udata *udata)
{
	int cookie;
	struct cqs_device *device = cqs_device_enter(ib->device, &cookie);
	int err = CQS_DRIVERS_OWN_QPS ? destroy_drivers_qp(device, ib, udata) :
					destroy_cores_qp(device, ib, udata);

	cqs_device_leave(cookie);
	return err;
}

/* The code at @origin is not to blame unless the driver says that the QP still works. */
static noinline void note_closing(struct ib_qp *ib, struct cqs_origin origin)
{
	struct cqs_qp_info news;
	struct cqs_qp *qp;

	cqs_qp_info_query(&news, ib, true);
	rcu_read_lock();
	qp = cqs_qp_followed(ib);
	if (qp && (news.state == CQS_QPS_UNKNOWN || cqs_qp_info_is_in_error(&news))) {
		cqs_incident_found(qp);
	} else if (qp) {
		cqs_qp_head_update(&qp->head, &news);
		cqs_incident_closing(qp, cqs_capture(origin, CQS_TAG(CQS_SOURCE_CLOSE, 0)));
	}
	rcu_read_unlock();
}

int cqs_hook_modify_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	u8 before = CQS_QPS_UNKNOWN;
	int cookie, err;
	struct cqs_device *device = cqs_device_enter(ib->device, &cookie);
	bool is_recorded = cqs_qp_is_listed(ib) && cqs_lifecycle_modifying(device, ib, &before);

	/* First, since the flushes can be polled before the driver returns. */
	if (is_recorded && before != IB_QPS_ERR && cqs_qp_is_followable(ib) &&
	    cqs_qp_is_closed_by(ib, attr, mask))
		note_closing(ib, CQS_CALLER);
	err = device->driver.modify_qp(ib, attr, mask, udata);
	if (err)
		cqs_refusal_modify(failed(device, err), ib, attr, mask);
	else if (is_recorded)
		cqs_lifecycle_modified(device, ib, attr, mask, before);
	cqs_device_leave(cookie);
	return err;
}

int cqs_hook_create_srq(struct ib_srq *ib, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	const struct ib_srq_attr asked = init->attr;
	int cookie;
	struct cqs_device *device = cqs_device_enter(ib->device, &cookie);
	int err = device->driver.create_srq(ib, init, udata);

	cqs_registry_forget(ib);
	if (err)
		cqs_refusal_srq(failed(device, err), ib, &asked);
	else if (!udata && init->srq_type == IB_SRQT_BASIC)
		cqs_registry_srq_created(device, ib, &init->attr);
	cqs_device_leave(cookie);
	return err;
}

int cqs_hook_destroy_srq(struct ib_srq *ib, struct ib_udata *udata)
{
	int cookie;
	int err = cqs_device_enter(ib->device, &cookie)->driver.destroy_srq(ib, udata);

	if (!err && !ib->uobject)
		cqs_registry_srq_destroyed(ib);
	cqs_device_leave(cookie);
	return err;
}

int cqs_hook_create_cq(struct ib_cq *ib, const struct ib_cq_init_attr *attr,
		       struct cqs_create_cq_data *data)
{
	int cookie;
	struct cqs_device *device = cqs_device_enter(ib->device, &cookie);
	int err = device->driver.create_cq(ib, attr, data);

	if (err)
		cqs_refusal_cq(failed(device, err), ib, attr);
	cqs_device_leave(cookie);
	return err;
}

int cqs_hook_destroy_cq(struct ib_cq *ib, struct ib_udata *udata)
{
	int cookie, err;
	struct cqs_device *device = cqs_device_enter(ib->device, &cookie);

	if (CQS_LISTS_DYING_QPS && !ib->uobject)
		cqs_registry_cq_unused(ib);
	err = device->driver.destroy_cq(ib, udata);
	cqs_device_leave(cookie);
	return err;
}

int cqs_hook_alloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	int cookie;
	struct cqs_device *device = cqs_device_enter(pd->device, &cookie);
	int err = device->driver.alloc_pd(pd, udata);

	if (err)
		cqs_refusal_pd(failed(device, err), pd);
	cqs_device_leave(cookie);
	return err;
}

struct ib_mr *cqs_hook_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_num_sg)
{
	int cookie;
	struct cqs_device *device = cqs_device_enter(pd->device, &cookie);
	struct ib_mr *mr = device->driver.alloc_mr(pd, type, max_num_sg);

	if (IS_ERR(mr))
		cqs_refusal_fast_mr(failed(device, PTR_ERR(mr)), pd, max_num_sg);
	else
		cqs_keys_created(device, pd, mr, CQS_REGION_FAST, NULL, callers_chain(pd));
	cqs_device_leave(cookie);
	return mr;
}

struct ib_mr *cqs_hook_get_dma_mr(struct ib_pd *pd, int access)
{
	int cookie;
	struct cqs_device *device = cqs_device_enter(pd->device, &cookie);
	struct ib_mr *mr = device->driver.get_dma_mr(pd, access);

	if (IS_ERR(mr))
		cqs_refusal_dma_mr(failed(device, PTR_ERR(mr)), pd, access);
	else
		cqs_keys_created(device, pd, mr, CQS_REGION_DMA,
				 &(struct cqs_registration){ .access = access }, callers_chain(pd));
	cqs_device_leave(cookie);
	return mr;
}

struct ib_mr *cqs_hook_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				   CQS_USER_MR_PARAMETERS)
{
	const struct cqs_registration key = { .length = length,
					      .place = cqs_place(iova),
					      .access = access };
	int cookie;
	struct cqs_device *device = cqs_device_enter(pd->device, &cookie);
	struct ib_mr *mr =
		device->driver.reg_user_mr(pd, start, length, iova, access, CQS_USER_MR_ARGUMENTS);

	if (IS_ERR(mr))
		cqs_refusal_user_mr(failed(device, PTR_ERR(mr)), pd, length, access);
	else
		cqs_keys_created(device, pd, mr, CQS_REGION_USER, &key, 0);
	cqs_device_leave(cookie);
	return mr;
}

int cqs_hook_dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	int cookie, err;
	struct cqs_device *device = cqs_device_enter(mr->device, &cookie);

	cqs_keys_deregistering(device, mr, callers_chain(mr->pd));
	err = device->driver.dereg_mr(mr, udata);
	if (err)
		cqs_keys_survived(device, mr);
	cqs_device_leave(cookie);
	return err;
}
