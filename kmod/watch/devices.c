// SPDX-License-Identifier: GPL-2.0
/* Knows the RDMA devices and who wants them watched, and hooks or unhooks each to match. */
#include <linux/delay.h>
#include <linux/slab.h>

#include "callchain/capture.h"
#include "events/events.h"
#include "watch/qp.h"

DEFINE_HASHTABLE(cqs_devices, CQS_DEVICE_HASH_BITS);

/* Protects the lists, every wish on one, and changes to cqs_devices. Outside the registry's lock. */
static DEFINE_MUTEX(devices_lock);
static LIST_HEAD(devices);
static LIST_HEAD(wishes);

static struct ib_client client;
static const struct cqs_events_client events_client;

static int index_of(const struct cqs_wish *wish, const char *name)
{
	for (unsigned int i = 0; i < wish->nr_names; i++) {
		if (!strcmp(wish->names[i], name))
			return i;
	}
	return -1;
}

static bool is_wanted(const struct cqs_device *device)
{
	const struct cqs_wish *wish;

	/* Clients that are older than we are flush their QPs after our remove(): see them out. */
	if (device->removed && !READ_ONCE(device->nr_followed))
		return false;
	list_for_each_entry(wish, &wishes, node) {
		if (wish->all || index_of(wish, device->raw_name) >= 0)
			return true;
	}
	return false;
}

static void start_following(struct cqs_device *device)
{
	if (!device->hooked)
		cqs_hooks_install(device);
	device->hooked = true;
	if (cqs_events_follow(device->ib, NULL))
		dev_warn(&device->ib->dev, "cqscope has no memory for this device's events\n");
	cqs_registry_begin(device);
	cqs_adopt_all(device);
	cqs_registry_adopted(device);
}

static void free_device(struct cqs_device *device)
{
	list_del(&device->node);
	hash_del_rcu(&device->hash);
	put_device(&device->ib->dev);
	kfree_rcu(device, rcu);
}

static void review(struct work_struct *work);
static DECLARE_DELAYED_WORK(review_work, review);

/* Returns -EBUSY if some hooks had to stay for now. They pass everything through. */
static int reconcile(void)
{
	struct cqs_device *device, *next;
	bool unhooked = false;
	int err = 0;

	list_for_each_entry(device, &devices, node) {
		if (is_wanted(device)) {
			if (!device->following)
				start_following(device);
		} else if (device->hooked) {
			cqs_registry_end(device);
			cqs_events_unfollow(device->ib);
			device->hooked = !cqs_hooks_remove(device);
			unhooked |= !device->hooked;
			err = device->hooked ? -EBUSY : err;
		}
	}
	if (unhooked)
		cqs_hooks_wait();
	list_for_each_entry_safe(device, next, &devices, node) {
		if (device->removed && !device->hooked)
			free_device(device);
	}
	if (err)
		queue_delayed_work(system_long_wq, &review_work, HZ);
	return err;
}

static void review(struct work_struct *work)
{
	mutex_lock(&devices_lock);
	reconcile();
	mutex_unlock(&devices_lock);
}

/* For those who cannot wait for an unhooking, or are in a hook. */
void cqs_devices_review(void)
{
	mod_delayed_work(system_long_wq, &review_work, 0);
}

static void take_name(struct cqs_device *device)
{
	strscpy(device->raw_name, dev_name(&device->ib->dev), sizeof(device->raw_name));
	cqs_registry_rename(device);
}

static void set_removed(struct cqs_device *device, bool removed)
{
	mutex_lock(&cqs_registry_lock);
	device->removed = removed;
	mutex_unlock(&cqs_registry_lock);
}

/* A device that changes its network namespace is removed and added again, perhaps still hooked. */
static struct cqs_device *record_for(struct ib_device *ib)
{
	struct cqs_device *device;

	list_for_each_entry(device, &devices, node) {
		if (device->ib == ib)
			return device;
	}
	device = kzalloc(sizeof(*device), GFP_KERNEL);
	if (!device)
		return NULL;
	get_device(&ib->dev);
	device->ib = ib;
	list_add_tail(&device->node, &devices);
	hash_add_rcu(cqs_devices, &device->hash, (unsigned long)ib);
	return device;
}

