// SPDX-License-Identifier: GPL-2.0
/* A load's own thread: connects, sets the schedule, waits for the end and cleans up. */
#include <linux/kthread.h>
#include <linux/slab.h>

#include "compat.h"
#include "iser/cleanup.h"
#include "iser/cm.h"
#include "iser/cputime.h"
#include "iser/load.h"
#include "iser/server.h"

#define PRIVATE_NAME "iqn.2026-12.invalid.cqscope:private"

/* The part of a disk that is used, where it must be filled first and nobody said how much. */
#define DEFAULT_SIZE SZ_16M

/* An older LIO answers a login before it has registered the session, and a command can crash it. */
#define LOGIN_PAUSE_NS (20 * NSEC_PER_MSEC)

/* After a stop or a failure, for the I/Os in flight; less if nobody will read the result. */
#define WIND_DOWN (5 * HZ)
#define ABANDONED_WIND_DOWN HZ

/* After a flush or a disconnection, for the error behind it. */
#define CAUSE_GRACE (HZ / 2)
/* For a target to disconnect first: LIO warns if the send of its logout response is flushed. */
#define LINGER (HZ / 2)
/* The least that a driver gets to close one connection, however short the timeout. */
#define MIN_CLOSING_NS (10ULL * NSEC_PER_SEC)

struct cqs_load {
	struct cqs_load_params params;
	struct cqs_verdict verdict;
	struct cqs_server *server;
	struct completion exited;
	struct cqs_cleanup cleanup;
	struct cqs_reservation memory;
	bool stopping;
	bool abandoned;
	u64 closing_ns; /* when the thread began its latest step of closing, or 0 */

	struct mutex lock; /* protects the rest; the thread reads what only it writes without it */
	bool done;
	u64 measure_ns;
	struct cqs_cputime cpu_at_start; /* of the measurement; without CPUs before and after it */
	u64 cpu_ns; /* after it */
	char device[CQS_NAME_LEN];
	u32 nr_initiators;
	struct cqs_initiator *initiators[];
};

static bool must_end(const struct cqs_load *load)
{
	return READ_ONCE(load->stopping) || READ_ONCE(load->verdict.failed);
}

static bool all_reached(const struct cqs_load *load, enum cqs_initiator_state state)
{
	for (u32 i = 0; i < load->nr_initiators; i++) {
		const struct cqs_initiator *initiator = load->initiators[i];

		/* Pairs with cqs_initiator_enter(). */
		if (smp_load_acquire(&initiator->state) != state &&
		    !READ_ONCE(initiator->conn.halted))
			return false;
	}
	return true;
}

/* Returns true only if every connection is in @state, and works. */
static bool await(struct cqs_load *load, enum cqs_initiator_state state)
{
	wait_event_idle(load->verdict.news, all_reached(load, state) || must_end(load));
	for (u32 i = 0; i < load->nr_initiators; i++) {
		if (READ_ONCE(load->initiators[i]->conn.halted))
			return false;
	}
	return !must_end(load);
}

/* What a target does to the wire is done by the private target, if there is one. */
static bool is_for_target(const struct cqs_load *load)
{
	enum cqs_fault kind = load->params.faults.kind;

	return kind == CQS_FAULT_CORRUPT_DATA || kind == CQS_FAULT_DROP_RESPONSE ||
	       kind == CQS_FAULT_DELAY;
}

static bool connect_one(struct cqs_load *load)
{
	struct cqs_initiator *initiator = kvzalloc(sizeof(*initiator), GFP_KERNEL);
	struct cqs_load_params *params = &load->params;
	struct ib_qp_init_attr attr;
	struct cqs_conn *conn;
	int err;

	if (!initiator) {
		cqs_verdict_give(&load->verdict, true, "out of memory: lower the connections");
		return false;
	}
	conn = &initiator->conn;
	cqs_initiator_init(initiator, params, &load->verdict, load->nr_initiators);
	if (params->faults.kind && !(load->server && is_for_target(load)))
		initiator->faults = &params->faults;
	err = cqs_cm_resolve(conn, &params->source, &params->address, &load->stopping);

	mutex_lock(&load->lock);
	load->initiators[load->nr_initiators++] = initiator;
	if (!err)
		cqs_text_escape(load->device, sizeof(load->device), dev_name(&conn->device->dev));
	mutex_unlock(&load->lock);

	if (!err && params->device[0] && strcmp(params->device, conn->device->name)) {
		cqs_verdict_give(
			&load->verdict, true,
			"the kernel chose the device %s for this address: give the other its own",
			load->device);
		return false;
	}
	if (err || cqs_initiator_open(initiator, &attr) || cqs_cm_create_qp(conn, &attr) ||
	    cqs_initiator_prepare(initiator) ||
	    cqs_cm_connect(conn, params->timeout_ns, &load->stopping))
		return false;
	cqs_conn_run(conn);
	/* Some targets take only one login at a time. */
	return await(load, CQS_INITIATOR_READY);
}

