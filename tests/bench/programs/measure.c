// SPDX-License-Identifier: GPL-2.0
/*
 * measure verbs|threads|start: times verbs on the stand-in's instant data path, and prints JSON.
 * The unit is the clock's nanosecond, which is an instruction in a guest that counts them.
 */
#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#include "rig.h"

#define BATCH 128
#define ROUNDS 101
#define WARM_UP_ROUNDS 1000
#define OWN_FRAMES 6
#define THREAD_ROUNDS 20000

struct lane {
	struct rig rig;
	struct pair pair;
	struct ibv_qp_ex *ex;
	struct ibv_sge sge;
	struct ibv_send_wr wr;
	int nr_frames;
} __attribute__((__aligned__(128)));

typedef void step_fn(struct lane *lane);

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count)
{
	qsort(values, count, sizeof(*values), by_value);
	return values[count / 2];
}

static void post_plain(struct lane *lane)
{
	struct ibv_send_wr *bad;

	for (int i = 0; i < BATCH; i++) {
		lane->wr.wr_id++;
		must(!ibv_post_send(lane->pair.near, &lane->wr, &bad));
	}
}

static void post_built(struct lane *lane)
{
	for (int i = 0; i < BATCH; i++) {
		ibv_wr_start(lane->ex);
		lane->ex->wr_id++;
		lane->ex->wr_flags = IBV_SEND_SIGNALED;
		ibv_wr_rdma_write(lane->ex, lane->wr.wr.rdma.rkey, lane->wr.wr.rdma.remote_addr);
		ibv_wr_set_sge(lane->ex, lane->sge.lkey, lane->sge.addr, lane->sge.length);
		must(!ibv_wr_complete(lane->ex));
	}
}

static void unwind(struct lane *lane)
{
	void *frames[64];

	for (int i = 0; i < BATCH; i++)
		lane->nr_frames = unw_backtrace(frames, 64);
}

static void poll_sixteen(struct lane *lane)
{
	struct ibv_wc wcs[16];

	for (int i = 0; i < BATCH; i += 16)
		must(ibv_poll_cq(lane->rig.cq, 16, wcs) == 16);
}

static void poll_singly(struct lane *lane)
{
	struct ibv_wc wc;

	for (int i = 0; i < BATCH; i++)
		must(ibv_poll_cq(lane->rig.cq, 1, &wc) == 1);
}

static void poll_nothing(struct lane *lane)
{
	struct ibv_wc wc;

	for (int i = 0; i < BATCH; i++)
		must(!ibv_poll_cq(lane->rig.cq, 1, &wc));
}

static void poll_extended(struct lane *lane)
{
	for (int i = 0; i < BATCH; i += 16) {
		must(!ibv_start_poll(lane->rig.cq_ex, &(struct ibv_poll_cq_attr){}));
		for (int more = 1; more < 16; more++)
			must(!ibv_next_poll(lane->rig.cq_ex));
		ibv_end_poll(lane->rig.cq_ex);
	}
}

static void poll_extended_nothing(struct lane *lane)
{
	for (int i = 0; i < BATCH; i++)
		must(ibv_start_poll(lane->rig.cq_ex, &(struct ibv_poll_cq_attr){}) == ENOENT);
}

static void do_nothing(struct lane *lane)
{
}

/* Takes @step from a stack that is so much deeper. */
static noinline void descend(struct lane *lane, step_fn *step, int frames)
{
	if (frames > 1)
		descend(lane, step, frames - 1);
	else
		step(lane);
	asm volatile("");
}

/* The median leaves out the first capture of the stack, and the rounds that were interrupted. */
static noinline void time_step(const char *name, struct lane *lane, step_fn *before, step_fn *step,
			       step_fn *after)
{
	double costs[ROUNDS];

	for (int i = 0; i < ROUNDS; i++) {
		double began;

		before(lane);
		began = now();
		descend(lane, step, OWN_FRAMES);
		costs[i] = (now() - began) / BATCH;
		after(lane);
	}
	printf("\"%s\": %.2f, ", name, median(costs, ROUNDS));
}

