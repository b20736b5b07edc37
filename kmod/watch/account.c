// SPDX-License-Identifier: GPL-2.0
/*
 * An account outlives its QPs, so that its sums only grow. When there is no room for another, the
 * one that has been idle longest is added to its owner's account on the device "(gone)".
 */
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/slab.h>

#include "callchain/capture.h"
#include "watch/account.h"
#include "watch/locking.h"

#define GONE "(gone)"

static DEFINE_XARRAY_ALLOC(by_number);
static DEFINE_HASHTABLE(by_name, 6);
static LIST_HEAD(idle);
static unsigned int nr_accounts;
static u32 next_number;

void cqs_totals_add(struct cqs_totals *sum, const struct cqs_totals *more)
{
	cqs_counters_add(&sum->counters, &more->counters);
	cqs_histogram_merge(&sum->latency, &more->latency);
	cqs_command_totals_add(&sum->commands, &more->commands);
}

static u32 hash_of(const char *device, const char *owner)
{
	return jhash(device, strlen(device), jhash(owner, strlen(owner), 0));
}

static struct cqs_account *find_named(const char *device, const char *owner)
{
	struct cqs_account *account;

	lockdep_assert_held(&cqs_registry_lock);
	hash_for_each_possible(by_name, account, hash, hash_of(device, owner)) {
		if (!strcmp(account->device, device) && !strcmp(account->owner, owner))
			break;
	}
	return account;
}

struct cqs_account *cqs_account_find(u32 number)
{
	lockdep_assert_held(&cqs_registry_lock);
	return xa_load(&by_number, number);
}

/* The first account at or after *@cursor, which is moved to it. */
struct cqs_account *cqs_account_next(unsigned long *cursor)
{
	struct cqs_account *account;

	lockdep_assert_held(&cqs_registry_lock);
	while ((account = xa_find(&by_number, cursor, ULONG_MAX, XA_PRESENT)) &&
	       account->number != *cursor)
		++*cursor;
	return account;
}

/* Its numbers lead to @heir from now on, which may be NULL. */
static void free_account(struct cqs_account *account, struct cqs_account *heir)
{
	unsigned long first = account->has_aliases ? 0 : account->number, number;
	unsigned long last = account->has_aliases ? ULONG_MAX : account->number;
	struct cqs_account *each;

	xa_for_each_range(&by_number, number, each, first, last) {
		if (each == account && heir)
			xa_store(&by_number, number, heir, GFP_KERNEL); /* allocates nothing */
		else if (each == account)
			xa_erase(&by_number, number);
	}
	hash_del(&account->hash);
	list_del(&account->idle);
	nr_accounts--;
	kvfree(account->history);
	kvfree_rcu(account, rcu);
}

/* Gives @account these names, or else adds its sums to the one that has them, and returns that. */
static struct cqs_account *take_names(struct cqs_account *account, const char *device,
				      const char *owner)
{
	struct cqs_account *namesake = find_named(device, owner);

	if (namesake && namesake != account) {
		cqs_totals_add(&namesake->retired, &account->retired);
		namesake->in_use |= account->in_use;
		return namesake;
	}
	hash_del(&account->hash);
	hash_add(by_name, &account->hash, hash_of(device, owner));
	strscpy(account->device, device, sizeof(account->device));
	if (owner != account->owner)
		strscpy(account->owner, owner, sizeof(account->owner));
	return NULL;
}

/* The owners' own sums are given up only if there are too many owners. */
static bool evict(bool of_gone_devices)
{
	struct cqs_account *account;

	list_for_each_entry(account, &idle, idle) {
		if (!strcmp(account->device, GONE) != of_gone_devices)
			continue;
		WRITE_ONCE(account->has_lost_device, true);
		if (!account->in_use ||
		    take_names(account, GONE, of_gone_devices ? GONE : account->owner)) {
			free_account(account, NULL);
			return true;
		}
	}
	return false;
}

