// SPDX-License-Identifier: GPL-2.0
/*
 * Attaches to the connection manager. Its events come from tracepoints. Its calls need kprobes:
 * their tracepoints, where there are any, lack the arguments and results, and iWARP passes them by.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "compat.h"
#include "events/cm.h"
#include "events/cm_steps.h"
#include "events/log.h"

struct tracepoint_probe {
	const char *name;
	void *probe;
	const char *unseen;
	struct tracepoint *attached;
};

enum {
	ON_DESTROY,
	ON_EVENT,
};

static struct tracepoint_probe trace_probes[] = {
	[ON_DESTROY] = { "cm_id_destroy", cqs_cm_on_destroy,
			 "connections and listeners that are closed, which need tracepoints" },
	[ON_EVENT] = { "cm_event_handler", cqs_cm_on_event,
		       "how attempts to connect end, which needs tracepoints" },
	{ "icm_issue_rej", cqs_cm_on_issue_rej,
	  "requests for a port where nobody listens, which need tracepoints" },
	{ "icm_no_listener_err", cqs_cm_on_no_listener },
};

/* Protects every change in this file. */
static DEFINE_MUTEX(attach_lock);
static const char *unseen[ARRAY_SIZE(trace_probes) + 3];
static unsigned int nr_unseen;
static bool attached;

static void cannot_see(const char *what)
{
	lockdep_assert_held(&attach_lock);
	if (!what)
		return;
	WRITE_ONCE(unseen[nr_unseen], what);
	smp_store_release(&nr_unseen, nr_unseen + 1); /* pairs with cqs_cm_unseen() */
}

#if defined(CONFIG_KRETPROBES) && defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)

struct call_probe {
	void *function;
	cqs_cm_entry_fn *enter;
	cqs_cm_return_fn *leave;
	struct kretprobe probe;
	unsigned long missed; /* as last counted */
};

static struct call_probe call_probes[] = {
	{ rdma_bind_addr, NULL, cqs_cm_leave_bind_addr },
	{ rdma_listen, NULL, cqs_cm_leave_listen },
	{ rdma_resolve_addr, cqs_cm_enter_resolve_addr, cqs_cm_leave_resolve_addr },
	{ rdma_resolve_route, NULL, cqs_cm_leave_resolve_route },
	{ rdma_connect_locked, cqs_cm_enter_connect, cqs_cm_leave_connect },
	{ rdma_accept, cqs_cm_enter_accept, cqs_cm_leave_accept },
	{ rdma_reject, cqs_cm_enter_reject },
	{ rdma_disconnect, cqs_cm_enter_disconnect },
};

static struct kretprobe *kretprobes[ARRAY_SIZE(call_probes)];
static bool calls_attached;

/* Our own id, while it tries whether the probes fire. The first that does clears this. */
static struct rdma_cm_id *trial_id;

static const struct call_probe *probe_of(struct kretprobe_instance *instance)
{
	struct kretprobe *probe = get_kretprobe(instance);

	return probe ? container_of(probe, struct call_probe, probe) : NULL;
}

/* Returns nonzero if the return need not be probed. */
static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call_probe *probe = probe_of(instance);
	struct cqs_cm_call *call = (void *)instance->data;

	call->id = (void *)regs_get_kernel_argument(regs, 0);
	if (!probe || !call->id)
		return 1;
	if (call->id == READ_ONCE(trial_id)) {
		WRITE_ONCE(trial_id, NULL);
		return 1;
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(call->args); i++)
		call->args[i] = regs_get_kernel_argument(regs, i + 1);
	if (probe->enter)
		probe->enter(call);
	return !probe->leave;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct call_probe *probe = probe_of(instance);

	if (probe)
		probe->leave((void *)instance->data, regs_return_value(regs));
	return 0;
}

static void count_missed_calls(void)
{
	lockdep_assert_held(&attach_lock);
	for (unsigned int i = 0; calls_attached && i < ARRAY_SIZE(call_probes); i++) {
		struct call_probe *call = &call_probes[i];
		unsigned long missed =
			READ_ONCE(call->probe.nmissed) + READ_ONCE(call->probe.kp.nmissed);

		cqs_events_count_lost(missed - call->missed);
		call->missed = missed;
	}
}

static void detach_calls(void)
{
	count_missed_calls();
	if (calls_attached)
		unregister_kretprobes(kretprobes, ARRAY_SIZE(kretprobes));
	calls_attached = false;
}

/* Kprobes register even while they are switched off, so call one with @id, which is idle. */
static bool attach_calls(struct rdma_cm_id *id)
{
	struct rdma_conn_param param = {};

	for (unsigned int i = 0; i < ARRAY_SIZE(call_probes); i++) {
		call_probes[i].missed = 0;
		call_probes[i].probe = (struct kretprobe){
			.kp.addr = call_probes[i].function,
			.entry_handler = on_entry,
			.handler = on_return,
			.data_size = sizeof(struct cqs_cm_call),
			/* These functions sleep. */
			.maxactive = clamp(4 * num_possible_cpus(), 64U, 1024U),
		};
		kretprobes[i] = &call_probes[i].probe;
	}
	calls_attached = !register_kretprobes(kretprobes, ARRAY_SIZE(kretprobes));
	WRITE_ONCE(trial_id, id);
	rdma_connect(id, &param);
	if (xchg(&trial_id, NULL))
		detach_calls();
	return calls_attached;
}

