// SPDX-License-Identifier: GPL-2.0
/* The netlink operations that start, stop and read a socket's load and its target. */
#include "compat.h"
#include "control/control.h"
#include "control/jobs.h"
#include "iser/cm.h"
#include "iser/load.h"
#include "iser/server.h"

#define DEFAULT_INITIATOR "iqn.2026-12.invalid.cqscope:initiator"

#define SERVE_WINDOW 64

/* Not const: older kernels' policies cannot point to that. */
static struct netlink_range_validation block_sizes = { CQS_SECTOR_SIZE, CQS_MAX_BLOCK_SIZE };
static struct netlink_range_validation sizes = { CQS_SECTOR_SIZE, CQS_MAX_SIZE };
static struct netlink_range_validation io_counts = { 1, CQS_MAX_IOS };
static struct netlink_range_validation durations = { 1, CQS_MAX_DURATION };
static struct netlink_range_validation rates = { 1, CQS_MAX_RATE };
static struct netlink_range_validation interfaces = { 0, INT_MAX };
static struct netlink_range_validation ports = { 1, U16_MAX };

#define ADDRESS_POLICY(address, scope)                                        \
	[address] = NLA_POLICY_RANGE(NLA_BINARY, 4, sizeof(struct in6_addr)), \
	[scope] = NLA_POLICY_FULL_RANGE(NLA_U64, &interfaces)

#define COMMON_POLICY                                                                     \
	ADDRESS_POLICY(CQS_A_ADDRESS, CQS_A_SCOPE),                                       \
		[CQS_A_PORT] = NLA_POLICY_FULL_RANGE(NLA_U64, &ports),                    \
		[CQS_A_TARGET_NAME] = { .type = NLA_NUL_STRING, .len = CQS_MAX_IQN_LEN }, \
		[CQS_A_SIZE] = NLA_POLICY_FULL_RANGE(NLA_U64, &sizes),                    \
		[CQS_A_CONNECTIONS] = NLA_POLICY_RANGE(NLA_U64, 1, CQS_MAX_CONNECTIONS),  \
		[CQS_A_TIMEOUT] = NLA_POLICY_FULL_RANGE(NLA_U64, &durations),             \
		[CQS_A_LOCAL_INVALIDATE] = NLA_POLICY_MAX(NLA_U8, 1),                     \
		[CQS_A_FAULT] = NLA_POLICY_MAX(NLA_U64, CQS_NR_FAULTS - 1),               \
		[CQS_A_FAULT_AT] = NLA_POLICY_FULL_RANGE(NLA_U64, &io_counts),            \
		[CQS_A_FAULT_EVERY] = NLA_POLICY_FULL_RANGE(NLA_U64, &io_counts),         \
		[CQS_A_DELAY] = NLA_POLICY_FULL_RANGE(NLA_U64, &durations)

const struct nla_policy cqs_address_policy[CQS_JOB_POLICY_SIZE] = {
	ADDRESS_POLICY(CQS_A_ADDRESS, CQS_A_SCOPE),
};

const struct nla_policy cqs_serve_policy[CQS_JOB_POLICY_SIZE] = { COMMON_POLICY };

