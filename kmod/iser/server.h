/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CQS_SERVER_H
#define CQS_SERVER_H

#include <linux/socket.h>

#include "iser/target.h"
#include "lib/budget.h"

struct cqs_server;

struct cqs_server_params {
	struct sockaddr_storage address; /* with port 0, any free port */
	struct cqs_target_config target; /* all but the portal, the unit and the disk */
	u64 size;
	u32 max_connections;
	struct cqs_fault_plan faults; /* unless the target's are set */

	/* These are set for the private target of a load. */
	struct cqs_verdict *verdict; /* gets each failure */
	struct cqs_reservation *memory; /* gets all that it can need, at the start */
	struct sockaddr_storage only_peer;
};

struct cqs_server_status {
	struct sockaddr_storage address;
	bool done; /* its device has gone */
	u32 connections;
	u64 accepted;
	u64 failures;
	char message[CQS_MESSAGE_LEN]; /* of the last failure */
};

int cqs_server_start(const struct cqs_server_params *params, struct cqs_server **server,
		     char refusal[CQS_REFUSAL_LEN]);
struct cqs_ram *cqs_server_disk(struct cqs_server *server);
const struct sockaddr_storage *cqs_server_address(const struct cqs_server *server);
int cqs_server_read(struct cqs_server *server, struct cqs_server_status *status);
void cqs_server_expect_end(struct cqs_server *server);
void cqs_server_end(struct cqs_server *server);
void cqs_server_free(struct cqs_server *server);

#endif
