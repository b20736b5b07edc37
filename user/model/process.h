/* SPDX-License-Identifier: GPL-2.0 */
/* A process that used verbs under 'run'. */
#ifndef CQS_MODEL_PROCESS_H
#define CQS_MODEL_PROCESS_H

#include "model/fields.h"

/*
 * Each process numbers its records from 1. To stand beside the module's and each other's, they are
 * raised by the process's id times one of these. All stay below 2^53, for readers of JSON.
 */
#define CQS_SERIAL_STRIDE 100000000ULL /* also of events and chains */
#define CQS_INCIDENT_STRIDE 1000000ULL

/* A pid is used again after exec(), or much later. Each later use has an id so much higher. */
#define CQS_PID_STRIDE 10000000ULL
#define CQS_MOST_PID_USES 8

struct cqs_process {
	u64 id;
	u64 pid;
	const char *program; /* the owner of its QPs */
	/* running; exited; vanished, by a signal, _exit() or exec(); or ended, in an unknown way */
	const char *state;
	struct cqs_optional_number signal; /* known only of the command that 'run' started */
	u64 started_ns; /* when it first used verbs */
	u64 read_ns; /* its ages count from then: when it was read, or seen to have ended */
	u64 qps;
	u64 silent_qps; /* of those, the ones that were ready to send and showed no request */
	u64 qps_polled_unseen; /* those that sent, on a vendor's CQ that was never seen polled */
	u64 forgotten_teardowns; /* the oldest make room for later ones */
	u64 memory, memory_limit;
	u64 damaged; /* records that made no sense */
	bool is_full;
	bool lacks_unwinder;
	bool is_unverified; /* another user's word is all that shows that it is this process */
	/* Why it was not recorded, or only in part; process.c has the reasons. May be absent. */
	const char *unrecorded;
};

struct cqs_processes {
	struct cqs_process *at;
	size_t nr;
};

extern const struct cqs_type cqs_process_type;

static inline bool cqs_process_has_ended(const struct cqs_process *process)
{
	return process && !cqs_text_is(process->state, "running");
}

bool cqs_process_is_same(const struct cqs_process *a, const struct cqs_process *b);

/* "ib_write_bw (process 4711)" */
const char *cqs_process_text(struct cqs_pool *pool, const struct cqs_process *process);

/* "exited", "was killed by SIGSEGV", and so on. */
const char *cqs_process_fate(struct cqs_pool *pool, const struct cqs_process *process);

/* Was something of it lost, so that a failure cannot be ruled out? */
bool cqs_process_has_gap(const struct cqs_process *process);

/* What could not be seen of them and how to change that, a phrase for each reason. */
struct cqs_texts cqs_processes_unseen(struct cqs_pool *pool, const struct cqs_processes *processes);

#endif
