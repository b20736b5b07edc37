/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A segment is the file in shared memory where one process keeps its records. Its program may have
 * written anything there, so a reader works from a checked copy, which answers as the module does.
 */
#ifndef CQS_SEGMENT_H
#define CQS_SEGMENT_H

#include <linux/types.h>
#include <stdbool.h>

#include "cqscope.h"
#include "segment/environment.h"

struct cqs_segment;
struct nlattr;

enum cqs_segment_life {
	CQS_SEGMENT_RUNNING,
	CQS_SEGMENT_EXITED, /* by exit(), or by returning from main() */
	CQS_SEGMENT_VANISHED, /* by a signal, _exit() or exec() */
};

/* Why the library left a device of the process alone. */
enum cqs_abstention {
	CQS_NO_ABSTENTION,
	CQS_UNKNOWN_VERBS, /* it does not understand this rdma-core */
	CQS_TOO_MANY_DEVICES,
	CQS_CANNOT_PEEK, /* process_vm_readv() is refused, as a seccomp filter can do */
	CQS_NR_ABSTENTIONS,
};

/* Times are of the wall clock, and texts are printable. */
struct cqs_segment_summary {
	__u32 pid;
	char program[32]; /* the owner of its QPs */
	enum cqs_segment_life life;
	enum cqs_abstention abstention;
	__u64 started_ns;
	__u64 now_ns; /* from which all ages are counted: when it was copied, or when it ended */
	__u64 memory, memory_limit; /* in bytes */
	bool is_full; /* it lacked memory, so 'missed' and 'lost' may be above zero */
	__u64 damaged; /* records that made no sense, and were left out */
	__u64 nr_qps; /* that it has ever had, with the missed ones */
	__u64 nr_silent_qps; /* of them, those that were ready to send and showed no request */
	__u64 nr_qps_polled_unseen; /* those that sent, with a CQ that may be polled unseen */
	__u64 nr_forgotten_teardowns; /* older ones make room, and are not among the lost */
};

/*
 * Copies the segment in @fd. If its process is gone, @ended_ns is when that was noticed, or 0 to
 * take the time of its last record. Returns NULL with a @complaint if it is no segment of this
 * version, and with a NULL complaint if its process has not yet set it up.
 */
struct cqs_segment *cqs_segment_copy(int fd, __u64 ended_ns, const char **complaint);
void cqs_segment_free(struct cqs_segment *segment);

/* Cheap, and needs no copy. */
bool cqs_segment_is_running(int fd);

/*
 * An empty poll is only counted, since it cannot afford the clock. So call this at the interval
 * below for each running segment, opened for writing, to note which CQs have been polled.
 */
void cqs_segment_sample(int fd);
#define CQS_SAMPLE_INTERVAL_NS 250000000ULL

const struct cqs_segment_summary *cqs_segment_summary(const struct cqs_segment *segment);

/* For cqs_process_chains_open(). It lasts as long as @segment. */
const void *cqs_segment_stacks(const struct cqs_segment *segment);

/* The tag of a chain that has posted is the number of its device. NULL if there is no such. */
const char *cqs_segment_device_name(const struct cqs_segment *segment, __u32 tag);

/* What a request's attributes would say to the module. */
struct cqs_segment_query {
	__u64 least_id; /* CQS_A_ID */
	__u64 since_ns; /* CQS_A_SINCE */
	__u64 min_age_ns; /* CQS_A_AGE */
};

typedef void cqs_segment_row_fn(struct nlattr *first, int len, void *context);

/*
 * Gives @take each message that the module would send for @command, if these were its records.
 * Ids and serials are those of the process, and chains are ids in its store. Returns false for a
 * command of which a process knows nothing: chains, ports, history, jobs and user-space QPs.
 */
bool cqs_segment_answer(const struct cqs_segment *segment, enum cqs_command command,
			const struct cqs_segment_query *query, cqs_segment_row_fn *take,
			void *context);

#endif
