// SPDX-License-Identifier: GPL-2.0
/* The device, its contexts and its memory regions. */
#include <dlfcn.h>
#include <fcntl.h>
#include <rdma/ib_user_verbs.h>
#include <unistd.h>

#include "provider.h"

#define MAX_REGIONS 65536

static struct verbs_device device;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct region *regions[MAX_REGIONS];
static uint8_t next_key_byte;

void enter(struct ibv_context *context)
{
	assert(context->device == &device.device);
	pthread_mutex_lock(&lock);
}

void leave(void)
{
	pthread_mutex_unlock(&lock);
}

/* Every control verb begins with this. It sets errno. */
bool is_refused(struct ibv_context *context)
{
	int err = __atomic_exchange_n(&standin.next_errno, 0, __ATOMIC_RELAXED);

	assert(context->device == &device.device);
	if (err)
		errno = err;
	return err;
}

static struct context *context_of(struct ibv_context *context)
{
	return (void *)context - offsetof(struct context, verbs.context);
}

void send_event(struct ibv_context *context, enum ibv_event_type type, uintptr_t element)
{
	struct ib_uverbs_async_event_desc event = { .element = element, .event_type = type };

	if (write(context_of(context)->async_pipe, &event, sizeof(event)) < 0)
		assert(errno == EAGAIN);
}

static void raise_event(struct ibv_context *context, enum ibv_event_type type, uintptr_t element)
{
	enter(context);
	if (type == IBV_EVENT_QP_FATAL || type == IBV_EVENT_QP_ACCESS_ERR)
		break_qp((struct qp *)element);
	send_event(context, type, element);
	leave();
}

static int query_device(struct ibv_context *context, const struct ibv_query_device_ex_input *input,
			struct ibv_device_attr_ex *attr, size_t size)
{
	memset(attr, 0, size);
	attr->orig_attr = (struct ibv_device_attr){
		.max_qp = MAX_QPS,
		.max_qp_wr = STANDIN_MAX_WR,
		.max_sge = STANDIN_MAX_SGE,
		.max_cqe = STANDIN_MAX_WR,
		.max_mr = MAX_REGIONS,
		.max_srq_wr = STANDIN_MAX_WR,
		.max_srq_sge = STANDIN_MAX_SGE,
		.phys_port_cnt = 1,
	};
	return 0;
}

static int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr)
{
	*attr = (struct ibv_port_attr){
		.state = IBV_PORT_ACTIVE,
		.max_mtu = IBV_MTU_4096,
		.active_mtu = IBV_MTU_4096,
		.lid = standin.lid,
		.link_layer = IBV_LINK_LAYER_INFINIBAND,
	};
	return port == 1 ? 0 : EINVAL;
}

static struct ibv_pd *alloc_pd(struct ibv_context *context)
{
	return is_refused(context) ? NULL : calloc(1, sizeof(struct ibv_pd));
}

static int dealloc_pd(struct ibv_pd *pd)
{
	if (is_refused(pd->context))
		return errno;
	free(pd);
	return 0;
}

static struct ibv_ah *create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	return is_refused(pd->context) ? NULL : calloc(1, sizeof(struct ibv_ah));
}

static int destroy_ah(struct ibv_ah *ah)
{
	free(ah);
	return 0;
}

struct region *find_region(uint32_t key)
{
	struct region *region = regions[(key >> 8) % MAX_REGIONS];

	return region && region->verbs.mr.lkey == key ? region : NULL;
}

static struct ibv_mr *reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			     int access)
{
	struct region *region;
	uint32_t index = 1;

	if (is_refused(pd->context))
		return NULL;
	region = calloc(1, sizeof(*region));
	region->bytes = standin.has_own_memory ? NULL : addr;
	region->iova = iova;
	region->length = length;
	region->access = access;
	enter(pd->context);
	while (regions[index])
		index++;
	assert(index < MAX_REGIONS - 1);
	regions[index] = region;
	region->verbs.mr.handle = index;
	region->verbs.mr.lkey = index << 8 | next_key_byte++;
	region->verbs.mr.rkey = region->verbs.mr.lkey;
	leave();
	return &region->verbs.mr;
}

static struct ibv_mr *reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access)
{
	struct ibv_mr *mr = reg_mr(pd, NULL, length, iova, access);

	if (mr)
		((struct verbs_mr *)mr)->type = VERBS_MR_DMABUF;
	return mr;
}

