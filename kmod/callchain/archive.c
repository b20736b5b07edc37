// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "callchain/archive.h"
#include "compat.h"

void cqs_archive_init(struct cqs_archive *archive, struct mutex *lock, u32 max_unheld)
{
	*archive = (struct cqs_archive){ .lock = lock, .max_unheld = max_unheld };
	INIT_LIST_HEAD(&archive->unheld);
}

static void free_archived(struct cqs_archived_chain *archived)
{
	cqs_chain_put(archived->chain);
	kfree(archived);
}

void cqs_archive_destroy(struct cqs_archive *archive)
{
	struct cqs_archived_chain *archived, *next;

	rbtree_postorder_for_each_entry_safe(archived, next, &archive->chains, in_order)
		free_archived(archived);
}

static struct cqs_archived_chain *archived_at(const struct rb_node *node)
{
	return rb_entry(node, struct cqs_archived_chain, in_order);
}

static bool ranks_lower(struct rb_node *a, const struct rb_node *b)
{
	return cqs_chain_rank(archived_at(a)->id) < cqs_chain_rank(archived_at(b)->id);
}

static void add_to_unheld(struct cqs_archive *archive, struct cqs_archived_chain *archived)
{
	struct cqs_archived_chain *oldest;

	lockdep_assert_held(archive->lock);
	list_add_tail(&archived->node, &archive->unheld);
	if (archive->nr_unheld < archive->max_unheld) {
		archive->nr_unheld++;
		return;
	}
	oldest = list_first_entry(&archive->unheld, struct cqs_archived_chain, node);
	list_del(&oldest->node);
	rb_erase(&oldest->in_order, &archive->chains);
	archive->nr--;
	archive->forgotten += !!oldest->count;
	free_archived(oldest);
}

/* Call while the chain's code is there. Without memory, the chain is forgotten at once. */
void cqs_archive_add(struct cqs_archive *archive, u32 id, const struct cqs_chain *chain, u64 count,
		     u32 holds)
{
	struct cqs_named_chain *named = cqs_chain_name(chain);
	struct cqs_archived_chain *archived = kmalloc(sizeof(*archived), GFP_KERNEL);

	lockdep_assert_held(archive->lock);
	if (!named || !archived) {
		cqs_chain_put(named);
		kfree(archived);
		archive->forgotten += !!count;
		return;
	}
	*archived = (struct cqs_archived_chain){
		.chain = named,
		.count = count,
		.id = id,
		.holds = holds,
	};
	rb_add(&archived->in_order, &archive->chains, ranks_lower);
	archive->nr++;
	if (!holds)
		add_to_unheld(archive, archived);
}

/* The first chain at or after @rank, or NULL. */
struct cqs_archived_chain *cqs_archive_from(struct cqs_archive *archive, unsigned long rank)
{
	struct cqs_archived_chain *first = NULL;

	lockdep_assert_held(archive->lock);
	for (struct rb_node *node = archive->chains.rb_node; node;) {
		if (cqs_chain_rank(archived_at(node)->id) < rank) {
			node = node->rb_right;
		} else {
			first = archived_at(node);
			node = node->rb_left;
		}
	}
	return first;
}

struct cqs_archived_chain *cqs_archive_find(struct cqs_archive *archive, u32 id)
{
	struct cqs_archived_chain *archived = cqs_archive_from(archive, cqs_chain_rank(id));

	return archived && archived->id == id ? archived : NULL;
}

void cqs_archive_hold(struct cqs_archive *archive, u32 id)
{
	struct cqs_archived_chain *archived = cqs_archive_find(archive, id);

	if (archived && !archived->holds++) {
		list_del(&archived->node);
		archive->nr_unheld--;
	}
}

void cqs_archive_release(struct cqs_archive *archive, u32 id)
{
	struct cqs_archived_chain *archived = cqs_archive_find(archive, id);

	if (archived && !WARN_ON_ONCE(!archived->holds) && !--archived->holds)
		add_to_unheld(archive, archived);
}
