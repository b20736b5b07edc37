// SPDX-License-Identifier: GPL-2.0
/* The initiator's turn: which I/Os are due, and whether the target has taken too long. */
#include <linux/math64.h>

#include "iser/initiator.h"
#include "lib/hint.h"

static bool is_window_open(const struct cqs_initiator *initiator)
{
	return iscsi_sna_lte(initiator->cmd_sn, initiator->max_cmd_sn);
}

static bool has_room(const struct cqs_initiator *initiator)
{
	return is_window_open(initiator) &&
	       initiator->send_room >= CQS_SENDS_PER_COMMAND + CQS_SPARE_SENDS;
}

static __cold void send_with_fault(struct cqs_initiator *initiator, struct cqs_task *task)
{
	struct cqs_fault_plan *faults = initiator->faults;

	task->fault =
		cqs_fault_draw(faults, faults->kind != CQS_FAULT_CORRUPT_DATA || task->io.is_write);
	if (task->fault == CQS_FAULT_CORRUPT_DATA) {
		cqs_initiator_sync(initiator, task, true);
		*(u8 *)task->data.extents[0] ^= 1;
		cqs_initiator_sync(initiator, task, false);
		initiator->recheck = task->io.block + 1;
	}
	if (task->fault != CQS_FAULT_DELAY)
		return cqs_initiator_send(initiator, task);
	task->not_before_ns = initiator->conn.now_ns + faults->delay_ns;
	cqs_conn_wake_by(&initiator->conn, task->not_before_ns);
	list_move_tail(&task->node, &initiator->waiting);
}

static void choose(struct cqs_initiator *initiator, struct cqs_io *io)
{
	struct cqs_workload *workload = &initiator->workload;

	if (cqs_unlikely(initiator->state == CQS_INITIATOR_FILLING))
		return cqs_workload_take(workload, workload->first + workload->cursor, true, io);
	if (cqs_likely(!initiator->recheck))
		return cqs_workload_next(workload, io);
	cqs_workload_take(workload, initiator->recheck - 1, false, io);
	if (io->block == initiator->recheck - 1)
		initiator->recheck = 0;
}

static void begin_io(struct cqs_initiator *initiator, u64 due_ns)
{
	struct cqs_task *task = list_first_entry(&initiator->idle, struct cqs_task, node);
	const struct cqs_load_params *params = initiator->params;
	u32 blocks = params->block_size / initiator->geometry.block_size;
	bool is_running = initiator->state == CQS_INITIATOR_RUNNING;

	choose(initiator, &task->io);
	cqs_scsi_read_write(task->cdb, task->io.is_write, task->io.block * blocks, blocks);
	task->length = params->block_size;
	task->due_ns = due_ns;
	task->measured = is_running && due_ns >= initiator->measure_ns;
	task->is_probe = false;
	task->attentions = 0;
	task->fault = CQS_FAULT_NONE;
	if (params->verify)
		cqs_initiator_fill(initiator, task);
	initiator->quota -= task->measured || !is_running;
	WRITE_ONCE(initiator->begun, initiator->begun + 1);
	this_cpu_inc(cqs_iser_stats[CQS_INITIATOR].commands);
	if (cqs_unlikely(initiator->faults && is_running))
		return send_with_fault(initiator, task);
	cqs_initiator_send(initiator, task);
}

/* In an open loop the connections take the moments in turn, whatever became of earlier I/Os. */
static u64 moment_of_turn(const struct cqs_initiator *initiator)
{
	const struct cqs_load_params *params = initiator->params;
	u64 turn = initiator->turns * params->connections + initiator->conn.index;

	return initiator->begin_ns + mul_u64_u64_div_u64(turn, NSEC_PER_SEC, params->rate);
}

static u64 turns_in(const struct cqs_load_params *params, u64 ns)
{
	return mul_u64_u64_div_u64(ns, params->rate, (u64)NSEC_PER_SEC * params->connections);
}

static bool is_open_loop(const struct cqs_initiator *initiator)
{
	return initiator->params->rate && initiator->state == CQS_INITIATOR_RUNNING;
}

/* What the warm-up left unsent is dropped. Else a load that is behind would never measure. */
static u64 next_due(struct cqs_initiator *initiator)
{
	u64 due_ns = moment_of_turn(initiator);

	if (due_ns >= initiator->measure_ns || initiator->conn.now_ns < initiator->measure_ns)
		return due_ns;
	initiator->turns = turns_in(initiator->params, initiator->measure_ns - initiator->begin_ns);
	while ((due_ns = moment_of_turn(initiator)) < initiator->measure_ns)
		initiator->turns++;
	return due_ns;
}

/* Those that were due but never sent have no latency, so their number is reported. */
static __cold void end_schedule(struct cqs_initiator *initiator)
{
	u64 end_ns = min(initiator->end_ns, initiator->conn.now_ns);

	if (is_open_loop(initiator) && end_ns > initiator->measure_ns) {
		u64 behind_ns = end_ns - min(next_due(initiator), end_ns);

		WRITE_ONCE(initiator->behind_ns, behind_ns);
		WRITE_ONCE(initiator->unissued,
			   min(turns_in(initiator->params, behind_ns), initiator->quota));
		/* At a low rate, the wait for the next I/O is part of the time too. */
		WRITE_ONCE(initiator->last_ns, max(initiator->last_ns, end_ns));
	}
	initiator->quota = 0;
}

