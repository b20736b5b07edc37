// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <net/ipv6.h>
#include <rdma/ib.h>
#include <rdma/ib_sa.h>

#include "events/cm_id.h"
#include "events/log.h"

#define TABLE_BITS 14
#define WINDOW 32
#define NR_STATES (BIT(TABLE_BITS) + WINDOW)

/* An id lies in the WINDOW slots from its hash on. */
static struct cqs_cm_state *states;
static atomic_t last_serial;

/* Keeps the table from going, for those who are not probes. */
static DEFINE_MUTEX(states_lock);

/* From an id to its restrack entry, or 0 if that was not found. */
static size_t res_offset;

/* Until this is called, no id has a state. */
int cqs_cm_ids_init(void)
{
	mutex_lock(&states_lock);
	/* Pairs with window_of(). */
	smp_store_release(&states, vzalloc(array_size(NR_STATES, sizeof(*states))));
	mutex_unlock(&states_lock);
	return states ? 0 : -ENOMEM;
}

void cqs_cm_ids_exit(void)
{
	mutex_lock(&states_lock);
	vfree(states);
	states = NULL;
	mutex_unlock(&states_lock);
}

/*
 * An id's owner is in its restrack entry, in a struct whose header is not installed. So look where
 * the entry lies in @id, a new id whose owner is known to be @kern_name.
 */
bool cqs_cm_ids_find_owner(const struct rdma_cm_id *id, const char *kern_name)
{
	const struct rdma_restrack_entry *res;
	size_t size = ksize(id);

	for (size_t at = sizeof(*id); at + sizeof(*res) <= size; at += __alignof__(*res)) {
		res = (const void *)id + at;
		if (res->kern_name == kern_name && res->type == RDMA_RESTRACK_CM_ID) {
			res_offset = at;
			return true;
		}
	}
	return false;
}

struct rdma_cm_id *cqs_cm_id_of(struct rdma_restrack_entry *res)
{
	return res_offset ? (void *)res - res_offset : NULL;
}

static struct cqs_cm_state *window_of(const struct rdma_cm_id *id)
{
	/* Pairs with cqs_cm_ids_init(). */
	struct cqs_cm_state *table = smp_load_acquire(&states);

	return table ? &table[hash_ptr(id, TABLE_BITS)] : NULL;
}

/* Finds or makes the state of @id. If there is no room for it, returns @spare, which is blank. */
struct cqs_cm_state *cqs_cm_state(const struct rdma_cm_id *id, struct cqs_cm_state *spare)
{
	struct cqs_cm_state *window = window_of(id);

	for (unsigned int i = 0; window && i < WINDOW; i++) {
		if (READ_ONCE(window[i].id) == id)
			return &window[i];
	}
	for (unsigned int i = 0; window && i < WINDOW; i++) {
		const struct rdma_cm_id *holder = READ_ONCE(window[i].id);

		holder = holder ?: cmpxchg(&window[i].id, NULL, id);
		if (!holder)
			WRITE_ONCE(window[i].serial, atomic_inc_return(&last_serial));
		if (!holder || holder == id)
			return &window[i];
	}
	*spare = (struct cqs_cm_state){};
	return spare;
}

void cqs_cm_state_forget(const struct rdma_cm_id *id)
{
	struct cqs_cm_state *window = window_of(id);

	for (struct cqs_cm_state *state = window; window && state < window + WINDOW; state++) {
		if (READ_ONCE(state->id) != id)
			continue;
		WRITE_ONCE(state->serial, 0);
		WRITE_ONCE(state->qpn, 0);
		WRITE_ONCE(state->phase, CQS_CM_UNKNOWN);
		WRITE_ONCE(state->side, CQS_CM_SIDE_UNKNOWN);
		WRITE_ONCE(state->established, false);
		smp_store_release(&state->id, NULL); /* the next holder finds it blank */
	}
}

/* The step that led to @phase, if the id then waits for the network or for its consumer. */
static int waiting_step(enum cqs_cm_phase phase)
{
	switch (phase) {
	case CQS_CM_RESOLVING:
		return CQS_EVENT_RESOLVING;
	case CQS_CM_CONNECTING:
		return CQS_EVENT_CONNECTING;
	case CQS_CM_REQUESTED:
		return CQS_EVENT_CONNECT_REQUEST;
	case CQS_CM_ACCEPTING:
		return CQS_EVENT_ACCEPTING;
	default:
		return -ENOENT;
	}
}

