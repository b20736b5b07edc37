// SPDX-License-Identifier: GPL-2.0
/*
 * Counts by task name and call chain. One store gives each chain an id. A second gives one to each
 * combination of names and ids, which it takes for a short chain. No slot is ever released, so ids
 * run from 1 to the capacity.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "callchain/walk.h"
#include "profile/table.h"

#define KEY_WORDS (sizeof(struct cqs_profile_key) / sizeof(long))

static_assert(sizeof(struct cqs_profile_key) == 2 * (TASK_COMM_LEN + sizeof(u32)) + sizeof(long));

bool cqs_profile_table_wants(const struct cqs_profile_table *table, struct task_struct *task)
{
	if (table->only_pid && task_tgid(task) != table->only_pid &&
	    task_pid(task) != table->only_pid)
		return false;
	return !table->only_comm[0] || !strncmp(task->comm, table->only_comm, TASK_COMM_LEN);
}

void cqs_profile_table_intern(struct cqs_profile_table *table, struct cqs_task_chain *where,
			      const char *comm, const struct cqs_callchain_entry *entry)
{
	strscpy_pad(where->comm, comm, sizeof(where->comm));
	where->chain = cqs_store_intern(&table->chains, entry, 0);
}

static void add(struct cqs_profile_sums *sums, u64 time_ns)
{
	atomic64_inc(&sums->count);
	atomic64_add(time_ns, &sums->time_ns);
}

void cqs_profile_table_drop(struct cqs_profile_table *table, u64 time_ns)
{
	add(&table->sums[CQS_NO_CHAIN], time_ns);
}

void cqs_profile_table_count(struct cqs_profile_table *table, struct cqs_profile_key *key,
			     u64 time_ns)
{
	struct cqs_callchain_entry words = { .ip = (unsigned long *)key, .nr = KEY_WORDS };

	if (!key->task.chain || (key->outcome == CQS_WAIT_WOKEN && !key->waker.chain))
		return cqs_profile_table_drop(table, time_ns);
	add(&table->sums[cqs_store_intern(&table->keys, &words, 0)], time_ns);
}

bool cqs_profile_table_row(const struct cqs_profile_table *table, unsigned long *index,
			   struct cqs_profile_row *row)
{
	u32 id = cqs_store_next(&table->keys,
				clamp_t(unsigned long, *index, 1, table->keys.capacity + 1) - 1);
	const struct cqs_profile_key *key;

	if (!id)
		return false;
	key = (const void *)cqs_store_find(&table->keys, id)->ip;
	*index = id;
	row->id = id;
	row->count = atomic64_read(&table->sums[id].count);
	row->time_ns = atomic64_read(&table->sums[id].time_ns);
	row->outcome = key->outcome;
	row->task = key->task;
	row->waker = key->waker;
	return true;
}

struct cqs_named_chain *cqs_profile_table_chain(struct cqs_profile_table *table, u32 id)
{
	struct cqs_named_chain *named = NULL;

	mutex_lock(&table->retired_lock);
	if (!table->retired[id])
		named = cqs_chain_name(cqs_store_find(&table->chains, id));
	else if (!IS_ERR(table->retired[id]))
		named = cqs_chain_share(table->retired[id]);
	mutex_unlock(&table->retired_lock);
	return named;
}

/* Fixes the names of the chains through code that is going, and keeps new code out of their ids. */
static int module_changed(struct notifier_block *block, unsigned long state, void *module)
{
	struct cqs_profile_table *table = container_of(block, struct cqs_profile_table, modules);
	struct cqs_lost_code code;

	if (!cqs_module_loses_code(state, module, &code))
		return NOTIFY_DONE;
	mutex_lock(&table->retired_lock);
	cqs_for_each_chain(&table->chains, id) {
		const struct cqs_chain *chain = cqs_store_find(&table->chains, id);

		if (!table->retired[id] && cqs_chain_runs_through(chain, &code)) {
			table->retired[id] = cqs_chain_name(chain) ?: ERR_PTR(-ENOMEM);
			cqs_store_unlink(&table->chains, id);
		}
		cond_resched();
	}
	cqs_names_forget(&code);
	mutex_unlock(&table->retired_lock);
	return NOTIFY_OK;
}

size_t cqs_profile_table_size(u32 capacity)
{
	return cqs_store_size(capacity, CQS_MAX_DEPTH) + cqs_store_size(capacity, KEY_WORDS) +
	       (capacity + 1) * (sizeof(struct cqs_profile_sums) + sizeof(void *));
}

static bool allocate_store(struct cqs_store *store, u32 capacity, u16 depth)
{
	void *memory = kvzalloc(cqs_store_size(capacity, depth), GFP_KERNEL);

	if (memory)
		cqs_store_attach(store, memory, capacity, depth);
	return memory;
}

static void free_parts(struct cqs_profile_table *table)
{
	kvfree(table->chains.counts);
	kvfree(table->keys.counts);
	kvfree(table->retired);
	kvfree(table->sums);
	put_pid(table->only_pid);
}

/* @table must be zeroed. */
int cqs_profile_table_init(struct cqs_profile_table *table, const struct cqs_profile_params *params)
{
	int err = -ENOMEM;

	memcpy(table->only_comm, params->comm, sizeof(table->only_comm));
	table->only_pid = params->pid ? find_get_pid(params->pid) : NULL;
	if (params->pid && !table->only_pid)
		return -ESRCH;

	mutex_init(&table->retired_lock);
	table->modules.notifier_call = module_changed;
	table->sums = kvcalloc(params->capacity + 1, sizeof(*table->sums), GFP_KERNEL);
	table->retired = kvcalloc(params->capacity + 1, sizeof(*table->retired), GFP_KERNEL);
	if (table->sums && table->retired &&
	    allocate_store(&table->keys, params->capacity, KEY_WORDS) &&
	    allocate_store(&table->chains, params->capacity, CQS_MAX_DEPTH))
		err = register_module_notifier(&table->modules);
	if (err)
		free_parts(table);
	return err;
}

void cqs_profile_table_destroy(struct cqs_profile_table *table)
{
	unregister_module_notifier(&table->modules);
	for (u32 id = 1; id <= table->chains.capacity; id++) {
		if (!IS_ERR_OR_NULL(table->retired[id]))
			cqs_chain_put(table->retired[id]);
	}
	free_parts(table);
}
