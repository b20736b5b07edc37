// SPDX-License-Identifier: GPL-2.0
/*
 * libibverbs calls the control verbs through a private table, whose layout changes several times a
 * year. So no header of it is used. It leaves a copy of each old verb in the public struct, and a
 * slot is taken to be that verb's only if no other holds the same function.
 */
#include "preload/context.h"
#include "preload/peek.h"
#include "preload/pool.h"
#include "preload/real.h"
#include "preload/shared.h"
#include "segment/segment.h"

/* Over twice what any release has. */
#define MAX_WORDS 256
#define QPN_BITS 24

struct cqs_map cqs_contexts;

static struct cqs_record_pool pool = { sizeof(struct cqs_context) };

struct table {
	void **slots;
	void *words[MAX_WORDS];
	size_t nr;
};

/* Where each verb lies. */
struct slots {
#define X(verb) void **verb;
	CQS_PRIVATE_VERBS(X)
#undef X
};

/* The struct grows at its front. Its size is stored just before the context, which ends it. */
struct ibv_context *cqs_context_within(const void *extended)
{
	const size_t *word = extended;
	size_t size;

	for (size_t nr = 1; nr <= MAX_WORDS && cqs_peek(&size, (uintptr_t)word++, sizeof(size));
	     nr++) {
		if (size == nr * sizeof(size) + sizeof(struct ibv_context))
			return (struct ibv_context *)word;
	}
	return NULL;
}

/* The verbs are in the order of their names, so the table is read no further than the last of ours. */
static bool read_table(struct ibv_context *ib, struct table *table)
{
	const struct verbs_context *extended = verbs_get_ctx(ib);
	size_t needed = sizeof(*extended) - offsetof(struct verbs_context, create_cq_ex);
	void *last = ib->ops._compat_resize_cq;

	if (!extended || extended->sz < needed || !last)
		return false;
	table->slots = (void **)extended->priv;
	for (table->nr = 0; table->nr < MAX_WORDS;) {
		void **word = &table->words[table->nr];

		if (!cqs_peek(word, (uintptr_t)&table->slots[table->nr++], sizeof(*word)))
			return false;
		if (*word == last || *word == cqs_hook_resize_cq)
			return true;
	}
	return false;
}

static void **find_slot(const struct table *table, const void *function, const void *hook)
{
	void **slot = NULL;

	for (size_t i = 0; function && i < table->nr; i++) {
		if (table->words[i] != function && table->words[i] != hook)
			continue;
		if (slot)
			return NULL;
		slot = &table->slots[i];
	}
	return slot;
}

static bool find_slots(struct ibv_context *ib, struct slots *slots)
{
	struct table table;
	bool has_all = read_table(ib, &table);

#define X(verb)                                                                                    \
	slots->verb = has_all ? find_slot(&table, ib->ops._compat_##verb, cqs_hook_##verb) : NULL; \
	has_all = slots->verb;
	CQS_PRIVATE_VERBS(X)
#undef X
	return has_all;
}

void cqs_swap_hook(void *slot, void *saved, void *hook)
{
	void *function;

	memcpy(&function, slot, sizeof(function));
	if (!function || function == hook)
		return;
	memcpy(saved, &function, sizeof(function));
	smp_store_release((void **)slot, hook); /* who calls the hook finds what was saved */
}

static void install(struct cqs_context *context, const struct slots *slots)
{
	struct verbs_context *extended = verbs_get_ctx(context->ib);

#define X(verb) cqs_swap_hook(&context->ib->ops.verb, &context->driver.verb, cqs_hook_##verb);
	CQS_DATA_VERBS(X)
#undef X
#define X(verb) cqs_swap_hook(&extended->verb, &context->driver.verb, cqs_hook_##verb);
	CQS_EXTENDED_VERBS(X)
#undef X
#define X(verb) cqs_swap_hook(slots->verb, &context->driver.verb, cqs_hook_##verb);
	CQS_PRIVATE_VERBS(X)
#undef X
}

static struct cqs_context *add(struct ibv_context *ib, const struct cqs_device *like)
{
	struct cqs_device *device = cqs_device_get(like);
	struct cqs_context *context = device ? cqs_pool_take(&pool) : NULL;
	static u32 last_number;

	if (!context) {
		cqs_shared.header->abstention = CQS_TOO_MANY_DEVICES;
		return NULL;
	}
	context->ib = ib;
	context->device = device;
	last_number++;
	context->number = (u64)last_number << 32 | last_number << QPN_BITS;
	device->nr_contexts++;
	cqs_device_share(device);
	cqs_map_add(&cqs_contexts, &context->entry, (uintptr_t)ib);
	return context;
}

static void attach_slots(struct ibv_context *ib, const struct cqs_device *like,
			 const struct slots *slots, void *to_qp_ex)
{
	CQS_LOCKED;
	struct cqs_context *context = cqs_context_find(ib) ?: add(ib, like);

	if (!context)
		return;
	context->to_qp_ex = to_qp_ex;
	install(context, slots);
}

void cqs_context_attach(struct ibv_context *ib, const void *caller)
{
	struct cqs_device device;
	struct slots slots;

	if (!cqs_shared_open())
		return;
	if (!cqs_peek(&(u8){ 0 }, (uintptr_t)&pool, 1)) {
		WRITE_ONCE(cqs_shared.header->abstention, CQS_CANNOT_PEEK);
		return;
	}
	/* That function came with rdma-core 31. Some before it fill in a new QP only after us. */
	if (!ib || !cqs_find_real(CQS_REAL_ibv_import_device, caller) || !find_slots(ib, &slots)) {
		WRITE_ONCE(cqs_shared.header->abstention, CQS_UNKNOWN_VERBS);
		return;
	}
	cqs_device_describe(&device, ib->device, ib->ops._compat_alloc_pd);
	attach_slots(ib, &device, &slots, cqs_find_real(CQS_REAL_ibv_qp_to_qp_ex, caller));
}

/* Only the first time: whatever is there later may be another tool's hook, which calls ours. */
struct cqs_context *cqs_context_enter(struct ibv_context *ib)
{
	struct cqs_context *context = cqs_context_find(ib);

	if (!READ_ONCE(context->driver.create_cq_ex)) {
		CQS_LOCKED;
		cqs_swap_hook(&verbs_get_ctx(ib)->create_cq_ex, &context->driver.create_cq_ex,
			      cqs_hook_create_cq_ex);
	}
	return context;
}

static bool share_device(struct cqs_device *device)
{
	CQS_LOCKED;
	return cqs_device_share(device);
}

bool cqs_context_is_recorded(const struct cqs_context *context)
{
	return cqs_shared_open() &&
	       (READ_ONCE(context->device->shared) || share_device(context->device));
}

void cqs_context_drop(struct cqs_context *context)
{
	if (!--context->device->nr_contexts && cqs_shared_is_open())
		cqs_regions_unwatch(cqs_shared.regions, context->device->number);
	cqs_map_remove(&cqs_contexts, &context->entry);
	context->driver = (struct cqs_verbs){};
	cqs_pool_give(&pool, context);
}
