/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_ENTRY_H
#define CQS_ENTRY_H

#include <platform.h>

/* A call chain being collected, innermost frame first, into room that its user provides. */
struct cqs_callchain_entry {
	unsigned long *ip;
	u16 max;
	u16 nr;
	bool truncated;
};

/* Adds a frame. False means that the entry was full: stop walking. */
static inline bool cqs_callchain_store(struct cqs_callchain_entry *entry, unsigned long ip)
{
	if (unlikely(entry->nr == entry->max)) {
		entry->truncated = true;
		return false;
	}
	entry->ip[entry->nr++] = ip;
	return true;
}

#endif
