// SPDX-License-Identifier: GPL-2.0
/* Ties jobs and wishes to the socket that asked for them, so that even SIGKILL ends them. */
#include <linux/netlink.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "control/control.h"
#include "iser/load.h"
#include "iser/server.h"
#include "profile/profile.h"

struct cqs_wish cqs_lasting_wish;

/* Held by the operations on a client, which can take seconds. */
static DEFINE_MUTEX(clients_lock);
/* Held only briefly: every generic netlink socket on the machine takes it to close. */
static DEFINE_SPINLOCK(list_lock);
static LIST_HEAD(clients);

static struct cqs_client *find(u32 portid)
{
	struct cqs_client *client;

	list_for_each_entry(client, &clients, node) {
		if (client->portid == portid)
			return client;
	}
	return NULL;
}

/* Returns the socket's client with the lock held, or NULL without it if there is no memory. */
struct cqs_client *cqs_client_lock(u32 portid)
{
	struct cqs_client *client;

	mutex_lock(&clients_lock);
	spin_lock(&list_lock);
	client = find(portid);
	spin_unlock(&list_lock);
	if (client)
		return client;

	client = kzalloc(sizeof(*client), GFP_KERNEL);
	if (!client) {
		mutex_unlock(&clients_lock);
		return NULL;
	}
	client->portid = portid;
	cqs_wish_init(&client->wish);
	spin_lock(&list_lock);
	list_add(&client->node, &clients);
	spin_unlock(&list_lock);
	return client;
}

void cqs_client_unlock(void)
{
	mutex_unlock(&clients_lock);
}

static void dismiss(struct cqs_client *client)
{
	if (client->load)
		cqs_load_free(client->load);
	if (client->server)
		cqs_server_free(client->server);
	if (client->profile)
		cqs_profile_free(client->profile);
	cqs_watch_stop(&client->wish);
	kfree(client);
}

/* Runs in the closing task, so a command's jobs are gone by the time it can be waited for. */
static int socket_closed(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *socket = data;
	struct cqs_client *client;

	if (event != NETLINK_URELEASE || socket->protocol != NETLINK_GENERIC ||
	    !net_eq(socket->net, &init_net))
		return NOTIFY_DONE;

	/* No operation is using the client, since each holds its socket open. */
	spin_lock(&list_lock);
	client = find(socket->portid);
	if (client)
		list_del(&client->node);
	spin_unlock(&list_lock);
	if (client)
		dismiss(client);
	return NOTIFY_OK;
}

static struct notifier_block socket_notifier = { .notifier_call = socket_closed };

void cqs_clients_init(void)
{
	cqs_wish_init(&cqs_lasting_wish);
	netlink_register_notifier(&socket_notifier);
}

/* Call when no request can arrive. */
void cqs_clients_exit(void)
{
	struct cqs_client *client, *next;

	netlink_unregister_notifier(&socket_notifier);
	list_for_each_entry_safe(client, next, &clients, node)
		dismiss(client);
	cqs_watch_stop(&cqs_lasting_wish);
}
