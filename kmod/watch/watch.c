// SPDX-License-Identifier: GPL-2.0
/* Knows the RDMA devices and who wants them watched, and hooks or unhooks each to match. */
#include <linux/delay.h>
#include <linux/slab.h>

#include "callchain/chains.h"
#include "compat.h"
#include "events/events.h"
#include "watch/async.h"
#include "watch/console.h"
#include "watch/hooks.h"
#include "watch/incident.h"
#include "watch/keys.h"
#include "watch/registry.h"
#include "watch/roster.h"
#include "watch/seconds.h"
#include "watch/survey.h"
#include "watch/user_qps.h"
#include "watch/watch.h"

/* How often hooks that could not be removed yet are looked at again. */
#define REVIEW_DELAY (HZ / 5)

/* Protects the sets on the list. The list of devices is written under the registry's lock too. */
static DEFINE_MUTEX(devices_lock);
static LIST_HEAD(devices);
static LIST_HEAD(sets);
static bool is_exiting;

static struct ib_client client;

static const struct cqs_events_client events_client = {
	.connection = cqs_qp_head_connect,
	.panic = cqs_console_panic,
};

static int index_of(const struct cqs_watch_set *set, const char *name)
{
	for (unsigned int i = 0; i < set->nr_names; i++) {
		if (!strcmp(set->names[i], name))
			return i;
	}
	return -1;
}

static bool is_wanted(const struct cqs_device *device)
{
	const struct cqs_watch_set *set;

	lockdep_assert_held(&devices_lock);
	/* Clients that are older than we are flush their QPs after our remove(): see them out. */
	if (device->removed && (!device->following || !data_race(device->nr_followed)))
		return false;
	list_for_each_entry(set, &sets, node) {
		if (set->all || index_of(set, device->raw_name) >= 0)
			return true;
	}
	return false;
}

static void start_following(struct cqs_device *device)
{
	lockdep_assert_held(&devices_lock);
	if (!device->hooked)
		cqs_hooks_install(device);
	device->hooked = true;
	device->was_hooked = true;
	if (cqs_events_follow(device->ib, device->quirks->driver))
		atomic64_inc(&cqs_missed);
	mutex_lock(&cqs_registry_lock);
	cqs_keys_follow(device);
	WRITE_ONCE(device->following, true);
	cqs_survey_begin(device);
	mutex_unlock(&cqs_registry_lock);
}

static void stop_following(struct cqs_device *device)
{
	lockdep_assert_held(&devices_lock);
	mutex_lock(&cqs_registry_lock);
	WRITE_ONCE(device->following, false);
	cqs_registry_end(device);
	cqs_user_qps_end(device);
	mutex_unlock(&cqs_registry_lock);
	cqs_keys_unfollow(device);
	cqs_events_unfollow(device->ib);
	if (CQS_DRIVERS_OWN_QPS) /* only the hook keeps the visited QP from being freed */
		cqs_survey_await_visit(device);
	device->hooked = !cqs_hooks_remove(device);
}

static void review(struct work_struct *work);
static DECLARE_DELAYED_WORK(review_work, review);

/* Returns -EBUSY if some hooks had to stay for now. They pass everything through. */
static int reconcile(void)
{
	struct cqs_device *device;
	bool any_removed = false;
	int err = 0;

	lockdep_assert_held(&devices_lock);
	list_for_each_entry(device, &devices, node) {
		if (!is_wanted(device) && device->hooked) {
			stop_following(device);
			err = device->hooked ? -EBUSY : err;
		} else if (is_wanted(device) && !device->following) {
			start_following(device);
		}
		any_removed |= device->removed;
	}
	if (list_empty(&sets))
		cqs_events_stop();
	if (err || any_removed)
		queue_delayed_work(system_long_wq, &review_work, REVIEW_DELAY);
	return err;
}

/* They can still be found by a hook, but no longer by anyone else. Returns whether any was hooked. */
static bool take_out_removed(struct list_head *gone)
{
	struct cqs_device *device, *next;
	bool any_hooked = false;

	lockdep_assert_held(&devices_lock);
	mutex_lock(&cqs_registry_lock);
	list_for_each_entry_safe(device, next, &devices, node) {
		if (!device->removed || device->hooked)
			continue;
		list_move(&device->node, gone);
		any_hooked |= device->was_hooked;
		cqs_registry_drop_unfollowed(device->name);
		cqs_accounts_lose_device(device->name);
	}
	mutex_unlock(&cqs_registry_lock);
	return any_hooked;
}

static void free_device(struct cqs_device *device)
{
	mutex_lock(&cqs_registry_lock);
	hash_del_rcu(&device->hash);
	mutex_unlock(&cqs_registry_lock);
	put_device(&device->ib->dev);
	kfree_rcu(device, rcu);
}