static void open_lane(struct lane *lane, const struct rig *rig, bool is_extended)
{
	lane->rig = *rig;
	rig_new_cq(&lane->rig, BATCH);
	if (is_extended)
		rig_extend_cq(&lane->rig, 0);
	lane->pair =
		new_pair(&lane->rig, (struct shape){ .depth = BATCH, .has_builders = is_extended });
	lane->ex = ibv_qp_to_qp_ex(lane->pair.near);
	lane->sge = part_of(rig->mr, 0, 64);
	lane->wr = request(rig, lane->pair, IBV_WR_RDMA_WRITE, &lane->sge);
}

static void time_verbs(const struct rig *rig)
{
	struct lane plain, extended;

	open_lane(&plain, rig, false);
	open_lane(&extended, rig, true);
	/* The library calibrates its clock over the first few milliseconds. */
	for (int i = 0; i < WARM_UP_ROUNDS; i++) {
		post_plain(&plain);
		poll_sixteen(&plain);
	}
	printf("{");
	time_step("post", &plain, do_nothing, post_plain, poll_sixteen);
	time_step("built", &extended, do_nothing, post_built, poll_extended);
	time_step("completion", &plain, post_plain, poll_sixteen, do_nothing);
	time_step("lone_completion", &plain, post_plain, poll_singly, do_nothing);
	time_step("extended_completion", &extended, post_built, poll_extended, do_nothing);
	time_step("empty", &plain, do_nothing, poll_nothing, do_nothing);
	time_step("extended_empty", &extended, do_nothing, poll_extended_nothing, do_nothing);
	time_step("unwind", &plain, do_nothing, unwind, do_nothing);
	printf("\"frames\": %d, \"posts\": %d}\n", plain.nr_frames,
	       (WARM_UP_ROUNDS + 5 * ROUNDS) * BATCH);
}

static void *post_and_poll(void *lane)
{
	for (int i = 0; i < THREAD_ROUNDS; i++) {
		descend(lane, post_plain, OWN_FRAMES);
		poll_sixteen(lane);
	}
	return NULL;
}

/* In requests for each microsecond. */
static double rate_of(struct lane *lanes, int count)
{
	double began = now();
	pthread_t threads[2];

	for (int i = 0; i < count; i++)
		must(!pthread_create(&threads[i], NULL, post_and_poll, &lanes[i]));
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 1e3 * count * THREAD_ROUNDS * BATCH / (now() - began);
}

static void time_threads(const struct rig *rig)
{
	double one[9], two[9];
	struct lane lanes[2];

	open_lane(&lanes[0], rig, false);
	open_lane(&lanes[1], rig, false);
	for (int i = 0; i < 9; i++) {
		one[i] = rate_of(lanes, 1);
		two[i] = rate_of(lanes, 2);
	}
	printf("{\"one\": %.2f, \"two\": %.2f, \"posts\": %d}\n", median(one, 9), median(two, 9),
	       9 * 3 * THREAD_ROUNDS * BATCH);
}

/* In CPU time, since a guest's clock runs on while it waits for a file. */
static void time_start(void)
{
	double costs[ROUNDS];
	struct rusage used;
	pid_t child;

	for (int i = 0; i < ROUNDS; i++) {
		must(!posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){ "true", NULL },
				  environ));
		must(wait4(child, NULL, 0, &used) == child);
		timeradd(&used.ru_utime, &used.ru_stime, &used.ru_utime);
		costs[i] = used.ru_utime.tv_sec * 1e9 + used.ru_utime.tv_usec * 1e3;
	}
	printf("{\"start\": %.0f, \"posts\": 0}\n", median(costs, ROUNDS));
}

int main(int argc, char **argv)
{
	must(argc == 2);
	load_standin(0)->is_instant = true;
	if (!strcmp(argv[1], "verbs"))
		time_verbs(rig_open(0));
	else if (!strcmp(argv[1], "threads"))
		time_threads(rig_open(0));
	else
		time_start();
	return 0;
}
