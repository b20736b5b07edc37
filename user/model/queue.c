// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "model/queue.h"

const struct cqs_type cqs_queue_id_type =
	CQS_TYPE(cqs_queue_id, CQS_VALUE(cqs_queue_id, device, "device", CQS_A_DEVICE),
		 CQS_VALUE(cqs_queue_id, owner, "owner", CQS_A_OWNER),
		 CQS_VALUE(cqs_queue_id, serial, "serial", CQS_A_SERIAL),
		 CQS_VALUE(cqs_queue_id, qpn, "qpn", CQS_A_QPN));

const struct cqs_type cqs_connection_type = CQS_TYPE(
	cqs_connection, CQS_VALUE(cqs_connection, local_address, "local_address", CQS_A_LOCAL),
	CQS_VALUE(cqs_connection, remote_address, "remote_address", CQS_A_REMOTE),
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