const struct nla_policy cqs_load_policy[CQS_JOB_POLICY_SIZE] = {
	COMMON_POLICY,
	ADDRESS_POLICY(CQS_A_SOURCE_ADDRESS, CQS_A_SOURCE_SCOPE),
	[CQS_A_DEVICE] = { .type = NLA_NUL_STRING, .len = IB_DEVICE_NAME_MAX - 1 },
	[CQS_A_INITIATOR_NAME] = { .type = NLA_NUL_STRING, .len = CQS_MAX_IQN_LEN },
	[CQS_A_LUN] = NLA_POLICY_MAX(NLA_U64, CQS_MAX_LUN),
	[CQS_A_READ_PERCENT] = NLA_POLICY_MAX(NLA_U64, 100),
	[CQS_A_BLOCK_SIZE] = NLA_POLICY_FULL_RANGE(NLA_U64, &block_sizes),
	[CQS_A_DEPTH] = NLA_POLICY_RANGE(NLA_U64, 1, CQS_MAX_LOAD_DEPTH),
	[CQS_A_IOS] = NLA_POLICY_FULL_RANGE(NLA_U64, &io_counts),
	[CQS_A_DURATION] = NLA_POLICY_FULL_RANGE(NLA_U64, &durations),
	[CQS_A_WARMUP] = NLA_POLICY_FULL_RANGE(NLA_U64, &durations),
	[CQS_A_RATE] = NLA_POLICY_FULL_RANGE(NLA_U64, &rates),
	[CQS_A_SEED] = { .type = NLA_U64 },
	[CQS_A_SEQUENTIAL] = NLA_POLICY_MAX(NLA_U8, 1),
	[CQS_A_VERIFY] = NLA_POLICY_MAX(NLA_U8, 1),
	[CQS_A_OVERWRITE] = NLA_POLICY_MAX(NLA_U8, 1),
};

static int parse_host(struct genl_info *info, enum cqs_attribute type, enum cqs_attribute scope,
		      __be16 port, struct sockaddr_storage *address)
{
	const struct nlattr *bytes = info->attrs[type];

	if (bytes && nla_len(bytes) == sizeof(struct in_addr)) {
		*(struct sockaddr_in *)address = (struct sockaddr_in){
			.sin_family = AF_INET,
			.sin_port = port,
			.sin_addr.s_addr = nla_get_in_addr(bytes),
		};
	} else if (bytes && nla_len(bytes) == sizeof(struct in6_addr)) {
		*(struct sockaddr_in6 *)address = (struct sockaddr_in6){
			.sin6_family = AF_INET6,
			.sin6_port = port,
			.sin6_addr = nla_get_in6_addr(bytes),
			.sin6_scope_id = cqs_request_number(info, scope, 0),
		};
	} else {
		return cqs_refuse(info, -EINVAL, "an address of 4 or 16 bytes is needed");
	}
	return 0;
}

static int parse_address(struct genl_info *info, struct sockaddr_storage *address, u16 usual_port)
{
	return parse_host(info, CQS_A_ADDRESS, CQS_A_SCOPE,
			  cpu_to_be16(cqs_request_number(info, CQS_A_PORT, usual_port)), address);
}

/* After the address. */
static int parse_source(struct genl_info *info, struct cqs_load_params *params)
{
	int err;

	if (info->attrs[CQS_A_DEVICE])
		nla_strscpy(params->device, info->attrs[CQS_A_DEVICE], sizeof(params->device));
	if (!info->attrs[CQS_A_SOURCE_ADDRESS])
		return 0;
	err = parse_host(info, CQS_A_SOURCE_ADDRESS, CQS_A_SOURCE_SCOPE, 0, &params->source);
	if (!err && params->source.ss_family != params->address.ss_family)
		return cqs_refuse(info, -EINVAL,
				  "the source and the address must be of one family");
	return err;
}

static void parse_name(const struct genl_info *info, enum cqs_attribute type, char *name)
{
	if (info->attrs[type])
		nla_strscpy(name, info->attrs[type], CQS_MAX_IQN_LEN + 1);
}

static void parse_faults(const struct genl_info *info, struct cqs_fault_plan *plan)
{
	plan->kind = cqs_request_number(info, CQS_A_FAULT, CQS_FAULT_NONE);
	plan->every = cqs_request_number(info, CQS_A_FAULT_EVERY, 0);
	plan->delay_ns = cqs_request_number(info, CQS_A_DELAY, CQS_DEFAULT_DELAY);
	atomic64_set(&plan->next, cqs_request_number(info, CQS_A_FAULT_AT, plan->every ?: 1));
}

