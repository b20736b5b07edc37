// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "lib/hint.h"
#include "lib/hint_modules.h"

DEFINE_STATIC_KEY_FALSE(cqs_hints_counting);

static struct cqs_hint before_first __cqs_hint;
static const struct cqs_hint *sites;
static size_t nr_sites;

/* Protects the next, and keeps all keys equal. It nests outside the lock of other modules' hints. */
static DEFINE_MUTEX(hints_lock);
static u64 (*at_reset)[2];

int cqs_hints_init(void)
{
	int err;

	sites = RELOC_HIDE(&before_first, sizeof(before_first));
	nr_sites = cqs_hints_end - sites;
	at_reset = kcalloc(nr_sites, sizeof(*at_reset), GFP_KERNEL);
	err = at_reset ? cqs_hint_modules_init() : -ENOMEM;
	if (err)
		kfree(at_reset);
	return err;
}

void cqs_hints_exit(void)
{
	cqs_hint_modules_exit();
	kfree(at_reset);
}

void cqs_hints_count(bool on)
{
	mutex_lock(&hints_lock);
	if (on)
		static_branch_enable(&cqs_hints_counting);
	else
		static_branch_disable(&cqs_hints_counting);
	cqs_hint_modules_count(on);
	mutex_unlock(&hints_lock);
}

static u64 times(size_t site, bool value)
{
	u64 sum = 0;
	int cpu;

	lockdep_assert_held(&hints_lock);
	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(sites[site].counts, cpu)[value]);
	return sum - at_reset[site][value];
}

void cqs_hints_reset(void)
{
	mutex_lock(&hints_lock);
	for (size_t i = 0; i < nr_sites; i++) {
		at_reset[i][false] += times(i, false);
		at_reset[i][true] += times(i, true);
	}
	cqs_hint_modules_reset();
	mutex_unlock(&hints_lock);
}

/* By module, then by the share that was wrong, then by how often the site was reached. */
static int worst_first(const void *left, const void *right)
{
	const struct cqs_hint_row *a = left, *b = right;
	u64 a_all = a->right + a->wrong, b_all = b->right + b->wrong;
	u64 a_share = a_all ? mul_u64_u64_div_u64(a->wrong, U64_MAX, a_all) : 0;
	u64 b_share = b_all ? mul_u64_u64_div_u64(b->wrong, U64_MAX, b_all) : 0;
	int order = strcmp(a->module, b->module);

	if (order)
		return order;
	if (a_share != b_share)
		return a_share > b_share ? -1 : 1;
	if (a_all != b_all)
		return a_all > b_all ? -1 : 1;
	return cqs_hint_rows_by_place(a, b);
}

/* Of every module, sorted. Returns NULL without memory; kvfree() it. */
struct cqs_hint_rows *cqs_hints_read(void)
{
	struct cqs_hint_rows *rows = cqs_hint_modules_read(nr_sites);

	if (!rows)
		return NULL;
	mutex_lock(&hints_lock);
	for (size_t i = 0; i < nr_sites; i++) {
		struct cqs_hint_row *row = &rows->at[rows->nr++];

		strscpy(row->module, KBUILD_MODNAME, sizeof(row->module));
		cqs_hint_row_locate(row, sites[i].file, sites[i].line, sites[i].function);
		row->expected = sites[i].expected;
		row->right = times(i, row->expected);
		row->wrong = times(i, !row->expected);
	}
	mutex_unlock(&hints_lock);
	sort(rows->at, rows->nr, sizeof(*rows->at), worst_first, NULL);
	return rows;
}
