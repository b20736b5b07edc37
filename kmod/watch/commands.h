/* SPDX-License-Identifier: GPL-2.0 */
/* The life of each QP's table of commands, and its readers. */
#ifndef CQS_WATCH_COMMANDS_H
#define CQS_WATCH_COMMANDS_H

#include "watch/qp.h"

/* One QP's commands that have no answer, oldest first. Freed by kvfree(). */
struct cqs_commands_copy {
	struct cqs_identity who;
	const char *unseen; /* why it may have others, or NULL */
	u64 now_ns;
	unsigned long first_row; /* for the reader's own use */
	struct cqs_unanswered list;
	struct cqs_followed_command commands[];
};

/* Under the registry's lock. The first needs the ledgers open, and the QP not yet followed. */
void cqs_qp_commands_start(struct cqs_qp *qp, const struct ib_qp *ib,
			   const struct cqs_qp_info *info);
void cqs_qp_commands_restart(struct cqs_qp *qp);
void cqs_qp_commands_stop(struct cqs_qp *qp);
void cqs_qp_commands_free(struct cqs_qp *qp);
void cqs_qp_commands_list_dead(struct cqs_qp *qp, struct cqs_incident_work *work);

/* Of the first QP from this @serial number on that can have commands. NULL at the end. */
struct cqs_commands_copy *cqs_commands_copy(unsigned long serial);

#endif
