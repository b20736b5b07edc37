// SPDX-License-Identifier: GPL-2.0
/* An owner on a device is a process, each of its QPs a thread, and its history its counters. */
#include <stdlib.h>

#include "model/merge.h"
#include "output/frames.h"
#include "output/table.h"
#include "output/trace.h"
#include "util/json_writer.h"

#define NSEC_PER_USEC 1000ULL

/* Slices on one thread must nest, so one that would cross another goes to a further thread. */
struct lane {
	u64 tid;
	u64 outer_end_us;
	u64 inner_end_us;
	struct lane *next;
};

struct process {
	u64 pid;
	const struct cqs_second *last; /* of its history so far */
};

struct trace {
	struct cqs_json_writer json;
	struct cqs_pool *pool;
	u64 last_id; /* of processes and threads alike */
	const struct cqs_machine *machine; /* that is being written */
	bool names_hosts;
};

/* An event, from when its work began. */
struct span {
	const struct cqs_event *event;
	u64 start_us, end_us;
	bool is_slice;
};

/* Leaves it open, for more members. */
static void begin_record(struct trace *trace, const char *phase, const char *name, u64 pid, u64 tid)
{
	cqs_json_open(&trace->json, NULL, '{');
	cqs_json_put_text(&trace->json, "ph", phase);
	cqs_json_put_text(&trace->json, "name", name);
	cqs_json_put_number(&trace->json, "pid", pid);
	cqs_json_put_number(&trace->json, "tid", tid);
}

static void begin_args(struct trace *trace)
{
	cqs_json_open(&trace->json, "args", '{');
}

static void end_args_and_record(struct trace *trace)
{
	cqs_json_close(&trace->json, '}');
	cqs_json_close(&trace->json, '}');
}

static void put_name(struct trace *trace, const char *of, u64 pid, u64 tid, const char *name)
{
	begin_record(trace, "M", of, pid, tid);
	begin_args(trace);
	cqs_json_put_text(&trace->json, "name", name);
	end_args_and_record(trace);
}

static struct process *process_of(struct trace *trace, const char *owner, const char *device)
{
	const char *name = owner && device ?
				   cqs_pool_format(trace->pool, "%s on %s", owner, device) :
			   owner  ?:
			   device ?:
				    "cqscope";
	const char *shared = trace->names_hosts ? cqs_pool_format(trace->pool, "%s: %s",
								  trace->machine->name, name) :
						  cqs_pool_text(trace->pool, name);
	struct process **slot =
		(struct process **)cqs_pool_slot(trace->pool, trace, &shared, sizeof(shared));

	if (!*slot) {
		*slot = cqs_pool_alloc(trace->pool, sizeof(**slot));
		(*slot)->pid = ++trace->last_id;
		put_name(trace, "process_name", (*slot)->pid, (*slot)->pid, shared);
	}
	return *slot;
}

static bool takes(struct lane *lane, const struct span *span)
{
	if (!span->is_slice)
		return true;
	if (span->start_us >= lane->outer_end_us) {
		lane->outer_end_us = span->end_us;
		return true;
	}
	if (span->start_us < lane->inner_end_us || span->end_us > lane->outer_end_us)
		return false;
	lane->inner_end_us = span->end_us;
	return true;
}

static u64 thread_of(struct trace *trace, const struct process *process, const struct span *span)
{
	struct cqs_optional_number qpn = span->event->qpn;
	struct lane **link =
		(struct lane **)cqs_pool_slot(trace->pool, process, &qpn.value, sizeof(qpn.value));

	for (int nr = 1;; nr++, link = &(*link)->next) {
		if (!*link) {
			const char *name =
				qpn.value ? cqs_pool_format(trace->pool, "QP %llu", qpn.value) :
					    "no QP";

			*link = cqs_pool_alloc(trace->pool, sizeof(**link));
			(*link)->tid = ++trace->last_id;
			put_name(trace, "thread_name", process->pid, (*link)->tid,
				 nr > 1 ? cqs_pool_format(trace->pool, "%s (%d)", name, nr) : name);
		}
		if (takes(*link, span))
			return (*link)->tid;
	}
}

static void put_frames(struct trace *trace, const struct cqs_stack *stack)
{
	struct cqs_texts lines = {};

	for (size_t at = 0; at < cqs_stack_depth(stack); at++) {
		char *text = cqs_frame_text(cqs_stack_frame(stack, at));

		cqs_texts_add(trace->pool, &lines, "%s", text);
		free(text);
	}
	if (lines.nr)
		cqs_json_put_text(&trace->json, "frames",
				  cqs_texts_join(trace->pool, &lines, "\n"));
}