#else

static bool attach_calls(struct rdma_cm_id *id)
{
	return false;
}

static void detach_calls(void)
{
}

static void count_missed_calls(void)
{
}

#endif

#ifdef CONFIG_TRACEPOINTS

/* We use rdma_cm, which uses ib_cm, so neither module can go before we do. */
static void attach_if_wanted(struct tracepoint *tracepoint, void *data)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(trace_probes); i++) {
		struct tracepoint_probe *probe = &trace_probes[i];

		if (!probe->attached && !strcmp(tracepoint->name, probe->name) &&
		    !tracepoint_probe_register(tracepoint, probe->probe, NULL))
			probe->attached = tracepoint;
	}
}

static int search_module(struct notifier_block *block, unsigned long action, void *data)
{
	const struct module *module = ((struct tp_module *)data)->mod;

	if (action != MODULE_STATE_COMING ||
	    (strcmp(module->name, "rdma_cm") && strcmp(module->name, "ib_cm")))
		return NOTIFY_DONE;
	for (unsigned int i = 0; i < module->num_tracepoints; i++)
		attach_if_wanted(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), NULL);
	return NOTIFY_OK;
}

static void attach_tracepoints(void)
{
	struct notifier_block notifier = { .notifier_call = search_module };

	/* A new notifier is told of every module that is there. */
	if (!register_tracepoint_module_notifier(&notifier))
		unregister_tracepoint_module_notifier(&notifier);
	if (!trace_probes[ON_DESTROY].attached)
		for_each_kernel_tracepoint(attach_if_wanted, NULL);
}

static void detach_tracepoints(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(trace_probes); i++) {
		struct tracepoint_probe *probe = &trace_probes[i];

		if (probe->attached)
			tracepoint_probe_unregister(probe->attached, probe->probe, NULL);
		probe->attached = NULL;
	}
	tracepoint_synchronize_unregister();
}

#else

static void attach_tracepoints(void)
{
}

static void detach_tracepoints(void)
{
}

#endif

static int ignore_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	return 0;
}

static int attach(const struct cqs_events_client *client)
{
	static const char name[] = KBUILD_MODNAME;
	struct rdma_cm_id *id;

	id = __rdma_create_kernel_id(&init_net, ignore_event, NULL, RDMA_PS_TCP, IB_QPT_RC, name);
	if (IS_ERR(id))
		return PTR_ERR(id);
	if (!cqs_cm_ids_find_owner(id, name))
		cannot_see("who owns a connection, and the ports of older ones");

	cqs_cm_steps_init(client);
	attach_tracepoints();
	/* Unless its ends are seen, an id's state would outlive it, and seem to wait for ever. */
	if (trace_probes[ON_DESTROY].attached && trace_probes[ON_EVENT].attached &&
	    cqs_cm_ids_init())
		cannot_see("who disconnects and what still waits, for lack of memory");
	if (attach_calls(id))
		cqs_cm_steps_see_calls();
	else
		cannot_see(
			"listening, connecting, accepting, a missing route and who disconnects, which need kprobes");
	rdma_destroy_id(id);

	for (unsigned int i = 0; i < ARRAY_SIZE(trace_probes); i++) {
		if (!trace_probes[i].attached)
			cannot_see(trace_probes[i].unseen);
	}
	return 0;
}

void cqs_cm_attach(const struct cqs_events_client *client)
{
	mutex_lock(&attach_lock);
	WRITE_ONCE(nr_unseen, 0);
	attached = !attach(client);
	if (!attached)
		cannot_see("the connection manager, for lack of memory");
	mutex_unlock(&attach_lock);
}

void cqs_cm_detach(void)
{
	mutex_lock(&attach_lock);
	if (attached) {
		detach_calls();
		detach_tracepoints();
		cqs_cm_ids_exit();
	}
	attached = false;
	mutex_unlock(&attach_lock);
}

/* Adds the calls that the kprobes had to skip to the lost events. A reader waits for nobody. */
void cqs_cm_count_missed(void)
{
	if (!mutex_trylock(&attach_lock))
		return;
	count_missed_calls();
	mutex_unlock(&attach_lock);
}

/* What the latest watching could not see, in words. Returns NULL after the last. */
const char *cqs_cm_unseen(unsigned int index)
{
	/* Pairs with cannot_see(). */
	return index < smp_load_acquire(&nr_unseen) ? READ_ONCE(unseen[index]) : NULL;
}

/* Only a key: the QP may be gone. */
const struct ib_qp *cqs_cm_qp(struct rdma_restrack_entry *res)
{
	const struct rdma_cm_id *id = cqs_cm_id_of(res);

	return id ? READ_ONCE(id->qp) : NULL;
}

void cqs_cm_adopt_id(struct rdma_restrack_entry *res, u32 qpn)
{
	const struct rdma_cm_id *id = cqs_cm_id_of(res);

	if (id)
		cqs_cm_steps_adopt(id, qpn);
}