static noinline_for_stack int parse_load(struct genl_info *info, struct cqs_load_params *params)
{
	*params = (struct cqs_load_params){
		.initiator = DEFAULT_INITIATOR,
		.lun = cqs_request_number(info, CQS_A_LUN, 0),
		.read_percent = cqs_request_number(info, CQS_A_READ_PERCENT, 100),
		.sequential = cqs_request_flag(info, CQS_A_SEQUENTIAL),
		.verify = cqs_request_flag(info, CQS_A_VERIFY),
		.remote_invalidation = !cqs_request_flag(info, CQS_A_LOCAL_INVALIDATE),
		.block_size = cqs_request_number(info, CQS_A_BLOCK_SIZE, SZ_4K),
		.depth = cqs_request_number(info, CQS_A_DEPTH, 16),
		.connections = cqs_request_number(info, CQS_A_CONNECTIONS, 1),
		.size = cqs_request_number(info, CQS_A_SIZE, 0),
		.ios = cqs_request_number(info, CQS_A_IOS, 0),
		.duration_ns = cqs_request_number(info, CQS_A_DURATION, 0),
		.warmup_ns = cqs_request_number(info, CQS_A_WARMUP, 0),
		.timeout_ns = cqs_request_number(info, CQS_A_TIMEOUT, CQS_DEFAULT_TIMEOUT),
		.rate = cqs_request_number(info, CQS_A_RATE, 0),
		.seed = cqs_request_number(info, CQS_A_SEED, 0),
	};
	parse_name(info, CQS_A_TARGET_NAME, params->target);
	parse_name(info, CQS_A_INITIATOR_NAME, params->initiator);
	parse_faults(info, &params->faults);

	if (!params->ios == !params->duration_ns)
		return cqs_refuse(info, -EINVAL, "give either a number of I/Os or a duration");
	if ((params->block_size | params->size) % CQS_SECTOR_SIZE)
		return cqs_refuse(info, -EINVAL, "sizes must be multiples of 512");
	if ((u64)params->block_size * params->depth * params->connections > CQS_MAX_IN_FLIGHT)
		return cqs_refuse(info, -E2BIG, "block size x depth x connections exceeds 1 GiB");
	if (params->target[0] && (params->read_percent < 100 || params->verify) &&
	    !cqs_request_flag(info, CQS_A_OVERWRITE))
		return cqs_refuse(info, -EROFS, "this load would overwrite the target's data");
	return parse_address(info, &params->address, params->target[0] ? ISCSI_LISTEN_PORT : 0) ?:
		       parse_source(info, params);
}

static int parse_server(struct genl_info *info, struct cqs_server_params *params)
{
	*params = (struct cqs_server_params){
		.size = cqs_request_number(info, CQS_A_SIZE, CQS_DEFAULT_DISK_SIZE),
		.max_connections =
			cqs_request_number(info, CQS_A_CONNECTIONS, CQS_DEFAULT_SESSIONS),
		.target.timeout_ns = cqs_request_number(info, CQS_A_TIMEOUT, CQS_DEFAULT_TIMEOUT),
		.target.window = SERVE_WINDOW,
		.target.segment = CQS_MAX_SEGMENT,
		.target.pieces = CQS_MAX_PIECES,
		.target.unsolicited = true,
		.target.remote_invalidation = !cqs_request_flag(info, CQS_A_LOCAL_INVALIDATE),
	};
	parse_name(info, CQS_A_TARGET_NAME, params->target.name);
	parse_faults(info, &params->faults);

	if (!params->target.name[0])
		return cqs_refuse(info, -EINVAL, "a target needs a name");
	if (params->size % CQS_SECTOR_SIZE)
		return cqs_refuse(info, -EINVAL, "the size must be a multiple of 512");
	return parse_address(info, &params->address, ISCSI_LISTEN_PORT);
}

