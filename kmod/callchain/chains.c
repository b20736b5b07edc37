// SPDX-License-Identifier: GPL-2.0
/*
 * The life of the module's chains.
 *
 * A chain stays in the store for as long as it can be captured again. When some of its code is
 * unloaded, or what its tag stands for is gone, it is named and moves to the archive under the same
 * id, and its slot comes free. The archive forgets the oldest chains that nobody holds. No id is
 * given out twice, so whoever kept one finds either its chain or none.
 *
 * Lock order: retire_lock, whatever a sweep's callback takes, chains_lock, the names' lock.
 */
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "callchain/archive.h"
#include "callchain/chains.h"
#include "callchain/memo.h"
#include "callchain/tally.h"

/* What is known of a slot beside its chain. */
struct slot_state {
	atomic64_t calls; /* those that the tally does not count */
	u64 uncounted; /* calls before the last reset, or of the slot's earlier chains */
	u32 holds;
	bool leaving; /* under retire_lock */
};

struct cqs_store cqs_chains;

/* Held across grace periods, so only by those who take chains out of the store. */
static DEFINE_MUTEX(retire_lock);
static void (*before_archiving)(void); /* under that lock */
/* Held briefly. Protects what follows and the tally, and keeps slots from being released. */
static DEFINE_MUTEX(chains_lock);
static struct slot_state *slots;
static struct cqs_archive archive;

static struct slot_state *state_of(u32 id)
{
	return &slots[cqs_chain_slot(id)];
}

void cqs_chain_count_call(u32 id)
{
	atomic64_inc(&state_of(id)->calls);
}

static u64 count_in_store(u32 id)
{
	const struct slot_state *state = state_of(id);

	lockdep_assert_held(&chains_lock);
	return cqs_tally_read(cqs_chain_slot(id)) + atomic64_read(&state->calls) - state->uncounted;
}

/* Other CPUs' counters cannot be cleared, so this notes where they stand. */
static u64 take_count(u32 id)
{
	u64 count = count_in_store(id);

	state_of(id)->uncounted += count;
	return count;
}

static u64 count_of(u32 id)
{
	const struct cqs_archived_chain *archived = cqs_archive_find(&archive, id);

	if (archived)
		return archived->count;
	return cqs_store_find(&cqs_chains, id) ? count_in_store(id) : 0;
}

u64 cqs_chain_count(u32 id)
{
	u64 count;

	mutex_lock(&chains_lock);
	count = count_of(id);
	mutex_unlock(&chains_lock);
	return count;
}

struct cqs_named_chain *cqs_chain_get(u32 id)
{
	const struct cqs_archived_chain *archived;
	struct cqs_named_chain *named = NULL;
	const struct cqs_chain *chain;

	mutex_lock(&chains_lock);
	chain = cqs_store_find(&cqs_chains, id);
	archived = cqs_archive_find(&archive, id);
	if (chain)
		named = cqs_chain_name(chain);
	else if (archived)
		named = cqs_chain_share(archived->chain);
	mutex_unlock(&chains_lock);
	return named;
}

void cqs_chain_hold(u32 id)
{
	mutex_lock(&chains_lock);
	if (cqs_store_find(&cqs_chains, id))
		state_of(id)->holds++;
	else
		cqs_archive_hold(&archive, id);
	mutex_unlock(&chains_lock);
}

void cqs_chain_release(u32 id)
{
	mutex_lock(&chains_lock);
	if (!cqs_store_find(&cqs_chains, id))
		cqs_archive_release(&archive, id);
	else if (!WARN_ON_ONCE(!state_of(id)->holds))
		state_of(id)->holds--;
	mutex_unlock(&chains_lock);
}

/* A position is a rank, which a chain keeps when it moves. So a listing meets each chain once. */
static u32 next_kept(unsigned long *position)
{
	const struct cqs_archived_chain *archived = cqs_archive_from(&archive, *position);
	u32 last_slot = archived ? cqs_chain_slot(archived->id) - 1 : cqs_chains.capacity;
	u32 id = CQS_NO_CHAIN;

	for (unsigned long slot = *position / (CQS_MAX_GENERATION + 1); !id && slot <= last_slot;
	     slot++) {
		id = cqs_store_id(&cqs_chains, slot);
		if (cqs_chain_rank(id) < *position)
			id = CQS_NO_CHAIN;
	}
	/* The archived chains of a slot are older than the one that it holds. */
	if (!id && archived)
		id = archived->id;
	if (id)
		*position = cqs_chain_rank(id);
	return id;
}

u32 cqs_chains_next(unsigned long *position)
{
	for (;; ++*position) {
		bool found;
		u32 id;

		mutex_lock(&chains_lock);
		id = next_kept(position);
		found = !id || count_of(id);
		mutex_unlock(&chains_lock);
		if (found)
			return id;
		cond_resched();
	}
}

void cqs_chains_read(struct cqs_chains_status *status)
{
	mutex_lock(&chains_lock);
	*status = (struct cqs_chains_status){
		.chains = atomic_read(&cqs_chains.counts->nr_chains),
		.capacity = cqs_chains.capacity,
		.dropped = atomic64_read(&cqs_chains.counts->dropped),
		.archived = archive.nr,
		.forgotten = archive.forgotten,
	};
	mutex_unlock(&chains_lock);
}

