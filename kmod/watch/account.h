/* SPDX-License-Identifier: GPL-2.0 */
/* One owner's use of one device. All but the two questions about a tag need the registry's lock. */
#ifndef CQS_ACCOUNT_H
#define CQS_ACCOUNT_H

#include <linux/xarray.h>

#include "record/totals.h"
#include "lib/text.h"
#include "record/commands.h"
#include "record/history.h"
#include "record/qp_error.h"

#define CQS_MAX_ACCOUNTS 1024

struct cqs_account {
	u32 number; /* in the tag of its chains, and never given out again */
	bool in_use; /* since the last reset */
	bool has_lost_device;
	bool has_aliases; /* other numbers lead to it, as accounts were merged into it */
	char device[CQS_NAME_LEN];
	char owner[CQS_NAME_LEN];
	struct hlist_node hash;
	struct list_head idle; /* while it has no members */
	struct list_head members;
	u32 incidents[CQS_NR_KINDS]; /* now in the log */
	struct cqs_history *history; /* NULL until it has done something */
	struct rcu_head rcu;
	struct cqs_totals retired;
};

/* A QP's or an SRQ's place in its account. */
struct cqs_member {
	struct list_head node;
	struct cqs_account *account;
};

struct cqs_account *cqs_account_get(const char *device, const char *owner);
struct cqs_account *cqs_account_find(u32 number);
struct cqs_account *cqs_account_next(unsigned long *cursor);
void cqs_account_join(struct cqs_account *account, struct cqs_member *member);
void cqs_account_leave(struct cqs_member *member);

void cqs_accounts_rename(const char *device, const char *name);
void cqs_accounts_lose_device(const char *device);
void cqs_accounts_reset(void);
void cqs_accounts_exit(void);
bool cqs_account_has_no_device(u32 tag);
bool cqs_account_is_gone(u32 tag);

void cqs_totals_add(struct cqs_totals *sum, const struct cqs_totals *more);

#define cqs_for_each_account(account, cursor) \
	for (unsigned long cursor = 0; ((account) = cqs_account_next(&cursor)); cursor++)

#endif