/* Each connection needs a block of its own; to verify, each I/O in flight. */
static u64 size_to_fill(const struct cqs_load_params *params)
{
	u64 blocks = params->connections * (params->verify ? params->depth : 1);

	return params->size ?: max_t(u64, DEFAULT_SIZE, blocks * params->block_size);
}

/* Without a private target. */
static u64 footprint(const struct cqs_load_params *params)
{
	u64 versions = params->verify ? div_u64(size_to_fill(params), params->block_size) : 0;

	return cqs_initiator_footprint(params) * params->connections + versions * sizeof(u32);
}

/* How many blocks each connection gets, or 0 after giving a verdict. */
static u64 share_out(struct cqs_load *load)
{
	const struct cqs_geometry *geometry = &load->initiators[0]->geometry;
	const struct cqs_load_params *params = &load->params;
	u64 capacity = geometry->blocks * geometry->block_size;
	u64 size = min(capacity, params->verify ? size_to_fill(params) : params->size ?: capacity);
	u64 share = div_u64(size, params->block_size * params->connections);
	u64 max_size = (u64)geometry->max_blocks * geometry->block_size;

	if (params->block_size % geometry->block_size)
		cqs_verdict_give(&load->verdict, true,
				 "the unit has blocks of %u bytes: give a multiple as block size",
				 geometry->block_size);
	else if (max_size && params->block_size > max_size)
		cqs_verdict_give(&load->verdict, true,
				 "the unit moves at most %llu bytes at once: lower the block size",
				 max_size);
	else if (params->size > capacity)
		cqs_verdict_give(&load->verdict, true, "the unit holds only %llu bytes", capacity);
	else if (share < (params->verify ? params->depth : 1))
		cqs_verdict_give(&load->verdict, true,
				 "%llu bytes are too few to give each %s a block of its own", size,
				 params->verify ? "verified I/O" : "connection");
	else
		return share;
	return 0;
}

static bool make_workloads(struct cqs_load *load)
{
	const struct cqs_load_params *params = &load->params;
	u64 share = share_out(load);

	for (u32 i = 0; share && i < load->nr_initiators; i++) {
		struct cqs_initiator *initiator = load->initiators[i];

		/* All connections go by what the first was told. */
		initiator->geometry = load->initiators[0]->geometry;
		initiator->workload = (struct cqs_workload){
			.first = i * share,
			.nr_blocks = share,
			.random = cqs_scramble(cqs_scramble(params->seed) + i),
			.read_percent = params->read_percent,
			.sequential = params->sequential,
		};
		if (params->verify && cqs_workload_verify(&initiator->workload)) {
			cqs_verdict_give(&load->verdict, true,
					 "there is no memory to verify so much: lower the size");
			return false;
		}
	}
	return share;
}

static void set_off(struct cqs_initiator *initiator, enum cqs_initiator_state state)
{
	cqs_initiator_enter(initiator, state);
	cqs_conn_wake(&initiator->conn);
}

/* Only what this load has written can be verified. */
static bool fill(struct cqs_load *load)
{
	if (load->server) {
		cqs_pattern_fill(cqs_server_disk(load->server),
				 (struct cqs_pattern){ .seed = load->params.seed });
		return true;
	}
	for (u32 i = 0; i < load->nr_initiators; i++) {
		load->initiators[i]->quota = load->initiators[i]->workload.nr_blocks;
		load->initiators[i]->end_ns = CQS_NEVER;
		set_off(load->initiators[i], CQS_INITIATOR_FILLING);
	}
	return await(load, CQS_INITIATOR_READY);
}

