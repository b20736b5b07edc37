// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/queue.h"

const struct cqs_type cqs_queue_id_type =
	CQS_TYPE(cqs_queue_id, CQS_VALUE(cqs_queue_id, device, "device", CQS_A_DEVICE),
		 CQS_VALUE(cqs_queue_id, owner, "owner", CQS_A_OWNER),
		 CQS_VALUE(cqs_queue_id, serial, "serial", CQS_A_SERIAL),
		 CQS_VALUE(cqs_queue_id, qpn, "qpn", CQS_A_QPN),
		 CQS_VALUE(cqs_queue_id, pid, "pid", CQS_A_PID));

static const struct cqs_type cqs_connection_type = CQS_TYPE(
	cqs_connection,
	CQS_VALUE(cqs_connection, local_address, "local_address", CQS_A_LOCAL, CQS_OPTIONAL),
	CQS_VALUE(cqs_connection, remote_address, "remote_address", CQS_A_REMOTE, CQS_OPTIONAL),
	CQS_VALUE(cqs_connection, peer_qpn, "peer_qpn", CQS_A_PEER_QPN),
	CQS_VALUE(cqs_connection, retry_cnt, "retry_cnt", CQS_A_RETRY_CNT),
	CQS_VALUE(cqs_connection, rnr_retry, "rnr_retry", CQS_A_RNR_RETRY),
	CQS_VALUE(cqs_connection, timeout, "timeout", CQS_A_ACK_TIMEOUT),
	CQS_VALUE(cqs_connection, min_rnr_timer, "min_rnr_timer", CQS_A_MIN_RNR_TIMER));

const struct cqs_type cqs_endpoints_type = CQS_TYPE(
	cqs_endpoints,
	CQS_VALUE(cqs_endpoints, local_address, "local_address", CQS_A_LOCAL, CQS_OPTIONAL),
	CQS_VALUE(cqs_endpoints, local_port, "local_port", CQS_A_LOCAL_PORT),
	CQS_VALUE(cqs_endpoints, remote_address, "remote_address", CQS_A_REMOTE, CQS_OPTIONAL),
	CQS_VALUE(cqs_endpoints, remote_port, "remote_port", CQS_A_REMOTE_PORT),
	CQS_VALUE(cqs_endpoints, side, "side", CQS_A_SIDE, CQS_OPTIONAL));

const struct cqs_type cqs_qp_info_type =
	CQS_TYPE(cqs_qp_info, CQS_VALUE(cqs_qp_info, driver, "driver", CQS_A_DRIVER, CQS_OPTIONAL),
		 CQS_VALUE(cqs_qp_info, type, "type", CQS_A_TYPE, CQS_OPTIONAL),
		 CQS_VALUE(cqs_qp_info, state, "state", CQS_A_STATE, CQS_OPTIONAL),
		 CQS_VALUE(cqs_qp_info, established, "established", CQS_A_ESTABLISHED),
		 CQS_VALUE(cqs_qp_info, port, "port", CQS_A_PORT),
		 CQS_VALUE(cqs_qp_info, mtu, "mtu", CQS_A_MTU),
		 CQS_VALUE(cqs_qp_info, send_size, "send_size", CQS_A_SEND_SIZE),
		 CQS_VALUE(cqs_qp_info, recv_size, "recv_size", CQS_A_RECV_SIZE),
		 CQS_VALUE(cqs_qp_info, send_cq, "send_cq", CQS_A_SEND_CQ),
		 CQS_VALUE(cqs_qp_info, recv_cq, "recv_cq", CQS_A_RECV_CQ),
		 CQS_VALUE(cqs_qp_info, age_ns, "age_ns", CQS_A_AGE),
		 CQS_VALUE(cqs_qp_info, adopted, "adopted", CQS_A_ADOPTED, CQS_IF_TRUE),
		 CQS_OBJECT(cqs_qp_info, connection, "connection", CQS_A_CONNECTION, cqs_connection,
			    CQS_OPTIONAL),
		 CQS_OBJECT(cqs_qp_info, endpoints, "endpoints", CQS_A_ENDPOINTS, cqs_endpoints,
			    CQS_OPTIONAL));

struct cqs_endpoints cqs_qp_endpoints(const struct cqs_qp_info *info)
{
	struct cqs_endpoints ends = info->endpoints ? *info->endpoints : (struct cqs_endpoints){};

	if (info->connection) {
		ends.local_address = ends.local_address ?: info->connection->local_address;
		ends.remote_address = ends.remote_address ?: info->connection->remote_address;
	}
	return ends;
}

/* An RC QP has no SQE state, but some drivers call the error state that. */
bool cqs_state_is_error(const char *state)
{
	return state && (!strcmp(state, "err") || !strcmp(state, "sqe"));
}

const char *cqs_address_text(struct cqs_pool *pool, const char *address,
			     struct cqs_optional_number port)
{
	if (!address || !*address)
		return "?";
	if (!port.value)
		return address;
	return cqs_pool_format(pool, strchr(address, ':') ? "[%s]:%llu" : "%s:%llu", address,
			       port.value);
}

const char *cqs_owner_text(struct cqs_pool *pool, const struct cqs_queue_id *id)
{
	return id->pid.is_known ? cqs_pool_format(pool, "%s[%llu]", id->owner, id->pid.value) :
				  id->owner;
}

bool cqs_queue_belongs(const struct cqs_queue_id *part, const struct cqs_queue_id *whole)
{
	if (whole->serial.is_known)
		return part->serial.is_known && part->serial.value == whole->serial.value;
	return !strcmp(part->owner, whole->owner) &&
	       (!whole->device || (part->device && !strcmp(part->device, whole->device)));
}

/* A serial stays the same when its device is renamed. */
void **cqs_queue_slot(struct cqs_pool *index, const struct cqs_queue_id *id)
{
	if (id->serial.is_known)
		return cqs_pool_slot(index, &cqs_queue_id_type, &id->serial.value,
				     sizeof(id->serial.value));
	return cqs_pool_slot(index, cqs_pool_format(index, "%s/%s", id->device ?: "", id->owner),
			     NULL, 0);
}

/* rtrs creates its rdma_cm ids in two modules, and the protection domains of both in a third. */
const char *cqs_qp_owner_of(const char *owner)
{
	if (cqs_text_is(owner, "rtrs_client") || cqs_text_is(owner, "rtrs_server"))
		return "rtrs_core";
	return owner;
}

bool cqs_is_same_consumer(const char *one, const char *other)
{
	return cqs_text_is(one, other) || cqs_text_is(cqs_qp_owner_of(one), other) ||
	       cqs_text_is(one, cqs_qp_owner_of(other));
}
