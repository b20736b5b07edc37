// SPDX-License-Identifier: GPL-2.0
/* The netlink operations that start, stop and read a socket's profile. */
#include "compat.h"
#include "control/chains.h"
#include "control/control.h"
#include "control/profiles.h"
#include "profile/profile.h"

static const char *const kind_names[CQS_NR_PROFILE_KINDS] = {
	[CQS_PROFILE_CPU] = "cpu",
	[CQS_PROFILE_OFFWAKE] = "offwake",
};

static const char *const outcome_names[CQS_NR_WAIT_OUTCOMES] = {
	[CQS_WAIT_UNKNOWN] = "unknown",
	[CQS_WAIT_WOKEN] = "woken",
	[CQS_WAIT_PREEMPTED] = "preempted",
	[CQS_WAIT_ASLEEP] = "asleep",
};

/* Not const: older kernels' policies cannot point to that. */
static struct netlink_range_validation capacities = { 1, CQS_MAX_PROFILE_CAPACITY };
static struct netlink_range_validation pids = { 1, INT_MAX };

const struct nla_policy cqs_profile_policy[CQS_JOB_POLICY_SIZE] = {
	[CQS_A_SOURCE] = { .type = NLA_NUL_STRING },
	[CQS_A_CAPACITY] = NLA_POLICY_FULL_RANGE(NLA_U64, &capacities),
	[CQS_A_FREQUENCY] = NLA_POLICY_RANGE(NLA_U64, 1, CQS_MAX_FREQUENCY),
	[CQS_A_PID] = NLA_POLICY_FULL_RANGE(NLA_U64, &pids),
	[CQS_A_COMM] = { .type = NLA_NUL_STRING, .len = CQS_MAX_COMM_LEN },
};

static int parse_profile(struct genl_info *info, struct cqs_profile_params *params)
{
	const struct nlattr *source = info->attrs[CQS_A_SOURCE];
	int kind = source ? match_string(kind_names, ARRAY_SIZE(kind_names), nla_data(source)) : -1;

	if (kind < 0)
		return cqs_refuse(info, -EINVAL, "the source must be cpu or offwake");
	*params = (struct cqs_profile_params){
		.kind = kind,
		.capacity = cqs_request_number(info, CQS_A_CAPACITY, CQS_DEFAULT_PROFILE_CAPACITY),
		.frequency = cqs_request_number(info, CQS_A_FREQUENCY, CQS_DEFAULT_FREQUENCY),
		.pid = cqs_request_number(info, CQS_A_PID, 0),
	};
	if (info->attrs[CQS_A_COMM])
		nla_strscpy(params->comm, info->attrs[CQS_A_COMM], sizeof(params->comm));
	return 0;
}

static int explain_start(struct genl_info *info, enum cqs_profile_kind kind, int err)
{
	if (err == -EOPNOTSUPP && kind == CQS_PROFILE_CPU)
		GENL_SET_ERR_MSG(info, "this kernel lacks CONFIG_PERF_EVENTS or CONFIG_STACKTRACE");
	else if (err == -EOPNOTSUPP)
		GENL_SET_ERR_MSG(info, "this kernel lacks the scheduler's tracepoints");
	else if (err == -ESRCH)
		GENL_SET_ERR_MSG(info, "no process or thread has this id");
	else if (err == -ENOSPC)
		GENL_SET_ERR_MSG(info, "too many CPU profiles are running");
	else if (err == -EBUSY)
		GENL_SET_ERR_MSG(info, "this socket already has a profile");
	return err;
}

int cqs_job_start_profile(struct sk_buff *skb, struct genl_info *info)
{
	struct cqs_profile_params params;
	char why[CQS_REFUSAL_LEN] = "";
	struct cqs_client *client;
	int err = parse_profile(info, &params);

	if (err)
		return err;
	client = cqs_client_lock(skb);
	if (!client)
		return -ENOMEM;
	err = client->profile ? -EBUSY : cqs_profile_start(&params, &client->profile, why);
	cqs_client_unlock(client);
	return why[0] ? cqs_refuse_with(skb, info, err, why) :
			explain_start(info, params.kind, err);
}