/* Returns NULL without memory, or if all accounts have QPs. */
struct cqs_account *cqs_account_get(const char *device, const char *owner)
{
	struct cqs_account *account = find_named(device, owner);

	if (account)
		return account;
	if (nr_accounts == CQS_MAX_ACCOUNTS && !evict(false) && !evict(true))
		return NULL;
	account = kvzalloc(sizeof(*account), GFP_KERNEL);
	if (!account)
		return NULL;
	if (xa_alloc_cyclic(&by_number, &account->number, account,
			    XA_LIMIT(0, BIT(CQS_TAG_NUMBER_BITS) - 1), &next_number,
			    GFP_KERNEL) < 0) {
		kvfree(account);
		return NULL;
	}
	nr_accounts++;
	INIT_LIST_HEAD(&account->members);
	list_add_tail(&account->idle, &idle);
	take_names(account, device, owner);
	return account;
}

void cqs_account_join(struct cqs_account *account, struct cqs_member *member)
{
	lockdep_assert_held(&cqs_registry_lock);
	member->account = account;
	list_add_tail(&member->node, &account->members);
	list_del_init(&account->idle);
	WRITE_ONCE(account->has_lost_device, false);
}

void cqs_account_leave(struct cqs_member *member)
{
	lockdep_assert_held(&cqs_registry_lock);
	list_del(&member->node);
	if (list_empty(&member->account->members))
		list_add_tail(&member->account->idle, &idle);
}

/* If an earlier device had that name, the two accounts become one, and @account is freed. */
static void rename_account(struct cqs_account *account, const char *device)
{
	struct cqs_account *heir = take_names(account, device, account->owner);
	struct cqs_member *member, *next;

	if (!heir)
		return;
	list_for_each_entry_safe(member, next, &account->members, node) {
		list_del(&member->node);
		cqs_account_join(heir, member);
	}
	for (unsigned int kind = 0; kind < CQS_NR_KINDS; kind++)
		heir->incidents[kind] += account->incidents[kind];
	swap(heir->history, account->history);
	heir->has_aliases = true;
	WRITE_ONCE(heir->has_lost_device, false);
	free_account(account, heir);
}

void cqs_accounts_rename(const char *device, const char *name)
{
	struct cqs_account *account;

	cqs_for_each_account(account, number) {
		if (!strcmp(account->device, device) && !account->has_lost_device)
			rename_account(account, name);
	}
}

/* Those that have members are of a newer device with this name. */
void cqs_accounts_lose_device(const char *device)
{
	struct cqs_account *account;

	cqs_for_each_account(account, number) {
		if (!strcmp(account->device, device) && list_empty(&account->members))
			WRITE_ONCE(account->has_lost_device, true);
	}
}

/* Can no chain with this tag be captured any more? */
bool cqs_account_has_no_device(u32 tag)
{
	const struct cqs_account *account;
	bool has_none;

	if (CQS_TAG_SOURCE(tag) != CQS_SOURCE_POST)
		return false;
	rcu_read_lock();
	account = xa_load(&by_number, CQS_TAG_NUMBER(tag));
	has_none = !account || READ_ONCE(account->has_lost_device);
	rcu_read_unlock();
	return has_none;
}

/* Can nobody tell any more whose chain it is? */
bool cqs_account_is_gone(u32 tag)
{
	return CQS_TAG_SOURCE(tag) == CQS_SOURCE_POST && !xa_load(&by_number, CQS_TAG_NUMBER(tag));
}

void cqs_accounts_reset(void)
{
	struct cqs_account *account;

	cqs_for_each_account(account, number) {
		memset(&account->retired, 0, sizeof(account->retired));
		kvfree(account->history);
		account->history = NULL;
		account->in_use = !list_empty(&account->members);
		if (!account->in_use && account->has_lost_device)
			free_account(account, NULL);
	}
}

/* Call when no account has members. */
void cqs_accounts_exit(void)
{
	struct cqs_account *account;

	cqs_for_each_account(account, number)
		free_account(account, NULL);
	xa_destroy(&by_number);
}
