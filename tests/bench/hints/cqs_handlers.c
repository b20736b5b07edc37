// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the instructions in the completion handlers that rxe0's successful completions go to. It
 * needs one CPU and QEMU's -icount shift=0, under which the TSC counts instructions.
 *
 * Each polled completion is given a stand-in, which calls the real handler with interrupts off.
 * Reading 'reading' gives a line for each handler, less what an empty one costs, and starts afresh.
 */
#include <linux/module.h>
#include <linux/timex.h>
#include <rdma/ib_verbs.h>

/* The first completions are of the login, whose handlers may sleep. */
#define UNMEASURED 200
/* More than are ever polled and not yet handled. */
#define NR_STAND_INS 1024

struct stand_in {
	struct ib_cqe cqe;
	struct ib_cqe *real;
};

struct gauge {
	typeof_member(struct ib_cqe, done) handler;
	u64 calls;
	u64 cost;
};

static struct ib_device *device;
static int (*driver_poll)(struct ib_cq *cq, int max, struct ib_wc *wc);
static struct stand_in stand_ins[NR_STAND_INS];
static struct gauge gauges[16];
static u64 nr_polled;

static __attribute__((noipa)) u64 time_handler(struct ib_cq *cq, struct ib_wc *wc)
{
	unsigned long flags;
	u64 begun, cost;

	local_irq_save(flags);
	begun = get_cycles();
	wc->wr_cqe->done(cq, wc);
	cost = get_cycles() - begun;
	local_irq_restore(flags);
	return cost;
}

static void stand_in_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct gauge *gauge = gauges;

	wc->wr_cqe = container_of(wc->wr_cqe, struct stand_in, cqe)->real;
	while (gauge->handler && gauge->handler != wc->wr_cqe->done)
		gauge++;
	if (WARN_ON_ONCE(gauge == gauges + ARRAY_SIZE(gauges) - 1))
		return wc->wr_cqe->done(cq, wc);
	gauge->handler = wc->wr_cqe->done;
	gauge->cost += time_handler(cq, wc);
	gauge->calls++;
}

static int poll(struct ib_cq *cq, int max, struct ib_wc *wc)
{
	int nr = driver_poll(cq, max, wc);

	if (strcmp(cq->res.kern_name ?: "", "cqscope"))
		return nr;
	for (int i = 0; i < nr; i++) {
		struct stand_in *stand_in = &stand_ins[nr_polled % NR_STAND_INS];

		if (wc[i].status != IB_WC_SUCCESS || nr_polled++ < UNMEASURED)
			continue;
		*stand_in = (struct stand_in){ { stand_in_done }, wc[i].wr_cqe };
		wc[i].wr_cqe = &stand_in->cqe;
	}
	return nr;
}

static void empty_done(struct ib_cq *cq, struct ib_wc *wc)
{
}

static int get_reading(char *text, const struct kernel_param *param)
{
	u64 empty = time_handler(NULL, &(struct ib_wc){ .wr_cqe = &(struct ib_cqe){ empty_done } });
	int len = 0;

	for (const struct gauge *gauge = gauges; gauge->handler; gauge++)
		len += sysfs_emit_at(text, len,
				     "{\"handler\": \"%ps\", \"calls\": %llu, \"cost\": %llu}\n",
				     gauge->handler, gauge->calls,
				     gauge->cost - gauge->calls * empty);
	memset(gauges, 0, sizeof(gauges));
	nr_polled = 0;
	return len;
}
module_param_call(reading, NULL, get_reading, NULL, 0400);

static int __init handlers_init(void)
{
	device = ib_device_get_by_name("rxe0", RDMA_DRIVER_UNKNOWN);
	if (!device)
		return -ENODEV;
	driver_poll = device->ops.poll_cq;
	WRITE_ONCE(device->ops.poll_cq, poll);
	return 0;
}

/* No exit: a stand-in may be anywhere, and the guest is thrown away. */
module_init(handlers_init);
MODULE_DESCRIPTION("Counts the instructions in cqscope's completion handlers");
MODULE_LICENSE("GPL");