static void run(struct cqs_load *load)
{
	const struct cqs_load_params *params = &load->params;
	struct cqs_cputime cpu = cqs_cputime_now();
	u64 now = ktime_get_ns(), measure_ns = now + params->warmup_ns;

	mutex_lock(&load->lock);
	load->measure_ns = measure_ns;
	mutex_unlock(&load->lock);
	for (u32 i = 0; i < load->nr_initiators; i++) {
		struct cqs_initiator *initiator = load->initiators[i];
		u64 quota = div_u64(params->ios + params->connections - 1 - i, params->connections);

		/* What held back the filling need not hold back the load. */
		WRITE_ONCE(initiator->depth_limit, CQS_DEPTH_UNHINDERED);
		initiator->begin_ns = now;
		initiator->measure_ns = measure_ns;
		initiator->end_ns = params->ios ? CQS_NEVER : measure_ns + params->duration_ns;
		initiator->quota = params->ios ? quota : U64_MAX;
		set_off(initiator, CQS_INITIATOR_RUNNING);
	}
	/* This thread takes no signals. */
	if (params->warmup_ns)
		wait_event_interruptible_hrtimeout(
			load->verdict.news, must_end(load),
			ns_to_ktime(measure_ns - min(measure_ns, ktime_get_ns())));
	if (must_end(load))
		return;
	mutex_lock(&load->lock);
	load->cpu_at_start = params->warmup_ns ? cqs_cputime_now() : cpu;
	mutex_unlock(&load->lock);
	await(load, CQS_INITIATOR_DONE);
}

static void stop_cpu_clock(struct cqs_load *load)
{
	mutex_lock(&load->lock);
	load->cpu_ns = cqs_cputime_since(load->cpu_at_start);
	load->cpu_at_start = (struct cqs_cputime){};
	mutex_unlock(&load->lock);
}

static bool wound_down(const struct cqs_load *load)
{
	for (u32 i = 0; i < load->nr_initiators; i++) {
		struct cqs_initiator *initiator = load->initiators[i];
		/* Pairs with cqs_initiator_enter(). */
		enum cqs_initiator_state state = smp_load_acquire(&initiator->state);

		if (!READ_ONCE(initiator->conn.halted) && state > CQS_INITIATOR_PROBING &&
		    state != CQS_INITIATOR_DONE)
			return false;
	}
	return true;
}

/* Has each session that still works finish its I/Os and log out. */
static void wind_down(struct cqs_load *load)
{
	struct cqs_verdict *verdict = &load->verdict;

	for (u32 i = 0; i < load->nr_initiators; i++) {
		WRITE_ONCE(load->initiators[i]->stopping, true);
		cqs_conn_wake(&load->initiators[i]->conn);
	}
	wait_event_idle_timeout(verdict->news, wound_down(load) || READ_ONCE(load->abandoned),
				WIND_DOWN - ABANDONED_WIND_DOWN);
	if (!wait_event_idle_timeout(verdict->news, wound_down(load), ABANDONED_WIND_DOWN))
		cqs_verdict_give(verdict, false, "the load was stopped with I/Os unanswered");
	else if (READ_ONCE(verdict->failed) && load->server)
		wait_event_idle_timeout(verdict->news, READ_ONCE(verdict->has_cause), CAUSE_GRACE);
}

static bool all_disconnected(const struct cqs_load *load)
{
	for (u32 i = 0; i < load->nr_initiators; i++) {
		const struct cqs_initiator *initiator = load->initiators[i];

		if (READ_ONCE(initiator->state) == CQS_INITIATOR_DONE &&
		    !READ_ONCE(initiator->conn.halted))
			return false;
	}
	return true;
}

static int load_thread(void *data)
{
	struct cqs_load *load = data;
	bool ok = true;

	while (ok && load->nr_initiators < load->params.connections)
		ok = connect_one(load);
	if (ok && make_workloads(load) && (!load->params.verify || fill(load)))
		run(load);
	wind_down(load);
	stop_cpu_clock(load);

	if (load->server)
		cqs_server_expect_end(load->server);
	else
		wait_event_idle_timeout(load->verdict.news, all_disconnected(load), LINGER);
	for (u32 i = 0; i < load->nr_initiators; i++) {
		WRITE_ONCE(load->closing_ns, ktime_get_ns());
		cqs_cm_close(&load->initiators[i]->conn);
	}
	WRITE_ONCE(load->closing_ns, ktime_get_ns());
	if (load->server)
		cqs_server_end(load->server);
	mutex_lock(&load->lock);
	load->done = true;
	mutex_unlock(&load->lock);
	kthread_complete_and_exit(&load->exited, 0);
}

