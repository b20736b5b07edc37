// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "lib/hint.h"

DEFINE_STATIC_KEY_FALSE(cqs_hints_counting);

static struct cqs_hint before_first __cqs_hint;

struct entry {
	struct cqs_hint_row row;
	u64 at_reset[2];
};

/* Protects the entries, which are in the order of the last reading. */
static DEFINE_MUTEX(entries_lock);
static struct entry *entries;
static size_t nr_entries;

int cqs_hints_init(void)
{
	const struct cqs_hint *first = RELOC_HIDE(&before_first, sizeof(before_first));

	nr_entries = cqs_hints_end - first;
	entries = kcalloc(nr_entries, sizeof(*entries), GFP_KERNEL);
	if (!entries)
		return -ENOMEM;
	for (size_t i = 0; i < nr_entries; i++)
		entries[i].row.site = &first[i];
	return 0;
}

void cqs_hints_exit(void)
{
	kfree(entries);
}

void cqs_hints_count(bool on)
{
	if (on)
		static_branch_enable(&cqs_hints_counting);
	else
		static_branch_disable(&cqs_hints_counting);
}

static u64 times(const struct entry *entry, bool value)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(entry->row.site->counts, cpu)[value]);
	return sum - entry->at_reset[value];
}

void cqs_hints_reset(void)
{
	mutex_lock(&entries_lock);
	for (struct entry *entry = entries; entry < entries + nr_entries; entry++) {
		entry->at_reset[false] += times(entry, false);
		entry->at_reset[true] += times(entry, true);
	}
	mutex_unlock(&entries_lock);
}

/* By the share that was wrong, then by how often the site was reached. */
static int worst_first(const void *left, const void *right)
{
	const struct cqs_hint_row *a = left, *b = right;
	u64 a_all = a->right + a->wrong, b_all = b->right + b->wrong;
	u64 a_share = a_all ? mul_u64_u64_div_u64(a->wrong, U64_MAX, a_all) : 0;
	u64 b_share = b_all ? mul_u64_u64_div_u64(b->wrong, U64_MAX, b_all) : 0;

	if (a_share != b_share)
		return a_share > b_share ? -1 : 1;
	if (a_all != b_all)
		return a_all > b_all ? -1 : 1;
	return strcmp(a->site->file, b->site->file) ?: (int)a->site->line - (int)b->site->line;
}

/* Reading rank 0 takes a new snapshot, which the later ranks are read from. */
bool cqs_hints_read(unsigned long rank, struct cqs_hint_row *row)
{
	if (rank >= nr_entries)
		return false;
	mutex_lock(&entries_lock);
	if (!rank) {
		for (struct entry *entry = entries; entry < entries + nr_entries; entry++) {
			entry->row.right = times(entry, entry->row.site->expected);
			entry->row.wrong = times(entry, !entry->row.site->expected);
		}
		sort(entries, nr_entries, sizeof(*entries), worst_first, NULL);
	}
	*row = entries[rank].row;
	mutex_unlock(&entries_lock);
	return true;
}
