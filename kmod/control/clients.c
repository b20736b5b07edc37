// SPDX-License-Identifier: GPL-2.0
/* Ties jobs and watches to the socket that asked for them, so that even SIGKILL ends them. */
#include <linux/netlink.h>
#include <linux/slab.h>
#include <net/sock.h>

#include "control/control.h"
#include "iser/load.h"
#include "iser/server.h"
#include "profile/profile.h"

struct cqs_watch_set cqs_lasting_watch;

/* Held only briefly: every generic netlink socket on the machine takes it to close. */
static DEFINE_SPINLOCK(list_lock);
static LIST_HEAD(clients);

/*
 * Not by port id: a closing socket gives that up before we hear of it, so two can have the same.
 * Its address stays its own until socket_closed() has returned.
 */
static struct cqs_client *find(const struct sock *socket)
{
	struct cqs_client *client;

	lockdep_assert_held(&list_lock);
	list_for_each_entry(client, &clients, node) {
		if (client->socket == socket)
			return client;
	}
	return NULL;
}

static struct cqs_client *find_or_add(const struct sk_buff *request)
{
	struct cqs_client *client, *new;

	spin_lock(&list_lock);
	client = find(NETLINK_CB(request).sk);
	spin_unlock(&list_lock);
	if (client)
		return client;

	new = kzalloc(sizeof(*new), GFP_KERNEL);
	if (!new)
		return NULL;
	new->socket = NETLINK_CB(request).sk;
	new->portid = NETLINK_CB(request).portid;
	mutex_init(&new->lock);
	cqs_watch_set_init(&new->watch);

	/* Another thread may have sent on the same socket. */
	spin_lock(&list_lock);
	client = find(new->socket);
	if (!client)
		list_add(&new->node, &clients);
	spin_unlock(&list_lock);
	if (!client)
		return new;
	kfree(new);
	return client;
}

/*
 * Returns the client that sent @request, locked against its own other operations only; or NULL if
 * there is no memory, or the caller was killed while it waited.
 */
struct cqs_client *cqs_client_lock(const struct sk_buff *request)
{
	struct cqs_client *client = find_or_add(request);

	return client && !mutex_lock_killable(&client->lock) ? client : NULL;
}

void cqs_client_unlock(struct cqs_client *client)
{
	mutex_unlock(&client->lock);
}

static void free_client(struct cqs_client *client)
{
	if (client->load)
		cqs_load_free(client->load);
	if (client->server)
		cqs_server_free(client->server);
	if (client->profile)
		cqs_profile_free(client->profile);
	cqs_watch_stop(&client->watch);
	kfree(client);
}

/* Runs in the closing task, so a command's jobs are gone by the time it can be waited for. */
static int socket_closed(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *notice = data;
	struct cqs_client *client, *next;
	LIST_HEAD(closed);

	if (event != NETLINK_URELEASE || notice->protocol != NETLINK_GENERIC)
		return NOTIFY_DONE;

	/* No operation is using a dead socket's client, since each holds its socket open. */
	spin_lock(&list_lock);
	list_for_each_entry_safe(client, next, &clients, node) {
		if (client->portid == notice->portid && sock_flag(client->socket, SOCK_DEAD))
			list_move(&client->node, &closed);
	}
	spin_unlock(&list_lock);
	list_for_each_entry_safe(client, next, &closed, node)
		free_client(client);
	return NOTIFY_OK;
}

static struct notifier_block socket_notifier = { .notifier_call = socket_closed };

void cqs_clients_init(void)
{
	cqs_watch_set_init(&cqs_lasting_watch);
	netlink_register_notifier(&socket_notifier);
}

/* Call when no request can arrive. */
void cqs_clients_exit(void)
{
	struct cqs_client *client, *next;

	netlink_unregister_notifier(&socket_notifier);
	list_for_each_entry_safe(client, next, &clients, node)
		free_client(client);
	cqs_watch_stop(&cqs_lasting_watch);
}
