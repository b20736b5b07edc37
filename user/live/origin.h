/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a live recording gets its own rows: from the module, from one process's segment, or from
 * nowhere, if it holds only the programs that are joined to it.
 */
#ifndef CQS_ORIGIN_H
#define CQS_ORIGIN_H

#include "kernel/request.h"
#include "model/recording.h"

struct cqs_origin {
	const struct cqs_segment *segment;
	struct cqs_process_chains *chains;
	const struct cqs_process *process;
};

/* These are as in kernel/family.h. The first returns false if the module is too old. */
bool cqs_origin_get(struct cqs_recording *recording, enum cqs_command command,
		    const struct cqs_type *type, void *object);
void cqs_origin_dump(struct cqs_recording *recording, enum cqs_command command,
		     const struct cqs_request *request, const struct cqs_type *type, void *list);
void cqs_origin_dump_if_new(struct cqs_recording *recording, enum cqs_command command,
			    const struct cqs_request *request, const struct cqs_type *type,
			    void *list);
bool cqs_origin_is_first_release(const struct cqs_recording *recording);

#endif