/* Marks those of @events that have had no outcome yet. May sleep. */
void cqs_cm_mark_waiting(struct cqs_event *events, size_t nr)
{
	mutex_lock(&states_lock);
	for (size_t at = 0; states && at < NR_STATES; at++) {
		int type = waiting_step(READ_ONCE(states[at].phase));
		u32 serial = READ_ONCE(states[at].serial);

		if (type < 0 || !serial)
			continue;
		for (size_t i = nr; i--;) {
			if (events[i].cm_id == serial && events[i].type == type) {
				events[i].ongoing = true;
				break;
			}
		}
		cond_resched();
	}
	mutex_unlock(&states_lock);
}

void cqs_cm_address(struct cqs_address *address, const struct sockaddr *sockaddr)
{
	const struct sockaddr_in6 *in6 = (const void *)sockaddr;
	const struct sockaddr_in *in = (const void *)sockaddr;
	const struct sockaddr_ib *ib = (const void *)sockaddr;

	*address = (struct cqs_address){};
	switch (sockaddr ? sockaddr->sa_family : AF_UNSPEC) {
	case AF_INET:
		address->family = CQS_ADDRESS_IPV4;
		address->port = ntohs(in->sin_port);
		memcpy(address->bytes, &in->sin_addr, sizeof(in->sin_addr));
		break;
	case AF_INET6:
		address->family = CQS_ADDRESS_IPV6;
		address->port = ntohs(in6->sin6_port);
		memcpy(address->bytes, &in6->sin6_addr, sizeof(in6->sin6_addr));
		break;
	case AF_IB:
		address->family = CQS_ADDRESS_IPV6;
		address->port = (u16)be64_to_cpu(ib->sib_sid);
		memcpy(address->bytes, &ib->sib_addr, sizeof(ib->sib_addr));
		break;
	}
}

static bool is_wildcard(const struct cqs_address *address)
{
	return !memchr_inv(address->bytes, 0, sizeof(address->bytes));
}

/* The copy of a wildcard listener that the connection manager makes for each device. */
bool cqs_cm_is_internal(const struct rdma_cm_id *id)
{
	const struct sockaddr_in6 *in6 = (const void *)&id->route.addr.src_addr;
	const struct sockaddr_in *in = (const void *)&id->route.addr.src_addr;

	if (!id->device || id->route.addr.dst_addr.ss_family != AF_UNSPEC)
		return false;
	if (in->sin_family == AF_INET)
		return !in->sin_addr.s_addr || ipv4_is_loopback(in->sin_addr.s_addr);
	return in6->sin6_family == AF_INET6 &&
	       (ipv6_addr_any(&in6->sin6_addr) || ipv6_addr_loopback(&in6->sin6_addr));
}

/* The path that came in a request names the port that was asked for. iWARP has no path. */
static enum cqs_cm_side side_by_path(const struct rdma_cm_id *id, const struct cqs_endpoints *ends)
{
	const struct sa_path_rec *path = READ_ONCE(id->route.path_rec);
	__be64 service;

	if (!path || ends->local.port == ends->remote.port ||
	    copy_from_kernel_nofault(&service, &path->service_id, sizeof(service)))
		return CQS_CM_SIDE_UNKNOWN;
	return (u16)be64_to_cpu(service) == ends->local.port ? CQS_CM_SIDE_PASSIVE :
							       CQS_CM_SIDE_ACTIVE;
}

/* Fills in all that @event says of @id, but for its device. */
void cqs_cm_describe(const struct rdma_cm_id *id, const struct cqs_cm_state *state,
		     struct cqs_event *event)
{
	struct cqs_endpoints *ends = &event->ends;

	if (res_offset)
		cqs_events_owner(event, (const void *)id + res_offset);
	event->cm_id = READ_ONCE(state->serial);
	event->qpn = READ_ONCE(state->qpn);
	event->port = id->device ? id->port_num : 0;
	cqs_cm_address(&ends->local, (const struct sockaddr *)&id->route.addr.src_addr);
	cqs_cm_address(&ends->remote, (const struct sockaddr *)&id->route.addr.dst_addr);
	ends->side = READ_ONCE(state->side) ?: side_by_path(id, ends);
	ends->established = READ_ONCE(state->established);
	/* An id that is only bound has a family there, and nothing else. */
	if (!ends->side && !ends->remote.port && is_wildcard(&ends->remote))
		ends->remote = (struct cqs_address){};
}