/* Returns whether there was a count. */
static bool clear_count(u32 id)
{
	struct cqs_archived_chain *archived = cqs_archive_find(&archive, id);
	u64 count = count_of(id);

	if (archived)
		archived->count = 0;
	else if (count)
		state_of(id)->uncounted += count;
	return count;
}

/* The chains stay, since requests that are still outstanding refer to them. */
void cqs_chains_reset(void)
{
	u32 id;

	for (unsigned long position = 0; (id = cqs_chains_next(&position)); position++) {
		mutex_lock(&chains_lock);
		clear_count(id);
		mutex_unlock(&chains_lock);
		cond_resched();
	}
	mutex_lock(&chains_lock);
	archive.forgotten = 0;
	mutex_unlock(&chains_lock);
	atomic64_set(&cqs_chains.counts->dropped, 0);
}

/* Not before it is needed: the tally takes room on every CPU. */
int cqs_chains_prepare_posts(void)
{
	int err;

	mutex_lock(&chains_lock);
	err = cqs_tally_init(cqs_chains.capacity);
	mutex_unlock(&chains_lock);
	return err;
}

void cqs_chains_before_archiving(void (*hold)(void))
{
	mutex_lock(&retire_lock);
	before_archiving = hold;
	mutex_unlock(&retire_lock);
}

static void begin_retiring(u32 id)
{
	lockdep_assert_held(&retire_lock);
	cqs_store_unlink(&cqs_chains, id);
	state_of(id)->leaving = true;
}

/* Stacks stay forgotten until the slots are free, or some would be remembered as having no room. */
static void finish_retiring(void)
{
	lockdep_assert_held(&retire_lock);
	if (before_archiving)
		before_archiving();
	cqs_memo_suspend();
	cqs_for_each_chain(&cqs_chains, id) {
		struct slot_state *state = state_of(id);

		cond_resched();
		if (!state->leaving)
			continue;
		mutex_lock(&chains_lock);
		cqs_archive_add(&archive, id, cqs_store_find(&cqs_chains, id), take_count(id),
				state->holds);
		state->holds = 0;
		state->leaving = false;
		cqs_store_release(&cqs_chains, id);
		mutex_unlock(&chains_lock);
	}
	cqs_memo_resume();
}

/* Nobody could tell whose calls the chains of a forgotten tag have counted. */
static void forget_counts(bool (*is_forgotten)(u32 tag))
{
	for (u32 id = CQS_NO_CHAIN;; cond_resched()) {
		const struct cqs_archived_chain *archived;
		u32 tag;

		mutex_lock(&chains_lock);
		archived = cqs_archive_from(&archive, cqs_chain_rank(id) + 1);
		id = archived ? archived->id : CQS_NO_CHAIN;
		tag = archived ? archived->chain->tag : 0;
		mutex_unlock(&chains_lock);
		if (!id)
			return;
		if (!is_forgotten(tag))
			continue;
		mutex_lock(&chains_lock);
		archive.forgotten += clear_count(id);
		mutex_unlock(&chains_lock);
	}
}

void cqs_chains_sweep(bool (*is_over)(u32 tag), bool (*is_forgotten)(u32 tag))
{
	bool any = false;

	mutex_lock(&retire_lock);
	cqs_for_each_chain(&cqs_chains, id) {
		u32 tag = cqs_store_find(&cqs_chains, id)->tag;

		if (is_over(tag) || is_forgotten(tag)) {
			begin_retiring(id);
			any = true;
		}
		cond_resched();
	}
	if (any)
		finish_retiring();
	forget_counts(is_forgotten);
	mutex_unlock(&retire_lock);
}

void cqs_chains_lose_code(const struct cqs_lost_code *code)
{
	bool any = false;

	mutex_lock(&retire_lock);
	cqs_for_each_chain(&cqs_chains, id) {
		if (cqs_chain_runs_through(cqs_store_find(&cqs_chains, id), code)) {
			begin_retiring(id);
			any = true;
		}
		cond_resched();
	}
	/* A stack is remembered even if the store had no room for its chain. */
	if (any || cqs_memo_mentions(code))
		finish_retiring();
	cqs_names_forget(code);
	mutex_unlock(&retire_lock);
}

static int module_changed(struct notifier_block *block, unsigned long state, void *module)
{
	struct cqs_lost_code code;

	if (cqs_module_loses_code(state, module, &code))
		cqs_chains_lose_code(&code);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

int cqs_chains_init(u32 capacity, u16 depth)
{
	/* kvzalloc() would round up to a power of two, and a remembered post reads neither. */
	void *memory = vzalloc(cqs_store_size(capacity, depth));
	int err;

	slots = vzalloc(array_size(capacity + 1, sizeof(*slots)));
	err = memory && slots ? cqs_memo_init(capacity) : -ENOMEM;
	if (err)
		goto err_memory;
	cqs_store_attach(&cqs_chains, memory, capacity, depth);
	cqs_archive_init(&archive, &chains_lock, capacity);
	err = register_module_notifier(&module_notifier);
	if (err)
		goto err_memo;
	return 0;

err_memo:
	cqs_memo_exit();
err_memory:
	vfree(slots);
	vfree(memory);
	return err;
}

void cqs_chains_exit(void)
{
	unregister_module_notifier(&module_notifier);
	cqs_archive_destroy(&archive);
	cqs_names_exit();
	cqs_tally_exit();
	cqs_memo_exit();
	vfree(slots);
	vfree(cqs_chains.counts);
}
