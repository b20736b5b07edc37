/* SPDX-License-Identifier: GPL-2.0 */
/* Lists a QP's commands that have no answer yet, and tells how far each has got. */
#ifndef CQS_UNANSWERED_H
#define CQS_UNANSWERED_H

#include "record/commands.h"

enum cqs_progress {
	CQS_PROGRESS_SENT, /* no completion is due that would say more */
	CQS_PROGRESS_UNDELIVERED,
	CQS_PROGRESS_DELIVERED,
	CQS_PROGRESS_DATA_MOVING,
	CQS_PROGRESS_ANSWER_POSTED,
	CQS_NR_PROGRESSES
};

extern const char *const cqs_progress_names[CQS_NR_PROGRESSES];
extern const char *const cqs_role_names[2];
extern const char *const cqs_reading_names[CQS_NR_READINGS];

/* What the send queue knows. */
struct cqs_sends_view {
	u64 last_succeeded; /* the highest number of a request that has completed well */
	bool is_polled_on_demand;
};

struct cqs_unanswered {
	struct cqs_followed_command *at; /* the reader's memory */
	u32 room;

	/* Set by cqs_unanswered_take() */
	u32 nr;
	u32 nr_in_all; /* with those for which there was no room, which are the youngest */
	u8 protocol;
	u8 reading;
	bool is_partial;
};

void cqs_unanswered_take(struct cqs_unanswered *list, struct cqs_commands *commands,
			 const struct cqs_sends_view *sends, bool with_idle);

/* To find those whose data is moving: sort by key, and give each outstanding RDMA read or write. */
void cqs_unanswered_sort_by_key(struct cqs_unanswered *list);
void cqs_unanswered_note_transfer(struct cqs_unanswered *list, const struct cqs_transfer *transfer);

void cqs_unanswered_sort_by_age(struct cqs_unanswered *list);

#endif
