// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the instructions that cqscope's hooks add to the verbs of rxe0. It needs one CPU and
 * QEMU's -icount shift=0, under which the TSC counts instructions.
 *
 * Loading it puts an inner layer over the driver, and writing to 'outer' puts a second layer on
 * top, or takes that off. What runs between the layers is charged, with interrupts off. It also
 * sums the work items of cqscope's engine and of the driver, and the verbs called without an outer
 * layer. Reading 'reading' gives the sums as JSON, and clears them.
 */
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/stacktrace.h>
#include <linux/timex.h>
#include <linux/tracepoint.h>
#include <rdma/ib_verbs.h>

#include "callchain/capture.h"
#include "watch/clock.h"

struct layer {
	typeof_member(struct ib_device_ops, post_send) post_send;
	typeof_member(struct ib_device_ops, post_recv) post_recv;
	typeof_member(struct ib_device_ops, poll_cq) poll_cq;
};

struct gauge {
	u64 calls;
	u64 cost;
};

static struct ib_device *device;
static struct layer driver, between;
static bool is_between;
static unsigned long irq_flags;
static u64 entered;
static struct gauge sends, receives, polls, unwinds, captures, baits;
static struct gauge engine, driver_work, verbs, *working;
static u64 work_begun;
static u64 completions, requests, clock_error;

static bool peers;
module_param(peers, bool, 0644);
MODULE_PARM_DESC(peers, "At each post, also time stack_trace_save(), a capture and the bait");

#define timed(gauge, call)                              \
	do {                                            \
		u64 __begun = get_cycles();             \
                                                        \
		call;                                   \
		(gauge).cost += get_cycles() - __begun; \
		(gauge).calls++;                        \
	} while (0)

/* By how much the hooks' clock lies outside two readings of the kernel's. */
static void check_clock(void)
{
	s64 before = cqs_clock_ns(), quick = cqs_quick_clock_ns(), after = cqs_clock_ns();

	clock_error = max3((s64)clock_error, before - quick, quick - after);
}

/* A bpftrace script attaches to the bait, which nothing else here calls, and runs on this stack. */
static noinline void time_peers(void)
{
	unsigned long frames[64], flags;

	local_irq_save(flags);
	timed(unwinds, stack_trace_save(frames, ARRAY_SIZE(frames), 0));
	timed(captures, cqs_capture(CQS_CALLER, 0));
	timed(baits, jiffies64_to_msecs(baits.calls % 16));
	check_clock();
	local_irq_restore(flags);
}

static __always_inline void start(void)
{
	unsigned long flags;

	local_irq_save(flags);
	irq_flags = flags;
	is_between = true;
	entered = get_cycles();
}

static __always_inline void stop(u64 *cost)
{
	*cost += get_cycles() - entered;
	is_between = false;
	local_irq_restore(irq_flags);
}

#define inner(gauge, call)                               \
	({                                               \
		int __result;                            \
                                                         \
		if (is_between) {                        \
			stop(&(gauge).cost);             \
			__result = (call);               \
			start();                         \
		} else {                                 \
			timed(verbs, __result = (call)); \
		}                                        \
		__result;                                \
	})

#define outer(gauge, call)           \
	({                           \
		int __result;        \
                                     \
		start();             \
		__result = (call);   \
		stop(&(gauge).cost); \
		(gauge).calls++;     \
		__result;            \
	})

static int inner_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	return inner(sends, driver.post_send(qp, wr, bad));
}

static int inner_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	return inner(receives, driver.post_recv(qp, wr, bad));
}

static int inner_poll(struct ib_cq *cq, int max, struct ib_wc *wc)
{
	return inner(polls, driver.poll_cq(cq, max, wc));
}

static int outer_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	if (peers)
		time_peers();
	for (const struct ib_send_wr *one = wr; one; one = one->next)
		requests++;
	return outer(sends, between.post_send(qp, wr, bad));
}

static int outer_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	if (peers)
		time_peers();
	return outer(receives, between.post_recv(qp, wr, bad));
}

static int outer_poll(struct ib_cq *cq, int max, struct ib_wc *wc)
{
	int nr = outer(polls, between.poll_cq(cq, max, wc));

	completions += max(nr, 0);
	return nr;
}