static void set_port(struct sockaddr_storage *address, __be16 port)
{
	if (address->ss_family == AF_INET6)
		((struct sockaddr_in6 *)address)->sin6_port = port;
	else
		((struct sockaddr_in *)address)->sin_port = port;
}

static int start_private_target(struct cqs_load *load, char *refusal)
{
	struct cqs_server_params *server = kzalloc(sizeof(*server), GFP_KERNEL);
	struct cqs_load_params *params = &load->params;
	int err;

	if (!server)
		return -ENOMEM;
	strscpy(params->target, PRIVATE_NAME, sizeof(params->target));
	/* A route could choose another source, even for an address of our own. */
	if (!params->source.ss_family) {
		params->source = params->address;
		set_port(&params->source, 0);
	}
	server->address = params->address;
	server->only_peer = params->source;
	server->memory = &load->memory;
	server->size = size_to_fill(params);
	server->max_connections = params->connections;
	server->verdict = &load->verdict;
	server->target = (struct cqs_target_config){
		.name = PRIVATE_NAME,
		.faults = is_for_target(load) ? &params->faults : NULL,
		/* The initiator's timeout is the one that should speak. */
		.timeout_ns = max(2 * params->timeout_ns, 60ULL * NSEC_PER_SEC),
		.window = params->depth,
		.segment = params->read_percent < 100 && params->block_size <= CQS_MAX_SEGMENT ?
				   params->block_size :
				   CQS_MIN_SEGMENT,
		.pieces = min_t(u32, DIV_ROUND_UP(params->block_size, CQS_EXTENT_SIZE),
				CQS_MAX_PIECES),
		.remote_invalidation = true,
	};
	err = cqs_server_start(server, &load->server, refusal);
	kfree(server);
	if (err)
		return err;
	params->address = *cqs_server_address(load->server);
	return 0;
}

/* Errors and @refusal are those of cqs_server_start(). All later ones are in the result. */
int cqs_load_start(const struct cqs_load_params *params, struct cqs_load **result,
		   char refusal[CQS_REFUSAL_LEN])
{
	struct cqs_load *load =
		kvzalloc(struct_size(load, initiators, params->connections), GFP_KERNEL);
	struct task_struct *thread;
	int err;

	if (!load)
		return -ENOMEM;
	load->params = *params;
	load->params.login_pause_ns = params->target[0] ? LOGIN_PAUSE_NS : 0;
	cqs_verdict_init(&load->verdict);
	init_completion(&load->exited);
	mutex_init(&load->lock);
	cqs_reservation_init(&load->memory, "load");

	err = cqs_budget_reserve(&load->memory, footprint(params), refusal);
	if (!err && !params->target[0])
		err = start_private_target(load, refusal);
	if (err)
		goto err_load;
	thread = kthread_run(load_thread, load, KBUILD_MODNAME "_load");
	err = PTR_ERR_OR_ZERO(thread);
	if (err)
		goto err_server;
	*result = load;
	return 0;

err_server:
	if (load->server)
		cqs_server_end(load->server);
err_load:
	cqs_budget_release_all(&load->memory);
	kvfree(load);
	return err;
}

static void read_latency(const struct cqs_load *load, struct cqs_load_result *result)
{
	lockdep_assert_held(&load->lock);
	for (unsigned int is_write = 0; is_write < 2; is_write++) {
		struct cqs_latency *sum = &result->by_direction[is_write];

		sum->min_ns = U64_MAX;
		for (u32 i = 0; i < load->nr_initiators; i++) {
			const struct cqs_latency *one = &load->initiators[i]->latency[is_write];

			cqs_histogram_merge(&sum->histogram, &one->histogram);
			sum->min_ns = min(sum->min_ns, READ_ONCE(one->min_ns));
		}
		cqs_histogram_merge(&result->latency, &sum->histogram);
	}
	result->ios = cqs_histogram_count(&result->latency);
	result->bytes = result->ios * load->params.block_size;
}

