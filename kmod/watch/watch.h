/* SPDX-License-Identifier: GPL-2.0 */
/* Starts and stops watching. All of it may sleep. */
#ifndef CQS_WATCH_H
#define CQS_WATCH_H

#include <rdma/ib_verbs.h>

#include "uapi/cqscope.h"

/* Which devices someone wants watched. A device is watched while any set covers it. */
struct cqs_watch_set {
	struct list_head node;
	bool all;
	unsigned int nr_names;
	char names[CQS_MAX_WATCHED_NAMES][IB_DEVICE_NAME_MAX];
};

int cqs_watch_init(void);
void cqs_watch_exit(void);

void cqs_watch_set_init(struct cqs_watch_set *set);
int cqs_watch_start(struct cqs_watch_set *set, const struct cqs_watch_set *more);
int cqs_watch_stop(struct cqs_watch_set *set);
void cqs_watch_reset(void);

/* @visit runs under the registry's lock. */
void cqs_watch_each_device(void (*visit)(void *context, const char *name, const char *driver,
					 bool is_watched),
			   void *context);

#endif
