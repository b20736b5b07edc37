/* SPDX-License-Identifier: GPL-2.0 */
/* This process's segment. */
#ifndef CQS_PRELOAD_SHARED_H
#define CQS_PRELOAD_SHARED_H

#include "segment/layout.h"

struct cqs_shared {
	struct cqs_segment_header *header; /* NULL unless all of it is there */
	struct cqs_shared_cq *cqs;
	struct cqs_event_log *events;
	struct cqs_regions *regions;
	bool reads_commands;
};

extern struct cqs_shared cqs_shared;

/* Reads the environment, once. Returns whether this process is to be recorded. */
bool cqs_shared_is_wanted(void);

/* Makes the segment if that has not been tried. Returns whether it is there. Takes no lock held. */
bool cqs_shared_open(void);

static inline bool cqs_shared_is_open(void)
{
	return smp_load_acquire(&cqs_shared.header); /* pairs with cqs_shared_open() */
}

/* In a new child, which must not write to its parent's. */
void cqs_shared_leave(void);

/* No page may be touched before this has agreed. */
bool cqs_shared_commit(void *at, size_t size);

/* These need the control lock. A block is zeroed, and readers skip it until it is published. */
void *cqs_block_alloc(size_t size);
void cqs_block_publish(void *contents, enum cqs_block_kind kind, u32 owner);
void cqs_block_free(void *contents);

#endif