/* Of the connection that got least far, among those that had something to do. */
static void read_depth(const struct cqs_load *load, struct cqs_load_result *result)
{
	enum cqs_depth_limit limit = CQS_DEPTH_UNHINDERED;

	lockdep_assert_held(&load->lock);
	for (u32 i = 0; i < load->nr_initiators; i++) {
		u32 depth = READ_ONCE(load->initiators[i]->depth_reached);

		if (depth && (!result->depth_reached || depth < result->depth_reached)) {
			result->depth_reached = depth;
			limit = READ_ONCE(load->initiators[i]->depth_limit);
		}
	}
	if (!result->depth_reached || result->depth_reached == load->params.depth)
		return;
	/* A private target's window is the depth, unless the device's queues are too small. */
	if (limit == CQS_DEPTH_SEND_QUEUE || (limit == CQS_DEPTH_WINDOW && load->server))
		result->depth_limit = "device";
	else if (limit == CQS_DEPTH_WINDOW)
		result->depth_limit = "window";
	else
		result->depth_limit = load->params.rate ? "rate" : "ios";
}

static void read_miscompares(const struct cqs_load *load, struct cqs_load_result *result)
{
	u64 first_ns = CQS_NEVER;

	lockdep_assert_held(&load->lock);
	for (u32 i = 0; i < load->nr_initiators; i++) {
		const struct cqs_initiator *initiator = load->initiators[i];
		/* Pairs with cqs_initiator_verify(). */
		u64 miscompares = smp_load_acquire(&initiator->miscompares);

		result->miscompares += miscompares;
		if (miscompares && initiator->miscompare_ns < first_ns) {
			first_ns = initiator->miscompare_ns;
			result->miscompare = initiator->miscompare;
			result->unit_block_size = initiator->geometry.block_size;
		}
	}
}

/* A drain cannot be interrupted, so a load that is stuck in one ends for its reader only. */
static void give_up_on_closing(struct cqs_load *load)
{
	u64 patience_ns = max(load->params.timeout_ns, MIN_CLOSING_NS);
	u64 since_ns = READ_ONCE(load->closing_ns);

	lockdep_assert_held(&load->lock);
	if (load->done || !since_ns || ktime_get_ns() < since_ns + patience_ns)
		return;
	cqs_verdict_give(
		&load->verdict, false,
		"%s has not closed a connection in %llu s, so its QP may never drain: see 'cqscope pending'; until it does, the load keeps its memory and rmmod waits",
		load->device, div_u64(patience_ns, NSEC_PER_SEC));
	load->done = true;
}

void cqs_load_read(struct cqs_load *load, struct cqs_load_result *result)
{
	u64 last_ns = 0, unfinished = 0;

	memset(result, 0, sizeof(*result));
	mutex_lock(&load->lock);
	give_up_on_closing(load);
	read_latency(load, result);
	read_depth(load, result);
	read_miscompares(load, result);
	for (u32 i = 0; i < load->nr_initiators; i++) {
		const struct cqs_initiator *initiator = load->initiators[i];

		result->unissued += READ_ONCE(initiator->unissued);
		result->behind_ns = max(result->behind_ns, READ_ONCE(initiator->behind_ns));
		unfinished += READ_ONCE(initiator->begun) - READ_ONCE(initiator->succeeded);
		last_ns = max(last_ns, READ_ONCE(initiator->last_ns));
	}
	result->done = load->done;
	result->failures = load->done ? unfinished : 0;
	result->cpu_ns = load->cpu_ns ?: cqs_cputime_since(load->cpu_at_start);
	result->reserved = load->memory.bytes;
	if (!READ_ONCE(load->closing_ns))
		last_ns = ktime_get_ns();
	if (load->measure_ns && last_ns > load->measure_ns)
		result->duration_ns = last_ns - load->measure_ns;
	strscpy(result->device, load->device, sizeof(result->device));
	mutex_unlock(&load->lock);
	cqs_verdict_read(&load->verdict, result->message);
}

void cqs_load_stop(struct cqs_load *load)
{
	WRITE_ONCE(load->stopping, true);
	wake_up_all(&load->verdict.news);
}

static void end(void *job)
{
	struct cqs_load *load = job;

	wait_for_completion(&load->exited);
	for (u32 i = 0; i < load->nr_initiators; i++)
		kvfree(load->initiators[i]);
	cqs_budget_release_all(&load->memory);
}

/* It may go on ending in the background. */
void cqs_load_free(struct cqs_load *load)
{
	WRITE_ONCE(load->abandoned, true);
	cqs_load_stop(load);
	cqs_cleanup_run(&load->cleanup, end, load);
}
