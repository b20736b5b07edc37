// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "model/process.h"

const struct cqs_type cqs_process_type = CQS_TYPE(
	cqs_process, CQS_VALUE(cqs_process, id, "id", 0), CQS_VALUE(cqs_process, pid, "pid", 0),
	CQS_VALUE(cqs_process, program, "program", 0), CQS_VALUE(cqs_process, state, "state", 0),
	CQS_VALUE(cqs_process, signal, "signal", 0),
	CQS_VALUE(cqs_process, started_ns, "started", 0, CQS_DATE),
	CQS_VALUE(cqs_process, read_ns, "read", 0, CQS_DATE), CQS_VALUE(cqs_process, qps, "qps", 0),
	CQS_VALUE(cqs_process, silent_qps, "silent_qps", 0),
	CQS_VALUE(cqs_process, qps_polled_unseen, "qps_polled_unseen", 0),
	CQS_VALUE(cqs_process, forgotten_teardowns, "forgotten_teardowns", 0),
	CQS_VALUE(cqs_process, memory, "memory", 0),
	CQS_VALUE(cqs_process, memory_limit, "memory_limit", 0),
	CQS_VALUE(cqs_process, damaged, "damaged", 0),
	CQS_VALUE(cqs_process, is_full, "full", 0, CQS_IF_TRUE),
	CQS_VALUE(cqs_process, lacks_unwinder, "lacks_unwinder", 0, CQS_IF_TRUE),
	CQS_VALUE(cqs_process, is_unverified, "unverified", 0, CQS_IF_TRUE),
	CQS_VALUE(cqs_process, unrecorded, "unrecorded", 0, CQS_OPTIONAL));

/* A capture has times to the microsecond. */
bool cqs_process_is_same(const struct cqs_process *a, const struct cqs_process *b)
{
	return a->pid == b->pid && a->started_ns / 1000 == b->started_ns / 1000;
}

const char *cqs_process_text(struct cqs_pool *pool, const struct cqs_process *process)
{
	return cqs_pool_format(pool, "%s (process %llu)", process->program, process->pid);
}

static const char *signal_name(struct cqs_pool *pool, u64 number)
{
#define NAME(signal) [signal] = #signal
	static const char *const names[] = {
		NAME(SIGHUP),  NAME(SIGINT),  NAME(SIGQUIT), NAME(SIGILL),
		NAME(SIGABRT), NAME(SIGBUS),  NAME(SIGFPE),  NAME(SIGKILL),
		NAME(SIGSEGV), NAME(SIGPIPE), NAME(SIGALRM), NAME(SIGTERM),
	};
#undef NAME

	if (number < ARRAY_SIZE(names) && names[number])
		return names[number];
	return cqs_pool_format(pool, "signal %llu", number);
}

const char *cqs_process_fate(struct cqs_pool *pool, const struct cqs_process *process)
{
	if (process->signal.is_known)
		return cqs_pool_format(pool, "was killed by %s",
				       signal_name(pool, process->signal.value));
	if (!cqs_process_has_ended(process))
		return "still runs";
	if (cqs_text_is(process->state, "vanished"))
		return "ended by a signal, _exit() or exec()";
	return cqs_text_is(process->state, "exited") ? "exited" : "ended";
}

bool cqs_process_has_gap(const struct cqs_process *process)
{
	return process->unrecorded || process->is_full || process->damaged ||
	       process->qps_polled_unseen;
}

enum gap {
	UNKNOWN_VERBS,
	TOO_MANY_DEVICES,
	CANNOT_READ_MEMORY,
	NO_MEMORY,
	UNREADABLE,
	NOT_PRELOADED,
	NEWER_REASON,
	FULL,
	DAMAGED,
	POLLED_UNSEEN,
	FORGOTTEN,
	NO_UNWINDER,
	SILENT,
	NR_GAPS
};

static const struct {
	const char *unrecorded, *format;
} gaps[NR_GAPS] = {
	[UNKNOWN_VERBS] = { "unknown_verbs",
			    "the verbs of %s, whose rdma-core this cqscope does not understand, and so left alone: try a newer cqscope" },
	[TOO_MANY_DEVICES] = { "too_many_devices",
			       "some verbs of %s, which opened more devices than can be followed" },
	[CANNOT_READ_MEMORY] = { "cannot_read_memory",
				 "the verbs of %s, which may not call process_vm_readv(): allow that in its seccomp filter" },
	[NO_MEMORY] = { "no_memory",
			"the verbs of %s, which could not set up its shared memory: make room in /dev/shm, raise 'ulimit -f' or 'ulimit -v', or give a smaller --memory" },
	[UNREADABLE] = { "unreadable",
			 "the verbs of %s, whose shared memory was overwritten, or is of another version of cqscope" },
	[NOT_PRELOADED] = { "not_preloaded",
			    "the verbs of %s, which had QPs but not the library: it is linked statically, is setuid, runs as another user, or was started without LD_PRELOAD and CQSCOPE_RUN" },
	[NEWER_REASON] = { NULL, "the verbs of %s, for a reason that a newer cqscope can tell" },
	[FULL] = { NULL,
		   "some records of %s, whose shared memory was full: give a larger --memory, or make room in /dev/shm" },
	[DAMAGED] = { NULL, "some records of %s, which made no sense and were left out" },
	[POLLED_UNSEEN] = { NULL,
			    "the completions, and so the errors, of some QPs of %s: their CQs are from a vendor's own call, such as mlx5dv_create_cq(), or are irdma's extended ones, while those from ibv_create_cq() are always seen" },
	[FORGOTTEN] = { NULL, "the oldest teardowns of %s, which made room for later ones" },
	[NO_UNWINDER] = { NULL,
			  "more than the direct caller in the chains of %s: install libunwind (libunwind8)" },
	[SILENT] = { NULL,
		     "any request on some connected QPs of %s. That is normal for an idle QP, or for the passive side of RDMA reads and writes. If they did send, they bypassed verbs, as DEVX and GPU-initiated requests do; for UCX, set UCX_TLS=rc_verbs,ud_verbs" },
};

static enum gap reason_of(const struct cqs_process *process)
{
	enum gap gap = 0;

	while (gap < NEWER_REASON && !cqs_text_is(process->unrecorded, gaps[gap].unrecorded))
		gap++;
	return gap;
}

static bool has(const struct cqs_process *process, enum gap gap)
{
	switch (gap) {
	case FULL:
		return process->is_full;
	case DAMAGED:
		return process->damaged;
	case POLLED_UNSEEN:
		return process->qps_polled_unseen;
	case FORGOTTEN:
		return process->forgotten_teardowns;
	case NO_UNWINDER:
		return process->lacks_unwinder;
	case SILENT:
		return process->silent_qps;
	default:
		return process->unrecorded && reason_of(process) == gap;
	}
}

struct cqs_texts cqs_processes_unseen(struct cqs_pool *pool, const struct cqs_processes *processes)
{
	struct cqs_texts unseen = {};

	for (enum gap gap = 0; gap < NR_GAPS; gap++) {
		struct cqs_texts names = {};

		cqs_list_for_each(process, processes) {
			if (has(process, gap))
				*cqs_list_add(pool, &names) = cqs_process_text(pool, process);
		}
		if (names.nr)
			cqs_texts_add(pool, &unseen, gaps[gap].format,
				      cqs_texts_sample(pool, &names));
	}
	return unseen;
}
