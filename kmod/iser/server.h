/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_SERVER_H
#define CQS_SERVER_H

#include <linux/socket.h>

#include "iser/target.h"

struct cqs_server;

struct cqs_server_params {
	struct sockaddr_storage address; /* with port 0, any free port */
	struct cqs_target_config target; /* all but the portal, the unit and the disk */
	u64 size;
	u32 max_connections;
	struct cqs_fault_plan faults; /* unless the target's are set */

	/* A load's, or NULL. Then only this address may connect, and a failure is the load's. */
	struct cqs_verdict *verdict;
};

struct cqs_server_status {
	struct sockaddr_storage address;
	bool done; /* its device has gone */
	u32 connections;
	u64 accepted;
	u64 failures;
	char message[CQS_MESSAGE_LEN]; /* of the last failure */
};

int cqs_server_start(const struct cqs_server_params *params, struct cqs_server **server);
struct cqs_ram *cqs_server_disk(struct cqs_server *server);
void cqs_server_read(struct cqs_server *server, struct cqs_server_status *status);
void cqs_server_expect_end(struct cqs_server *server);
void cqs_server_free(struct cqs_server *server);

#endif