static int explain_start(struct sk_buff *skb, struct genl_info *info, int err, const char *refusal)
{
	if (err == -ENOMEM && *refusal)
		return cqs_refuse_with(skb, info, err, refusal);
	if (err == -EADDRNOTAVAIL)
		GENL_SET_ERR_MSG(info, "no RDMA device has this address");
	if (err == -EADDRINUSE)
		GENL_SET_ERR_MSG(info, "something else listens on this address and port");
	if (err == -ENOMEM)
		GENL_SET_ERR_MSG(info, "the kernel could not allocate so much memory");
	if (err == -EBUSY)
		GENL_SET_ERR_MSG(info, "this socket already has such a job");
	return err;
}

int cqs_job_start_load(struct sk_buff *skb, struct genl_info *info)
{
	char refusal[CQS_REFUSAL_LEN] = "";
	struct cqs_load_params params;
	struct cqs_client *client;
	int err = parse_load(info, &params);

	if (err)
		return err;
	client = cqs_client_lock(skb);
	if (!client)
		return -ENOMEM;
	err = client->load ? -EBUSY : cqs_load_start(&params, &client->load, refusal);
	cqs_client_unlock(client);
	return explain_start(skb, info, err, refusal);
}

int cqs_job_stop_load(struct sk_buff *skb, struct genl_info *info)
{
	struct cqs_client *client = cqs_client_lock(skb);
	int err;

	if (!client)
		return -ENOMEM;
	err = client->load ? 0 : cqs_refuse(info, -ESRCH, "this socket has no load");
	if (!err)
		cqs_load_stop(client->load);
	cqs_client_unlock(client);
	return err;
}

static void encode_latency(struct cqs_writer *w, enum cqs_attribute type,
			   const struct cqs_latency *latency)
{
	struct nlattr *nest = cqs_encode_begin(w, type);

	if (latency->min_ns != U64_MAX)
		cqs_encode_number(w, CQS_A_MIN, latency->min_ns);
	cqs_encode_histogram(w, &latency->histogram);
	cqs_encode_end(w, nest);
}

static void encode_word(struct cqs_writer *w, enum cqs_attribute type, __le64 word)
{
	char text[2 * sizeof(word) + 1];

	snprintf(text, sizeof(text), "%8phN", &word);
	cqs_encode_string(w, type, text);
}

static void encode_miscompare(struct cqs_writer *w, const struct cqs_miscompare *miscompare,
			      u32 block_size)
{
	struct nlattr *nest = cqs_encode_begin(w, CQS_A_MISCOMPARE);

	cqs_encode_string(w, CQS_A_KIND, cqs_miscompare_names[miscompare->kind]);
	cqs_encode_number(w, CQS_A_BLOCK, div_u64(miscompare->offset, block_size));
	cqs_encode_number(w, CQS_A_OFFSET, miscompare->offset);
	cqs_encode_number(w, CQS_A_BYTES, miscompare->wrong_bytes);
	encode_word(w, CQS_A_EXPECTED_DATA, miscompare->expected);
	encode_word(w, CQS_A_FOUND_DATA, miscompare->found);
	if (miscompare->kind == CQS_DATA_MISPLACED)
		cqs_encode_number(w, CQS_A_OTHER_BLOCK,
				  div_u64(miscompare->found_offset, block_size));
	cqs_encode_end(w, nest);
}

static void encode_load(struct cqs_writer *w, const void *what)
{
	const struct cqs_load_result *result = what;

	cqs_encode_bool(w, CQS_A_DONE, result->done);
	cqs_encode_string(w, CQS_A_DEVICE, result->device);
	cqs_encode_number(w, CQS_A_IOS, result->ios);
	cqs_encode_number(w, CQS_A_BYTES, result->bytes);
	cqs_encode_number(w, CQS_A_DURATION, result->duration_ns);
	cqs_encode_number(w, CQS_A_FAILURES, result->failures);
	cqs_encode_number(w, CQS_A_MISCOMPARES, result->miscompares);
	cqs_encode_number(w, CQS_A_UNISSUED, result->unissued);
	cqs_encode_number(w, CQS_A_BEHIND, result->behind_ns);
	cqs_encode_number(w, CQS_A_CPU_TIME, result->cpu_ns);
	cqs_encode_number(w, CQS_A_RESERVED, result->reserved);
	cqs_encode_number(w, CQS_A_DEPTH_REACHED, result->depth_reached);
	cqs_encode_string(w, CQS_A_DEPTH_LIMIT, result->depth_limit);
	cqs_encode_histogram(w, &result->latency);
	encode_latency(w, CQS_A_READS, &result->by_direction[false]);
	encode_latency(w, CQS_A_WRITES, &result->by_direction[true]);
	if (result->miscompares)
		encode_miscompare(w, &result->miscompare, result->unit_block_size);
	if (result->message[0])
		cqs_encode_string(w, CQS_A_MESSAGE, result->message);
}

