// SPDX-License-Identifier: GPL-2.0
/*
 * The fast path only keeps each queue's slowest request and command. Just after each second of the
 * wall clock a worker takes those, and what the counters have gained.
 */
#include <linux/slab.h>

#include "events/log.h"
#include "watch/seconds.h"

/* What some QPs of one account have done. */
struct sample {
	struct cqs_second second;
	struct cqs_qp *slowest_qps[CQS_NR_TIMED];
	struct cqs_request request;
	struct cqs_followed_command command;
};

/* Lets one pass over the accounts run at a time, and nests outside the registry's lock. */
static DEFINE_MUTEX(pass_lock);

/* Protected by the registry's lock */
static time64_t this_second; /* in which the last pass began */
static bool is_running;
static bool has_new_qps;

static void add_counts(struct sample *sample, struct cqs_qp *qp, u64 nr_answered)
{
	struct cqs_ledger_sums sums = {};
	u64 now[CQS_NR_MEASURES];

	cqs_ledger_sum(&qp->send, &sums);
	cqs_ledger_sum(&qp->recv, &sums);
	now[CQS_MEASURE_REQUESTS] = sums.requests;
	now[CQS_MEASURE_BYTES] = sums.bytes;
	now[CQS_MEASURE_ERRORS] = sums.errors;
	now[CQS_MEASURE_COMMANDS] = nr_answered;
	for (unsigned int i = 0; i < CQS_NR_MEASURES; i++) {
		/* A count falls back when the driver refuses a post. */
		if (now[i] <= qp->work.in_history[i])
			continue;
		sample->second.sum[i] += now[i] - qp->work.in_history[i];
		qp->work.in_history[i] = now[i];
	}
}

static bool is_slowest(struct sample *sample, enum cqs_timed timed, struct cqs_qp *qp, u64 ns)
{
	if (ns <= sample->second.longest_ns[timed])
		return false;
	sample->second.longest_ns[timed] = ns;
	sample->slowest_qps[timed] = qp;
	return true;
}

static void add_qp(struct sample *sample, struct cqs_qp *qp)
{
	struct cqs_slowest_command slowest = {};
	struct cqs_request request;

	lockdep_assert_held(&cqs_registry_lock);
	add_counts(sample, qp,
		   qp->work.commands ? cqs_commands_sample(qp->work.commands, &slowest) : 0);
	if (is_slowest(sample, CQS_TIMED_COMMANDS, qp, slowest.latency_ns))
		sample->command = slowest.command;
	if (is_slowest(sample, CQS_TIMED_REQUESTS, qp,
		       cqs_ledger_take_slowest(&qp->send, &request)))
		sample->request = request;
}

/* Each returns when the work began. */
static u64 describe_request(struct cqs_event *event, const struct cqs_request *request)
{
	cqs_event_set(event->subject, cqs_opcode_names[request->opcode]);
	event->chain = request->chain;
	cqs_event_add(event, CQS_NUMBER_LENGTH, request->transfer.length, 0);
	return request->posted_ns;
}

static u64 describe_command(struct cqs_event *event, enum cqs_protocol_id protocol,
			    const struct cqs_followed_command *command)
{
	const struct cqs_message *message = &command->message;

	cqs_event_set(event->subject, cqs_operation_name(protocol, message->operation).text);
	cqs_event_set(event->detail, cqs_role_names[command->role]);
	event->chain = command->send.chain;
	cqs_event_add(event, CQS_NUMBER_LENGTH, message->bytes, 0);
	cqs_event_add(event, CQS_NUMBER_COMMAND_ID, message->id, 0);
	if (message->flags & CQS_HAS_UNIT)
		cqs_event_add(event, CQS_NUMBER_LUN, message->unit, 0);
	if (message->flags & CQS_HAS_BLOCK)
		cqs_event_add(event, CQS_NUMBER_BLOCK, message->block, 0);
	return command->started_ns;
}