/* Returns the sender's client, locked, if it has a profile; or else an error. */
static struct cqs_client *lock_profile(const struct sk_buff *request,
				       struct netlink_ext_ack *extack)
{
	struct cqs_client *client = cqs_client_lock(request);

	if (!client)
		return ERR_PTR(-ENOMEM);
	if (client->profile)
		return client;
	cqs_client_unlock(client);
	NL_SET_ERR_MSG(extack, "this socket has no profile");
	return ERR_PTR(-ESRCH);
}

int cqs_job_stop_profile(struct sk_buff *skb, struct genl_info *info)
{
	struct cqs_client *client = lock_profile(skb, info->extack);

	if (IS_ERR(client))
		return PTR_ERR(client);
	cqs_profile_stop(client->profile);
	cqs_client_unlock(client);
	return 0;
}

static void encode_status(struct cqs_writer *w, const void *what)
{
	const struct cqs_profile_status *status = what;

	cqs_encode_string(w, CQS_A_SOURCE, kind_names[status->kind]);
	cqs_encode_number(w, CQS_A_DURATION, status->duration_ns);
	cqs_encode_number(w, CQS_A_CAPACITY, status->capacity);
	cqs_encode_number(w, CQS_A_DROPPED, status->dropped);
	if (status->kind == CQS_PROFILE_OFFWAKE) {
		cqs_encode_number(w, CQS_A_DROPPED_TIME, status->dropped_ns);
		return;
	}
	cqs_encode_number(w, CQS_A_USER_SAMPLES, status->user_samples);
	cqs_encode_number(w, CQS_A_IDLE_SAMPLES, status->idle_samples);
	cqs_encode_number(w, CQS_A_CPUS, status->cpus);
	cqs_encode_number(w, CQS_A_PMU_CPUS, status->pmu_cpus);
	cqs_encode_number(w, CQS_A_MISSED_CPUS, status->missed_cpus);
}

int cqs_job_read_profile(struct sk_buff *skb, struct genl_info *info)
{
	struct cqs_client *client = lock_profile(skb, info->extack);
	struct cqs_profile_status status;

	if (IS_ERR(client))
		return PTR_ERR(client);
	cqs_profile_read(client->profile, &status);
	cqs_client_unlock(client);
	return cqs_reply(info, encode_status, &status);
}

static void put_task(struct cqs_writer *w, const struct cqs_profile_row *row,
		     const struct cqs_task_chain *task)
{
	cqs_encode_escaped(w, CQS_A_COMM, task->comm);
	cqs_encode_number(w, CQS_A_ID, row->id);
	cqs_encode_string(w, CQS_A_SOURCE, kind_names[row->kind]);
	cqs_encode_number(w, CQS_A_COUNT, row->count);
	cqs_encode_frames(w, cqs_profile_chain(row->profile, task->chain));
}

static void encode_row(struct cqs_writer *w, const void *what)
{
	const struct cqs_profile_row *row = what;
	struct nlattr *nest;

	put_task(w, row, &row->task);
	if (row->kind != CQS_PROFILE_OFFWAKE)
		return;
	cqs_encode_number(w, CQS_A_OFF_CPU, row->time_ns);
	cqs_encode_string(w, CQS_A_OUTCOME, outcome_names[row->outcome]);
	if (row->outcome != CQS_WAIT_WOKEN)
		return;
	nest = cqs_encode_begin(w, CQS_A_WAKER);
	put_task(w, row, &row->waker);
	cqs_encode_end(w, nest);
}

/* The row's profile outlasts the lock: only closing the socket that is being read frees it. */
static bool read_row(struct cqs_cursor *cursor, void *row)
{
	struct cqs_client *client = lock_profile(cursor->message, NULL);
	bool found;

	if (IS_ERR(client))
		return false;
	found = cqs_profile_row(client->profile, &cursor->index, row);
	cqs_client_unlock(client);
	return found;
}

const struct cqs_table cqs_table_profile = {
	.row_size = sizeof(struct cqs_profile_row),
	.read = read_row,
	.encode = encode_row,
};