static int add_device(struct ib_device *ib)
{
	struct cqs_device *device;

	mutex_lock(&devices_lock);
	device = record_for(ib);
	if (device) {
		set_removed(device, false);
		take_name(device);
		if (is_wanted(device) && !device->following)
			start_following(device);
	}
	mutex_unlock(&devices_lock);
	/* The core would fail the whole device for -ENOMEM. */
	if (!device) {
		dev_warn(&ib->dev, "cqscope has no memory to watch this device\n");
		return -EOPNOTSUPP;
	}
	INIT_IB_EVENT_HANDLER(&device->event_handler, ib, cqs_events_device);
	ib_register_event_handler(&device->event_handler);
	ib_set_client_data(ib, &client, device);
	return 0;
}

static void remove_device(struct ib_device *ib, void *data)
{
	struct cqs_device *device = data;

	ib_unregister_event_handler(&device->event_handler);
	mutex_lock(&devices_lock);
	set_removed(device, true);
	mutex_unlock(&devices_lock);
	cqs_devices_review();
}

static void rename_device(struct ib_device *ib, void *data)
{
	struct cqs_device *device = data;
	struct cqs_wish *wish;

	mutex_lock(&devices_lock);
	list_for_each_entry(wish, &wishes, node) {
		int i = index_of(wish, device->raw_name);

		if (i >= 0)
			strscpy(wish->names[i], dev_name(&ib->dev), sizeof(wish->names[i]));
	}
	take_name(device);
	mutex_unlock(&devices_lock);
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
	.rename = rename_device,
};

void cqs_wish_init(struct cqs_wish *wish)
{
	memset(wish, 0, sizeof(*wish));
	INIT_LIST_HEAD(&wish->node);
}

static bool exists(const char *name)
{
	const struct cqs_device *device;

	list_for_each_entry(device, &devices, node) {
		if (!device->removed && !strcmp(device->raw_name, name))
			return true;
	}
	return false;
}

static int widen(struct cqs_wish *wish, const struct cqs_wish *more)
{
	unsigned int nr_before = wish->nr_names;

	for (unsigned int i = 0; i < more->nr_names; i++) {
		if (!exists(more->names[i]))
			return -ENODEV;
	}
	for (unsigned int i = 0; i < more->nr_names; i++) {
		if (index_of(wish, more->names[i]) >= 0)
			continue;
		if (wish->nr_names == CQS_MAX_WATCHED_NAMES) {
			wish->nr_names = nr_before;
			return -E2BIG;
		}
		strscpy(wish->names[wish->nr_names++], more->names[i], IB_DEVICE_NAME_MAX);
	}
	wish->all |= more->all;
	return 0;
}

/* Adds @more to @wish, and returns when those QPs are followed. */
int cqs_watch_start(struct cqs_wish *wish, const struct cqs_wish *more)
{
	int err;

	mutex_lock(&devices_lock);
	err = cqs_chains_prepare_posts() ?: cqs_events_start(&events_client) ?: widen(wish, more);
	if (!err) {
		list_move_tail(&wish->node, &wishes);
		reconcile();
	}
	if (list_empty(&wishes))
		cqs_events_stop();
	mutex_unlock(&devices_lock);
	return err;
}

/* Withdraws @wish, whatever it returns; see reconcile(). */
int cqs_watch_stop(struct cqs_wish *wish)
{
	int err;

	mutex_lock(&devices_lock);
	list_del(&wish->node);
	cqs_wish_init(wish);
	err = reconcile();
	if (list_empty(&wishes))
		cqs_events_stop();
	mutex_unlock(&devices_lock);
	return err;
}

int cqs_watch_each_device(int (*visit)(void *context, const char *name, bool watched),
			  void *context)
{
	const struct cqs_device *device;
	int err = 0;

	mutex_lock(&devices_lock);
	list_for_each_entry(device, &devices, node) {
		if (!device->removed && !err)
			err = visit(context, device->name, device->following);
	}
	mutex_unlock(&devices_lock);
	return err;
}

int cqs_watch_init(void)
{
	return ib_register_client(&client);
}

/* Call when every wish is withdrawn. */
void cqs_watch_exit(void)
{
	ib_unregister_client(&client);
	mutex_lock(&devices_lock);
	while (reconcile()) {
		pr_warn_once("another module has hooked on top of cqscope: waiting for it to go\n");
		msleep(500);
	}
	mutex_unlock(&devices_lock);
	cancel_delayed_work_sync(&review_work);
	cqs_events_exit();
	cqs_incident_exit();
	cqs_registry_exit();
}