static int reconcile_and_free(void)
{
	struct cqs_device *device, *next;
	bool any_hooked;
	LIST_HEAD(gone);
	int err;

	mutex_lock(&devices_lock);
	err = reconcile();
	any_hooked = take_out_removed(&gone);
	mutex_unlock(&devices_lock);

	if (any_hooked)
		cqs_hooks_wait();
	if (any_hooked && !READ_ONCE(is_exiting))
		cqs_chains_sweep(cqs_account_has_no_device, cqs_account_is_gone);
	list_for_each_entry_safe(device, next, &gone, node)
		free_device(device);
	return err;
}

static void review(struct work_struct *work)
{
	reconcile_and_free();
}

static void log_device(struct cqs_device *device, enum cqs_event_type type)
{
	struct cqs_event event = { .type = type };

	if (type == CQS_EVENT_DEVICE_RENAMED)
		cqs_event_set(event.old_name, device->raw_name);
	if (device->following)
		cqs_events_log(device->ib, &event);
}

/* udev renames most adapters just after they appear. */
static void take_name(struct cqs_device *device)
{
	char name[CQS_NAME_LEN];

	lockdep_assert_held(&devices_lock);
	strscpy(device->raw_name, dev_name(&device->ib->dev), sizeof(device->raw_name));
	cqs_text_escape(name, sizeof(name), device->raw_name);
	mutex_lock(&cqs_registry_lock);
	if (device->name[0])
		cqs_accounts_rename(device->name, name);
	strscpy(device->name, name, sizeof(device->name));
	mutex_unlock(&cqs_registry_lock);
}

/* A device that changes its network namespace is removed and added again, perhaps still hooked. */
static struct cqs_device *record_for(struct ib_device *ib)
{
	struct cqs_device *device;

	lockdep_assert_held(&devices_lock);
	list_for_each_entry(device, &devices, node) {
		if (device->ib == ib)
			return device;
	}
	device = kzalloc(sizeof(*device), GFP_KERNEL);
	if (!device)
		return NULL;
	get_device(&ib->dev);
	device->ib = ib;
	device->quirks = cqs_quirks_of(ib);
	xa_init(&device->qps);
	cqs_survey_init(device);
	/* An older record of this device may still have tasks in its hooks, who now find this one. */
	cqs_hooks_note_driver(device);
	mutex_lock(&cqs_registry_lock);
	list_add_tail(&device->node, &devices);
	hash_add_rcu(cqs_devices, &device->hash, (unsigned long)ib);
	mutex_unlock(&cqs_registry_lock);
	return device;
}

static void set_removed(struct cqs_device *device, bool removed)
{
	lockdep_assert_held(&devices_lock);
	mutex_lock(&cqs_registry_lock);
	if (removed)
		cqs_roster_release_unconfirmed(device);
	WRITE_ONCE(device->is_leaving, removed);
	device->removed = removed;
	mutex_unlock(&cqs_registry_lock);
}

static int add_device(struct ib_device *ib)
{
	struct cqs_device *device;

	mutex_lock(&devices_lock);
	device = record_for(ib);
	if (device) {
		set_removed(device, false);
		atomic_set(&device->removal_is_logged, false);
		take_name(device);
		if (is_wanted(device))
			start_following(device);
		log_device(device, CQS_EVENT_DEVICE_ADDED);
	}
	mutex_unlock(&devices_lock);
	/* The core would fail the whole device for -ENOMEM. */
	if (!device) {
		dev_warn(&ib->dev, "cqscope has no memory to watch this device\n");
		return -EOPNOTSUPP;
	}
	INIT_IB_EVENT_HANDLER(&device->event_handler, ib, cqs_async_device_event);
	ib_register_event_handler(&device->event_handler);
	ib_set_client_data(ib, &client, device);
	return 0;
}

static void remove_device(struct ib_device *ib, void *data)
{
	struct cqs_device *device = data;

	ib_unregister_event_handler(&device->event_handler);
	/* Before it counts as removed, since its record can be freed from then on. */
	cqs_survey_cancel(device);
	mutex_lock(&devices_lock);
	cqs_device_log_removal(device);
	cqs_events_unfollow(ib);
	set_removed(device, true);
	mutex_unlock(&devices_lock);
	mod_delayed_work(system_long_wq, &review_work, 0);
}