/* The event has the time at which the work ended. */
static noinline void log_slowest(const struct sample *sample, enum cqs_timed timed)
{
	struct cqs_qp *qp = sample->slowest_qps[timed];
	u64 ns = sample->second.longest_ns[timed], began_ns;
	bool is_command = timed == CQS_TIMED_COMMANDS;
	struct cqs_event event;

	cqs_qp_head_begin_event(&qp->head, &event,
				is_command ? CQS_EVENT_SLOW_COMMAND : CQS_EVENT_SLOW_REQUEST);
	cqs_event_add(&event, CQS_NUMBER_LATENCY, ns, 0);
	began_ns = is_command ? describe_command(&event, qp->work.protocol, &sample->command) :
				describe_request(&event, &sample->request);
	cqs_events_log_at(qp->device->ib, &event, ktime_mono_to_real(began_ns + ns));
}

/* Without memory for a history, the next sample tries again. */
static void add_to_history(struct cqs_account *account, struct sample *sample)
{
	if (!account->history && !cqs_second_is_empty(&sample->second))
		account->history = kvzalloc(sizeof(*account->history), GFP_KERNEL | __GFP_NOWARN);
	if (!account->history)
		return;
	sample->second.time = this_second;
	for (enum cqs_timed timed = 0; timed < CQS_NR_TIMED; timed++) {
		if (cqs_history_stands_out(account->history, this_second, timed,
					   sample->second.longest_ns[timed]))
			log_slowest(sample, timed);
	}
	cqs_history_add(account->history, &sample->second);
}

void cqs_seconds_take(struct cqs_qp *qp)
{
	struct sample sample = {};

	add_qp(&sample, qp);
	add_to_history(qp->member.account, &sample);
}

/* Returns whether any of its QPs is followed. */
static bool sample_account(struct cqs_account *account)
{
	struct sample sample = {};
	bool is_followed = false;
	struct cqs_qp *qp;

	list_for_each_entry(qp, &account->members, member.node) {
		if (qp->device)
			add_qp(&sample, qp);
		is_followed |= !!qp->device;
		cond_resched();
	}
	add_to_history(account, &sample);
	return is_followed;
}

/* Returns whether any QP is followed. */
static bool pass(void)
{
	bool is_followed = false;
	struct cqs_account *account;
	unsigned long number = 0;
	time64_t now;

	mutex_lock(&pass_lock);
	now = div_u64(cqs_wall_ns(), NSEC_PER_SEC);
	do {
		mutex_lock(&cqs_registry_lock);
		account = cqs_account_next(&number);
		if (account)
			is_followed |= sample_account(account);
		else
			this_second = now;
		mutex_unlock(&cqs_registry_lock);
		number++;
	} while (account);
	mutex_unlock(&pass_lock);
	return is_followed;
}

void cqs_seconds_catch_up(void)
{
	pass();
}

static void tick(struct work_struct *work);
static DECLARE_DELAYED_WORK(tick_work, tick);

static void schedule_tick(void)
{
	u32 past_ns;

	lockdep_assert_held(&cqs_registry_lock);
	div_u64_rem(cqs_wall_ns(), NSEC_PER_SEC, &past_ns);
	has_new_qps = false;
	is_running = true;
	queue_delayed_work(system_long_wq, &tick_work,
			   nsecs_to_jiffies(NSEC_PER_SEC - past_ns) + 1);
}

static void tick(struct work_struct *work)
{
	bool is_followed = pass();

	mutex_lock(&cqs_registry_lock);
	is_running = false;
	if (is_followed || has_new_qps)
		schedule_tick();
	mutex_unlock(&cqs_registry_lock);
}

void cqs_seconds_start(void)
{
	lockdep_assert_held(&cqs_registry_lock);
	has_new_qps = true;
	if (is_running)
		return;
	this_second = div_u64(cqs_wall_ns(), NSEC_PER_SEC);
	schedule_tick();
}

/* Of the first account at or after *@cursor, which is moved to it. */
bool cqs_seconds_copy(unsigned long *cursor, struct cqs_history_copy *copy)
{
	const struct cqs_account *account;

	copy->nr = 0;
	mutex_lock(&cqs_registry_lock);
	account = cqs_account_next(cursor);
	if (account && account->history) {
		strscpy(copy->who.device, account->device, sizeof(copy->who.device));
		strscpy(copy->who.owner, account->owner, sizeof(copy->who.owner));
		for (u64 i = 0; cqs_history_read(account->history, &i, &copy->seconds[copy->nr]);
		     i++)
			copy->nr++;
	}
	mutex_unlock(&cqs_registry_lock);
	return account;
}

void cqs_seconds_exit(void)
{
	cancel_delayed_work_sync(&tick_work);
	is_running = false;
}
