// SPDX-License-Identifier: GPL-2.0
/*
 * Counts by task name and call chain. One store gives each chain an id. A second gives one to each
 * combination of names and ids, which it takes for a short chain.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "callchain/names.h"
#include "profile/book.h"

#define KEY_WORDS (sizeof(struct cqs_book_key) / sizeof(long))

static_assert(sizeof(struct cqs_book_key) == 2 * (TASK_COMM_LEN + sizeof(u32)) + sizeof(long));

bool cqs_book_wants(const struct cqs_book *book, struct task_struct *task)
{
	if (book->only_pid && task_tgid(task) != book->only_pid && task_pid(task) != book->only_pid)
		return false;
	return !book->only_comm[0] || !strncmp(task->comm, book->only_comm, TASK_COMM_LEN);
}

void cqs_book_mark(struct cqs_book *book, struct cqs_mark *mark, const char *comm,
		   const struct cqs_callchain_entry *entry)
{
	strscpy_pad(mark->comm, comm, sizeof(mark->comm));
	mark->chain = cqs_store_intern(&book->chains, entry, 0);
}

static void add(struct cqs_book_sums *sums, u64 time_ns)
{
	atomic64_inc(&sums->count);
	atomic64_add(time_ns, &sums->time_ns);
}

void cqs_book_drop(struct cqs_book *book, u64 time_ns)
{
	add(&book->sums[CQS_NO_CHAIN], time_ns);
}

void cqs_book_count(struct cqs_book *book, struct cqs_book_key *key, u64 time_ns)
{
	struct cqs_callchain_entry words = { .ip = (unsigned long *)key, .nr = KEY_WORDS };

	if (!key->task.chain || (key->outcome == CQS_WAIT_WOKEN && !key->waker.chain))
		return cqs_book_drop(book, time_ns);
	add(&book->sums[cqs_store_intern(&book->keys, &words, 0)], time_ns);
}

static void read_mark(const struct cqs_book *book, const struct cqs_mark *mark,
		      struct cqs_profile_place *place)
{
	memcpy(place->comm, mark->comm, sizeof(place->comm));
	place->chain = mark->chain ? cqs_store_chain(&book->chains, mark->chain) : NULL;
}

bool cqs_book_row(const struct cqs_book *book, unsigned long *index, struct cqs_profile_row *row)
{
	u32 id = cqs_store_next(&book->keys, clamp_t(unsigned long, *index, 1, U32_MAX) - 1);
	const struct cqs_book_key *key;

	if (!id)
		return false;
	key = (const void *)cqs_store_chain(&book->keys, id)->ip;
	*index = id;
	row->id = id;
	row->count = atomic64_read(&book->sums[id].count);
	row->time_ns = atomic64_read(&book->sums[id].time_ns);
	row->outcome = key->outcome;
	read_mark(book, &key->task, &row->task);
	read_mark(book, &key->waker, &row->waker);
	return true;
}

static int module_changed(struct notifier_block *block, unsigned long state, void *module)
{
	struct cqs_book *book = container_of(block, struct cqs_book, modules);

	if (state == MODULE_STATE_LIVE)
		cqs_names_retire(&book->chains, within_module_init, module);
	else if (state == MODULE_STATE_GOING)
		cqs_names_retire(&book->chains, within_module, module);
	return NOTIFY_OK;
}

int cqs_book_init(struct cqs_book *book, const struct cqs_profile_params *params)
{
	int err;

	memcpy(book->only_comm, params->comm, sizeof(book->only_comm));
	book->only_pid = params->pid ? find_get_pid(params->pid) : NULL;
	if (params->pid && !book->only_pid)
		return -ESRCH;

	book->sums = kvcalloc(params->capacity + 1, sizeof(*book->sums), GFP_KERNEL);
	err = book->sums ? cqs_store_init(&book->keys, params->capacity, KEY_WORDS) : -ENOMEM;
	if (err)
		goto err_sums;
	err = cqs_store_init(&book->chains, params->capacity, CQS_MAX_DEPTH);
	if (err)
		goto err_keys;
	book->modules.notifier_call = module_changed;
	err = register_module_notifier(&book->modules);
	if (err)
		goto err_chains;
	return 0;

err_chains:
	cqs_store_destroy(&book->chains);
err_keys:
	cqs_store_destroy(&book->keys);
err_sums:
	kvfree(book->sums);
	put_pid(book->only_pid);
	return err;
}

void cqs_book_destroy(struct cqs_book *book)
{
	unregister_module_notifier(&book->modules);
	cqs_for_each_chain(&book->chains, id)
		kfree(cqs_store_chain(&book->chains, id)->frames);
	cqs_store_destroy(&book->chains);
	cqs_store_destroy(&book->keys);
	kvfree(book->sums);
	put_pid(book->only_pid);
}
