/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_CONTROL_H
#define CQS_CONTROL_H

#include "watch/watch.h"

struct cqs_load;
struct cqs_profile;
struct cqs_server;

/* What a netlink socket has started. All of it ends with the socket. */
struct cqs_client {
	struct list_head node;
	const struct sock *socket;
	u32 portid;
	struct mutex lock; /* protects the rest */
	struct cqs_watch_set watch;
	struct cqs_load *load;
	struct cqs_server *server;
	struct cqs_profile *profile;
};

/* The watch that no socket owns. */
extern struct cqs_watch_set cqs_lasting_watch;

void cqs_clients_init(void);
void cqs_clients_exit(void);
struct cqs_client *cqs_client_lock(const struct sk_buff *request);
void cqs_client_unlock(struct cqs_client *client);

int cqs_netlink_init(void);
void cqs_netlink_exit(void);

void cqs_debugfs_init(void);
void cqs_debugfs_exit(void);

#endif
