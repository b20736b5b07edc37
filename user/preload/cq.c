// SPDX-License-Identifier: GPL-2.0
#include "preload/cq.h"
#include "preload/pool.h"
#include "preload/shared.h"

struct cqs_quick_cqs cqs_quick_cqs;
struct cqs_map cqs_cqs;

static struct cqs_record_pool pool = { sizeof(struct cqs_cq) };

static void count_in(struct cqs_cq *cq, struct cqs_shared_cq *shared)
{
	u32 row = cqs_quick_cq_row(cq->ib);

	smp_store_release(&cq->shared, shared); /* it may be being polled */
	if (cqs_quick_cqs.ib[row] == cq->ib)
		smp_store_release(&cqs_quick_cqs.nr_polls[row], &shared->nr_polls); /* likewise */
}

struct cqs_cq *cqs_cq_add(struct cqs_context *context, const struct ibv_cq *ib,
			  cqs_start_poll_fn *start_poll)
{
	struct cqs_cq *cq = cqs_cq_find(ib);
	u32 row = cqs_quick_cq_row(ib);
	static u32 last_serial;

	/* Its address has been given out again before its destroy_cq came back to us. */
	if (cq)
		cqs_cq_drop(cq);
	cq = cqs_pool_take(&pool);
	if (!cq)
		return NULL;
	cq->ib = ib;
	cq->context = context;
	cq->start_poll = start_poll;
	cq->unshared = (struct cqs_shared_cq){ .serial = ++last_serial,
					       .size = ib->cqe,
					       .device = context->device->number,
					       .may_hide_polls = true };
	cq->shared = &cq->unshared;
	cqs_map_add(&cqs_cqs, &cq->entry, (uintptr_t)ib);
	if (!cqs_quick_cqs.ib[row]) {
		cqs_quick_cqs.nr_polls[row] = &cq->unshared.nr_polls;
		cqs_quick_cqs.record[row] = cq;
		cqs_quick_cqs.poll_cq[row] = context->driver.poll_cq;
		cqs_quick_cqs.start_poll[row] = start_poll;
		smp_store_release(&cqs_quick_cqs.ib[row], ib); /* see cqs_quick_row_is() */
	}
	return cq;
}

static struct cqs_shared_cq *new_entry(void)
{
	struct cqs_segment_header *header = cqs_shared.header;
	struct cqs_shared_cq *entry = &cqs_shared.cqs[header->nr_cqs];

	if (header->nr_cqs == CQS_MAX_CQS || !cqs_shared_commit(entry, sizeof(*entry)))
		return NULL;
	header->nr_cqs++;
	return entry;
}

u32 cqs_cq_share(struct cqs_context *context, const struct ibv_cq *ib)
{
	struct cqs_cq *cq = ib ? cqs_cq_find(ib) ?: cqs_cq_add(context, ib, NULL) : NULL;

	if (!cq)
		return 0;
	cq->home = cq->home ?: new_entry();
	if (!cq->home)
		return 0;
	if (cq->shared != cq->home) {
		*cq->home = cq->unshared;
		count_in(cq, cq->home);
	}
	return cq->home->serial;
}

void cqs_cq_drop(struct cqs_cq *cq)
{
	u32 row = cqs_quick_cq_row(cq->ib);

	if (cqs_quick_cqs.ib[row] == cq->ib)
		WRITE_ONCE(cqs_quick_cqs.ib[row], NULL);
	cqs_map_remove(&cqs_cqs, &cq->entry);
	cq->shared->serial = 0;
	cq->unshared.serial = 0;
	cqs_pool_give(&pool, cq);
}

void cqs_cqs_drop_all(const struct cqs_context *context)
{
	struct cqs_cq *cq;

	cqs_pool_for_each(cq, &pool) {
		if (cq->entry.key && cq->context == context)
			cqs_cq_drop(cq);
	}
}

void cqs_cqs_after_fork(void)
{
	struct cqs_cq *cq;

	cqs_pool_for_each(cq, &pool) {
		cq->home = NULL;
		if (cq->entry.key)
			count_in(cq, &cq->unshared);
	}
}