static int rereg_mr(struct region *region, int flags, struct ibv_pd *pd, void *addr, size_t length,
		    int access)
{
	if (is_refused(region->verbs.mr.context))
		return errno;
	if (flags & IBV_REREG_MR_CHANGE_ACCESS)
		region->access = access;
	if (flags & IBV_REREG_MR_CHANGE_TRANSLATION) {
		region->bytes = standin.has_own_memory ? NULL : addr;
		region->iova = (uintptr_t)addr;
		region->length = length;
	}
	return 0;
}

static int dereg_mr(struct verbs_mr *verbs)
{
	if (is_refused(verbs->mr.context))
		return errno;
	enter(verbs->mr.context);
	regions[verbs->mr.handle] = NULL;
	leave();
	free(verbs);
	return 0;
}

static void free_context(struct ibv_context *ibv)
{
	struct context *context = context_of(ibv);

	close(context->async_pipe);
	verbs_uninit_context(&context->verbs);
	free(context);
}

static const struct verbs_context_ops device_ops = { {
	[SLOT_QUERY_DEVICE_EX] = query_device,
	[SLOT_QUERY_PORT] = query_port,
	[SLOT_ALLOC_PD] = alloc_pd,
	[SLOT_DEALLOC_PD] = dealloc_pd,
	[SLOT_CREATE_AH] = create_ah,
	[SLOT_DESTROY_AH] = destroy_ah,
	[SLOT_REG_MR] = reg_mr,
	[SLOT_REG_DMABUF_MR] = reg_dmabuf_mr,
	[SLOT_REREG_MR] = rereg_mr,
	[SLOT_DEREG_MR] = dereg_mr,
	[SLOT_FREE_CONTEXT] = free_context,
} };

static void *never_called(void)
{
	abort();
}

/* As another release's verbs_set_ops() might do it. No hook on that function sees the difference. */
static void set_strange_ops(struct verbs_context *verbs, const struct verbs_context_ops *ops)
{
	void *library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD);
	void *(*compat)(void) = standin.layout == STANDIN_NO_COMPAT ? NULL : never_called;
	typeof(verbs_set_ops) *set_ops = dlsym(library, "verbs_set_ops");
	struct ibv_context_ops *public = &verbs->context.ops;

	set_ops(verbs, ops);
	if (standin.layout == STANDIN_NOT_EXTENDED) {
		verbs->context.abi_compat = NULL;
		return;
	}
	public->_compat_create_qp = compat;
	public->_compat_modify_qp = compat;
	public->_compat_destroy_qp = compat;
	public->_compat_create_cq = compat;
	public->_compat_destroy_cq = compat;
}

static void add_ops(struct verbs_context_ops *all, const struct verbs_context_ops *some)
{
	for (int i = 0; i < NR_SLOTS; i++)
		all->slots[i] = some->slots[i] ?: all->slots[i];
}

static struct verbs_context *alloc_context(struct ibv_device *ibv, int cmd_fd, void *data)
{
	static struct verbs_context_ops ops;
	struct context *context;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return NULL;
	context = _verbs_init_and_alloc_context(ibv, cmd_fd, sizeof(*context),
						(void *)offsetof(struct context, verbs), 0);
	context->verbs.context.num_comp_vectors = 1;
	context->verbs.context.async_fd = ends[0];
	context->async_pipe = ends[1];
	add_ops(&ops, &device_ops);
	add_ops(&ops, &cq_ops);
	add_ops(&ops, &qp_ops);
	add_ops(&ops, &wire_ops);
	if (standin.layout != STANDIN_USUAL)
		set_strange_ops(&context->verbs, &ops);
	else
		verbs_set_ops(&context->verbs, &ops);
	/* A second table on top of the first, as mlx5 and irdma have. */
	if (standin.is_instant)
		verbs_set_ops(&context->verbs, &instant_ops);
	return &context->verbs;
}

static struct verbs_device device = {
	.device = { .node_type = IBV_NODE_CA, .transport_type = IBV_TRANSPORT_IB },
	.ops = &(const struct verbs_device_ops){ .name = "standin",
						 .alloc_context = alloc_context },
	.refcount = 1,
};

struct standin standin = {
	.device = &device.device,
	.raise = raise_event,
	.complete = add_completion,
	.replace_completer = replace_completer,
	.create_qp = create_qp_ex,
	.create_cq = create_vendor_cq,
};
