// SPDX-License-Identifier: GPL-2.0
/* Stands in for the functions of librdmacm, which has no table to swap. */
#include "preload/cm_steps.h"
#include "preload/real.h"
#include "preload/shared.h"

static int lacks_librdmacm(void)
{
	errno = EOPNOTSUPP;
	return -1;
}

#define call_real(function, ...)                              \
	({                                                    \
		typeof(function) *real = cqs_real(function);  \
                                                              \
		real ? real(__VA_ARGS__) : lacks_librdmacm(); \
	})

static int error_of(int result)
{
	return result ? errno : 0;
}

/* A synchronous id whose channel does not block, as an rsocket's, says EAGAIN while its step goes on. */
static int returned(struct rdma_cm_id *id, const char *function, int result)
{
	if (error_of(result) != EAGAIN && cqs_shared_is_open())
		cqs_cm_returned(id, function, error_of(result));
	return result;
}

CQS_EXPORT int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *address)
{
	int result = call_real(rdma_bind_addr, id, address);

	if (cqs_shared_open())
		cqs_cm_bound(id, address, error_of(result));
	return result;
}

CQS_EXPORT int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	int result = call_real(rdma_listen, id, backlog);

	if (cqs_shared_open())
		cqs_cm_listened(id, error_of(result));
	return result;
}

CQS_EXPORT int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *source,
				 struct sockaddr *destination, int timeout_ms)
{
	if (cqs_shared_open())
		cqs_cm_resolving(id, source, destination);
	return returned(id, __func__,
			call_real(rdma_resolve_addr, id, source, destination, timeout_ms));
}

CQS_EXPORT int rdma_resolve_route(struct rdma_cm_id *id, int timeout_ms)
{
	return returned(id, __func__, call_real(rdma_resolve_route, id, timeout_ms));
}

CQS_EXPORT int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *param)
{
	if (cqs_shared_open())
		cqs_cm_connecting(id, param);
	return returned(id, __func__, call_real(rdma_connect, id, param));
}

CQS_EXPORT int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *param)
{
	if (cqs_shared_open())
		cqs_cm_accepting(id, param);
	return returned(id, __func__, call_real(rdma_accept, id, param));
}

CQS_EXPORT int rdma_reject(struct rdma_cm_id *id, const void *data, uint8_t len)
{
	if (cqs_shared_open())
		cqs_cm_rejecting(id, data, len);
	return call_real(rdma_reject, id, data, len);
}

CQS_EXPORT int rdma_disconnect(struct rdma_cm_id *id)
{
	if (cqs_shared_is_open())
		cqs_cm_disconnecting(id);
	return call_real(rdma_disconnect, id);
}

CQS_EXPORT int rdma_destroy_id(struct rdma_cm_id *id)
{
	if (cqs_shared_is_wanted())
		cqs_cm_destroying(id);
	return call_real(rdma_destroy_id, id);
}

CQS_EXPORT void rdma_destroy_ep(struct rdma_cm_id *id)
{
	typeof(rdma_destroy_ep) *real = cqs_real(rdma_destroy_ep);

	if (cqs_shared_is_wanted())
		cqs_cm_destroying(id);
	if (real)
		real(id);
}

CQS_EXPORT int rdma_get_cm_event(struct rdma_event_channel *channel, struct rdma_cm_event **event)
{
	int result = call_real(rdma_get_cm_event, channel, event);

	if (!result && cqs_shared_open())
		cqs_cm_event(*event);
	return result;
}