static void rename_device(struct ib_device *ib, void *data)
{
	struct cqs_device *device = data;
	struct cqs_watch_set *set;

	mutex_lock(&devices_lock);
	list_for_each_entry(set, &sets, node) {
		int i = index_of(set, device->raw_name);

		if (i >= 0)
			strscpy(set->names[i], dev_name(&ib->dev), sizeof(set->names[i]));
	}
	log_device(device, CQS_EVENT_DEVICE_RENAMED);
	take_name(device);
	mutex_unlock(&devices_lock);
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
	.rename = rename_device,
	.no_kverbs_req = true, /* some adapters serve only programs */
};

void cqs_watch_set_init(struct cqs_watch_set *set)
{
	memset(set, 0, sizeof(*set));
	INIT_LIST_HEAD(&set->node);
}

static bool exists(const char *name)
{
	const struct cqs_device *device;

	lockdep_assert_held(&devices_lock);
	list_for_each_entry(device, &devices, node) {
		if (!device->removed && !strcmp(device->raw_name, name))
			return true;
	}
	return false;
}

/* A deleted device keeps its place, in case it comes back, until another needs it. */
static char *free_place(struct cqs_watch_set *set)
{
	if (set->nr_names < CQS_MAX_WATCHED_NAMES)
		return set->names[set->nr_names++];
	for (unsigned int i = 0; i < set->nr_names; i++) {
		if (!exists(set->names[i]))
			return set->names[i];
	}
	return NULL;
}

static int widen(struct cqs_watch_set *set, const struct cqs_watch_set *more)
{
	const struct cqs_device *device;
	unsigned int nr_needed = 0;

	for (unsigned int i = 0; i < more->nr_names; i++) {
		if (!exists(more->names[i]))
			return -ENODEV;
	}
	list_for_each_entry(device, &devices, node) {
		nr_needed += !device->removed && (index_of(set, device->raw_name) >= 0 ||
						  index_of(more, device->raw_name) >= 0);
	}
	if (nr_needed > CQS_MAX_WATCHED_NAMES)
		return -E2BIG;
	for (unsigned int i = 0; i < more->nr_names; i++) {
		char *place = index_of(set, more->names[i]) < 0 ? free_place(set) : NULL;

		if (place)
			strscpy(place, more->names[i], IB_DEVICE_NAME_MAX);
	}
	set->all |= more->all;
	return 0;
}

/* Adds @more to @set, and returns when those QPs are followed. After -EINTR they soon will be. */
int cqs_watch_start(struct cqs_watch_set *set, const struct cqs_watch_set *more)
{
	int err;

	if (mutex_lock_killable(&devices_lock))
		return -EINTR;
	err = cqs_chains_prepare_posts() ?: cqs_events_start(&events_client) ?: widen(set, more);
	if (!err)
		list_move_tail(&set->node, &sets);
	reconcile();
	mutex_unlock(&devices_lock);
	return err ?: cqs_survey_await_adoption();
}

/* Withdraws @set, whatever it returns; see reconcile(). */
int cqs_watch_stop(struct cqs_watch_set *set)
{
	int err;

	mutex_lock(&devices_lock);
	list_del(&set->node);
	cqs_watch_set_init(set);
	err = reconcile();
	mutex_unlock(&devices_lock);
	return err;
}

void cqs_watch_reset(void)
{
	mutex_lock(&cqs_registry_lock);
	cqs_registry_reset();
	cqs_incident_log_clear();
	cqs_accounts_reset();
	cqs_cqs_reset();
	cqs_keys_reset();
	cqs_user_qps_reset();
	mutex_unlock(&cqs_registry_lock);
	cqs_events_reset();
}

void cqs_watch_each_device(void (*visit)(void *context, const char *name, const char *driver,
					 bool is_watched),
			   void *context)
{
	const struct cqs_device *device;

	mutex_lock(&cqs_registry_lock);
	list_for_each_entry(device, &devices, node) {
		if (!device->removed)
			visit(context, device->name, device->quirks->driver, device->following);
	}
	mutex_unlock(&cqs_registry_lock);
}

int cqs_watch_init(void)
{
	int err = cqs_incident_log_init() ?: ib_register_client(&client);

	if (!err)
		cqs_events_init();
	return err;
}

/* Call when every set is withdrawn. */
void cqs_watch_exit(void)
{
	WRITE_ONCE(is_exiting, true);
	ib_unregister_client(&client);
	while (reconcile_and_free()) {
		pr_warn_once("another module has hooked on top of cqscope: waiting for it to go\n");
		msleep(500);
	}
	cancel_delayed_work_sync(&review_work);
	cqs_incident_exit();
	cqs_seconds_exit();
	cqs_watch_reset();
	cqs_events_exit();
	mutex_lock(&cqs_registry_lock);
	cqs_accounts_exit();
	cqs_keys_exit();
	mutex_unlock(&cqs_registry_lock);
}
