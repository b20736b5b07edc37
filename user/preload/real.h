/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the functions that this library stands in for, or needs without being linked to them. */
#ifndef CQS_PRELOAD_REAL_H
#define CQS_PRELOAD_REAL_H

#define CQS_EXPORT __attribute__((visibility("default")))

#define CQS_LIBIBVERBS_FUNCTIONS(X) \
	X(ibv_open_device)          \
	X(ibv_import_device)        \
	X(ibv_qp_to_qp_ex)          \
	X(verbs_open_device)        \
	X(verbs_set_ops)            \
	X(verbs_uninit_context)

#define CQS_LIBRDMACM_FUNCTIONS(X) \
	X(rdma_accept)             \
	X(rdma_bind_addr)          \
	X(rdma_connect)            \
	X(rdma_destroy_ep)         \
	X(rdma_destroy_id)         \
	X(rdma_disconnect)         \
	X(rdma_get_cm_event)       \
	X(rdma_listen)             \
	X(rdma_reject)             \
	X(rdma_resolve_addr)       \
	X(rdma_resolve_route)

#define CQS_REAL_FUNCTIONS(X) CQS_LIBIBVERBS_FUNCTIONS(X) CQS_LIBRDMACM_FUNCTIONS(X)

enum cqs_real_function {
#define X(function) CQS_REAL_##function,
	CQS_REAL_FUNCTIONS(X)
#undef X
	CQS_NR_REAL_FUNCTIONS
};

/* What the code at @caller would have got without us, or NULL. Keeps errno. */
void *cqs_find_real(enum cqs_real_function which, const void *caller);

#define cqs_real(function) \
	((typeof(function) *)cqs_find_real(CQS_REAL_##function, __builtin_return_address(0)))

#endif