int cqs_job_read_load(struct sk_buff *skb, struct genl_info *info)
{
	struct cqs_load_result *result = kvmalloc(sizeof(*result), GFP_KERNEL);
	struct cqs_client *client = result ? cqs_client_lock(skb) : NULL;
	int err = -ENOMEM;

	if (client) {
		err = client->load ? 0 : cqs_refuse(info, -ESRCH, "this socket has no load");
		if (!err)
			cqs_load_read(client->load, result);
		cqs_client_unlock(client);
	}
	err = err ?: cqs_reply(info, encode_load, result);
	kvfree(result);
	return err;
}

int cqs_job_start_server(struct sk_buff *skb, struct genl_info *info)
{
	char refusal[CQS_REFUSAL_LEN] = "";
	struct cqs_server_params params;
	struct cqs_client *client;
	int err = parse_server(info, &params);

	if (err)
		return err;
	client = cqs_client_lock(skb);
	if (!client)
		return -ENOMEM;
	err = client->server ? -EBUSY : cqs_server_start(&params, &client->server, refusal);
	cqs_client_unlock(client);
	return explain_start(skb, info, err, refusal);
}

int cqs_job_stop_server(struct sk_buff *skb, struct genl_info *info)
{
	struct cqs_client *client = cqs_client_lock(skb);
	struct cqs_server *server;

	if (!client)
		return -ENOMEM;
	server = client->server;
	client->server = NULL;
	cqs_client_unlock(client);
	if (!server)
		return cqs_refuse(info, -ESRCH, "this socket has no target");
	cqs_server_free(server);
	return 0;
}

static void encode_server(struct cqs_writer *w, const void *what)
{
	const struct cqs_server_status *status = what;

	cqs_encode_bool(w, CQS_A_DONE, status->done);
	cqs_encode_number(w, CQS_A_CONNECTIONS, status->connections);
	cqs_encode_number(w, CQS_A_ACCEPTED, status->accepted);
	cqs_encode_number(w, CQS_A_FAILURES, status->failures);
	if (status->message[0])
		cqs_encode_string(w, CQS_A_MESSAGE, status->message);
}

int cqs_job_read_server(struct sk_buff *skb, struct genl_info *info)
{
	struct cqs_client *client = cqs_client_lock(skb);
	struct cqs_server_status status;
	int err;

	if (!client)
		return -ENOMEM;
	err = client->server ? 0 : cqs_refuse(info, -ESRCH, "this socket has no target");
	if (!err)
		err = cqs_server_read(client->server, &status);
	cqs_client_unlock(client);
	return err ?: cqs_reply(info, encode_server, &status);
}

static void encode_device(struct cqs_writer *w, const void *what)
{
	const char *name = what;

	if (*name)
		cqs_encode_escaped(w, CQS_A_DEVICE, name);
}

int cqs_job_find_device(struct sk_buff *skb, struct genl_info *info)
{
	char name[IB_DEVICE_NAME_MAX] = "";
	struct sockaddr_storage address;
	int err = parse_address(info, &address, 0) ?: cqs_cm_find_device(&address, name);

	return err && err != -EADDRNOTAVAIL ? err : cqs_reply(info, encode_device, name);
}