static void cover(struct layer *below, struct layer with)
{
	struct ib_device_ops *ops = &device->ops;

	*below = (struct layer){ ops->post_send, ops->post_recv, ops->poll_cq };
	WRITE_ONCE(ops->post_send, with.post_send);
	WRITE_ONCE(ops->post_recv, with.post_recv);
	WRITE_ONCE(ops->poll_cq, with.poll_cq);
}

static void uncover(struct layer below)
{
	cover(&(struct layer){}, below);
	synchronize_rcu_tasks();
}

static int set_outer(const char *text, const struct kernel_param *param)
{
	bool on;

	if (!device || kstrtobool(text, &on) || on == (device->ops.poll_cq == outer_poll))
		return -EINVAL;
	if (on)
		cover(&between, (struct layer){ outer_send, outer_recv, outer_poll });
	else
		uncover(between);
	return 0;
}
module_param_call(outer, set_outer, NULL, NULL, 0200);

static int take(char *text, const char *name, struct gauge *gauge)
{
	struct gauge taken = *gauge;

	*gauge = (struct gauge){};
	return sprintf(text, "\"%s\": {\"calls\": %llu, \"cost\": %llu}, ", name, taken.calls,
		       taken.cost);
}

static int get_reading(char *text, const struct kernel_param *param)
{
	char *end = text + sprintf(text, "{");

	end += take(end, "sends", &sends);
	end += take(end, "receives", &receives);
	end += take(end, "polls", &polls);
	end += take(end, "unwinds", &unwinds);
	end += take(end, "captures", &captures);
	end += take(end, "baits", &baits);
	end += take(end, "engine", &engine);
	end += take(end, "driver_work", &driver_work);
	end += take(end, "verbs", &verbs);
	end += sprintf(end, "\"clock_error\": %llu, ", xchg(&clock_error, 0));
	end += sprintf(end, "\"requests\": %llu, \"completions\": %llu}\n", xchg(&requests, 0),
		       xchg(&completions, 0));
	return end - text;
}
module_param_call(reading, NULL, get_reading, NULL, 0400);

static struct gauge *gauge_for(work_func_t function)
{
	static struct {
		work_func_t function;
		struct gauge *gauge;
	} known[64];
	static char name[KSYM_SYMBOL_LEN];
	typeof(&known[0]) entry = known;

	while (entry->function && entry->function != function &&
	       entry < known + ARRAY_SIZE(known) - 1)
		entry++;
	if (entry->function != function) {
		sprint_symbol(name, (unsigned long)function);
		entry->function = function;
		entry->gauge = strstr(name, "[cqscope]")  ? &engine :
			       strstr(name, "[rdma_rxe]") ? &driver_work :
							    NULL;
	}
	return entry->gauge;
}

/* Neither kind of item sleeps under load, so on one CPU they do not overlap. */
static void work_begins(void *data, struct work_struct *work)
{
	working = gauge_for(work->func);
	work_begun = get_cycles();
}

static void work_ends(void *data, struct work_struct *work, work_func_t function)
{
	if (working) {
		working->cost += get_cycles() - work_begun;
		working->calls++;
	}
	working = NULL;
}

static void trace_work(struct tracepoint *point, void *change)
{
	typeof(&tracepoint_probe_register) change_probe = change;

	if (!strcmp(point->name, "workqueue_execute_start"))
		change_probe(point, work_begins, NULL);
	if (!strcmp(point->name, "workqueue_execute_end"))
		change_probe(point, work_ends, NULL);
}

static int __init meter_init(void)
{
	int err;

	device = ib_device_get_by_name("rxe0", RDMA_DRIVER_UNKNOWN);
	if (!device)
		return -ENODEV;
	err = cqs_capture_init();
	if (err) {
		ib_device_put(device);
		return err;
	}
	cover(&driver, (struct layer){ inner_send, inner_recv, inner_poll });
	for_each_kernel_tracepoint(trace_work, tracepoint_probe_register);
	return 0;
}

static void __exit meter_exit(void)
{
	for_each_kernel_tracepoint(trace_work, tracepoint_probe_unregister);
	tracepoint_synchronize_unregister();
	uncover(driver);
	cqs_capture_exit();
	ib_device_put(device);
}

module_init(meter_init);
module_exit(meter_exit);
MODULE_DESCRIPTION("Counts the instructions in cqscope's hooks");
MODULE_LICENSE("GPL");