static void put_span(struct trace *trace, const struct span *span)
{
	const struct cqs_event *event = span->event;
	const struct process *process = process_of(trace, event->owner, event->device);
	u64 tid = thread_of(trace, process, span);
	struct cqs_json_writer *json = &trace->json;

	begin_record(trace, span->is_slice ? "X" : "i",
		     span->is_slice && event->subject ? event->subject : event->type, process->pid,
		     tid);
	cqs_json_put_text(json, "cat", event->type);
	cqs_json_put_number(json, "ts", span->start_us);
	if (span->is_slice)
		cqs_json_put_number(json, "dur", span->end_us - span->start_us);
	else
		cqs_json_put_text(json, "s", "t");
	begin_args(trace);
	cqs_json_put_text(json, "text", event->text);
	cqs_json_put_number(json, "count", event->count);
	cqs_list_for_each(number, &event->numbers)
		cqs_json_put_number(json, number->name, number->amount.value);
	put_frames(trace, &event->caller.stack);
	end_args_and_record(trace);
}

static int outer_first(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return cqs_compare_numbers(a->start_us, b->start_us) ?:
		       cqs_compare_numbers(b->end_us, a->end_us);
}

static void put_events(struct trace *trace, const struct cqs_event_list *events)
{
	CQS_LIST_OF(struct span) spans = {};

	cqs_list_for_each(event, events) {
		const struct cqs_amount *latency = cqs_event_amount(event, CQS_NUMBER_LATENCY);
		u64 end_ns = cqs_aligned_ns(trace->machine, event->time_ns);
		u64 start_ns = end_ns - MIN(latency ? latency->value : 0, end_ns);

		*cqs_list_add(trace->pool, &spans) = (struct span){ event, start_ns / NSEC_PER_USEC,
								    end_ns / NSEC_PER_USEC,
								    latency };
	}
	cqs_list_sort(&spans, outer_first);
	cqs_list_for_each(span, &spans)
		put_span(trace, span);
}

static void begin_counters(struct trace *trace, const char *name, u64 pid, u64 time_ns)
{
	begin_record(trace, "C", name, pid, pid);
	cqs_json_put_number(&trace->json, "ts",
			    cqs_aligned_ns(trace->machine, time_ns) / NSEC_PER_USEC);
	begin_args(trace);
}

static void put_second(struct trace *trace, u64 pid, const struct cqs_second *second)
{
	struct cqs_json_writer *json = &trace->json;

	begin_counters(trace, "each second", pid, second->time_ns);
	cqs_json_put_number(json, "requests", second->requests);
	cqs_json_put_number(json, "bytes", second->bytes);
	cqs_json_put_number(json, "commands", second->commands);
	cqs_json_put_number(json, "errors", second->errors);
	end_args_and_record(trace);
	begin_counters(trace, "longest", pid, second->time_ns);
	cqs_json_put_number(json, "request_us", second->max_latency_ns / NSEC_PER_USEC);
	cqs_json_put_number(json, "command_us", second->max_command_latency_ns / NSEC_PER_USEC);
	end_args_and_record(trace);
}

/* A counter keeps its value until it gets another, so a pause must begin with zeros. */
static void end_busy_spell(struct trace *trace, struct process *process, u64 next_ns)
{
	if (process->last && process->last->time_ns + NSEC_PER_SEC < next_ns)
		put_second(trace, process->pid,
			   &(struct cqs_second){ process->last->time_ns + NSEC_PER_SEC });
	process->last = NULL;
}

static void put_history(struct trace *trace, const struct cqs_seconds *history)
{
	cqs_list_for_each(second, history) {
		struct process *process = process_of(trace, second->owner, second->device);

		end_busy_spell(trace, process, second->time_ns);
		put_second(trace, process->pid, second);
		process->last = second;
	}
	cqs_list_for_each(second, history)
		end_busy_spell(trace, process_of(trace, second->owner, second->device), ~0ULL);
}

void cqs_trace_print(struct cqs_machine *const *machines, size_t nr)
{
	struct trace trace = { { stdout }, cqs_pool_new(), .names_hosts = nr > 1 };

	cqs_json_open(&trace.json, NULL, '{');
	cqs_json_open(&trace.json, "traceEvents", '[');
	for (size_t i = 0; i < nr; i++) {
		trace.machine = machines[i];
		put_events(&trace, cqs_machine_events(machines[i]));
		put_history(&trace, &machines[i]->recording->history);
	}
	cqs_json_close(&trace.json, ']');
	cqs_json_close(&trace.json, '}');
	putchar('\n');
	cqs_pool_free(trace.pool);
}