/* Returns true if it has only the clock to wait for. */
static bool begin_due(struct cqs_initiator *initiator)
{
	struct cqs_conn *conn = &initiator->conn;

	if (cqs_unlikely(initiator->quota &&
			 (conn->now_ns >= initiator->end_ns || READ_ONCE(initiator->stopping))))
		end_schedule(initiator);
	while (initiator->quota && !list_empty(&initiator->idle)) {
		u64 due_ns = conn->now_ns;

		if (is_open_loop(initiator)) {
			due_ns = next_due(initiator);
			if (due_ns > conn->now_ns) {
				cqs_conn_wake_by(conn, min(due_ns, initiator->end_ns));
				return true;
			}
			WRITE_ONCE(initiator->behind_ns, conn->now_ns - due_ns);
		}
		if (!has_room(initiator)) {
			WRITE_ONCE(initiator->depth_limit, is_window_open(initiator) ?
								   CQS_DEPTH_SEND_QUEUE :
								   CQS_DEPTH_WINDOW);
			break;
		}
		initiator->turns += initiator->state == CQS_INITIATOR_RUNNING;
		begin_io(initiator, due_ns);
	}
	return false;
}

static __cold void send_waiting(struct cqs_initiator *initiator)
{
	struct cqs_task *task, *next;

	list_for_each_entry_safe(task, next, &initiator->waiting, node) {
		if (task->not_before_ns > initiator->conn.now_ns)
			cqs_conn_wake_by(&initiator->conn, task->not_before_ns);
		else if (has_room(initiator))
			cqs_initiator_send(initiator, task);
	}
}

static bool is_idle(const struct cqs_initiator *initiator)
{
	return list_empty(&initiator->busy) && list_empty(&initiator->waiting);
}

/* One lost response is found even while other commands succeed. */
static void mind_timeout(struct cqs_initiator *initiator)
{
	const struct cqs_task *oldest =
		list_first_entry_or_null(&initiator->busy, struct cqs_task, node);
	u64 timeout_ns = initiator->params->timeout_ns;
	u64 deadline_ns = (oldest ? oldest->sent_ns : initiator->heard_ns) + timeout_ns;
	struct cqs_conn *conn = &initiator->conn;

	if (cqs_unlikely(!list_empty(&initiator->waiting)))
		deadline_ns = min(deadline_ns, initiator->heard_ns + timeout_ns);
	if (cqs_unlikely(conn->now_ns >= deadline_ns))
		return cqs_initiator_timed_out(initiator, oldest);
	cqs_conn_wake_by(conn, deadline_ns);
}

/* Returns true if it has only the clock to wait for. */
static __cold bool probe_when_due(struct cqs_initiator *initiator)
{
	u64 due_ns = initiator->logged_in_ns + initiator->params->login_pause_ns;

	if (due_ns > initiator->conn.now_ns) {
		cqs_conn_wake_by(&initiator->conn, due_ns);
		return true;
	}
	if (is_idle(initiator) && has_room(initiator))
		cqs_initiator_probe(initiator);
	return false;
}

/* Returns true if nothing is expected of the target. */
static bool step(struct cqs_initiator *initiator, enum cqs_initiator_state state)
{
	if (cqs_likely(state == CQS_INITIATOR_RUNNING || state == CQS_INITIATOR_FILLING)) {
		bool is_early = begin_due(initiator);
		u32 depth = initiator->begun - initiator->succeeded;

		if (depth > initiator->depth_reached && state == CQS_INITIATOR_RUNNING)
			WRITE_ONCE(initiator->depth_reached, depth);
		if (cqs_likely(initiator->quota || !is_idle(initiator)))
			return is_early && is_idle(initiator);
		if (state == CQS_INITIATOR_RUNNING || READ_ONCE(initiator->stopping)) {
			cqs_initiator_log_out(initiator);
			return false;
		}
		cqs_initiator_enter(initiator, CQS_INITIATOR_READY);
		return true;
	}
	if (state == CQS_INITIATOR_LOGIN && !initiator->heard_ns)
		cqs_initiator_log_in(initiator);
	if (state == CQS_INITIATOR_READY && READ_ONCE(initiator->stopping)) {
		cqs_initiator_log_out(initiator);
		return false;
	}
	if (state == CQS_INITIATOR_PROBING)
		return probe_when_due(initiator);
	return state == CQS_INITIATOR_READY || state == CQS_INITIATOR_DONE;
}

void cqs_initiator_turn(struct cqs_conn *conn)
{
	struct cqs_initiator *initiator = container_of(conn, struct cqs_initiator, conn);
	/* Pairs with cqs_initiator_enter(). */
	enum cqs_initiator_state state = smp_load_acquire(&initiator->state);

	/* Handling the batch took time, which is no part of the next I/Os' latency. */
	conn->now_ns = ktime_get_ns();
	if (cqs_unlikely(!list_empty(&initiator->waiting)))
		send_waiting(initiator);
	initiator->heard_ns = initiator->resting ? conn->now_ns : initiator->heard_ns;
	initiator->resting = step(initiator, state);
	if (!initiator->resting)
		mind_timeout(initiator);
	cqs_conn_post(conn);
	barrier(); /* no tail call: the chain of the post should name the side */
}
