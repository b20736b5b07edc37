/* SPDX-License-Identifier: GPL-2.0 */
/* One side of an iSER connection on the fake device. The test is the other side, and the wire. */
#ifndef CQS_TEST_PEER_H
#define CQS_TEST_PEER_H

#include "iser/initiator.h"
#include "iser/target.h"
#include "rig.h"

#define TARGET_NAME "iqn.2026-12.invalid.cqscope:kunit"
#define DISK_SIZE SZ_256K
#define NO_TIMEOUT (3600 * NSEC_PER_SEC)

/* As a data segment's length, more than kmalloc() gives. */
#define TOO_LARGE SZ_8M

/* The memory of the initiator that the test plays. */
#define PEER_STAG 0x1200
#define PEER_ADDRESS 0x70000000

struct peer {
	struct kunit *test;
	struct cqs_conn *conn;
	struct cqs_verdict verdict;
	struct cqs_login login;
	struct cqs_pdu *pdu; /* the next to send */
	struct cqs_pdu *heard; /* the last to come */
	struct fake_request request; /* which brought it */
	u32 cmd_sn;

	struct cqs_target *target;
	struct cqs_target_config config;
	u8 *memory;
	bool ended;

	struct cqs_initiator *initiator;
	struct cqs_load_params params;
};

/* peer.c */
int peer_begin_case(struct kunit *test);
void peer_attach(struct peer *peer, struct cqs_conn *conn);
void peer_connect(struct peer *peer, struct ib_qp_init_attr *attr);
void peer_close(struct peer *peer);
void peer_settle(struct peer *peer);
void peer_write(struct peer *peer, u32 len, u32 invalidated_key);
void peer_send_bytes(struct peer *peer, u32 len);
void peer_send(struct peer *peer);
const struct cqs_pdu *peer_listen(struct peer *peer);
const struct cqs_pdu *peer_hear(struct peer *peer, u8 opcode);
void peer_set_text(struct peer *peer, const char *text, u32 len);
const char *peer_errors(struct peer *peer);
const char *peer_verdict(struct peer *peer);
u32 peer_error_chain(struct peer *peer);

#define EXPECT_ERRORS(peer, text) KUNIT_EXPECT_STREQ((peer)->test, peer_errors(peer), text)

/* @branch was taken once and no other; the connection is over, and the verdict holds @words. */
#define EXPECT_FATAL(peer, branch, words)                              \
	do {                                                           \
		struct peer *__peer = (peer);                          \
                                                                       \
		EXPECT_ERRORS(__peer, branch " 1");                    \
		EXPECT_HAS(__peer->test, peer_verdict(__peer), words); \
		KUNIT_EXPECT_TRUE(__peer->test, __peer->conn->halted); \
	} while (0)

/* peer_of_target.c. Change peer->config before the first two. */
int target_open(struct peer *peer);
void target_start(struct peer *peer);
enum cqs_login_step target_log_in(struct peer *peer, const char *name);
struct peer *with_target(struct kunit *test);
struct cqs_pdu *target_request(struct peer *peer, u8 opcode);
struct cqs_pdu *target_command(struct peer *peer, bool is_write, u64 lba, u32 len);

/* peer_of_initiator.c. Change peer->params before the first two. */
int initiator_open(struct peer *peer);
void initiator_start(struct peer *peer);
void initiator_answer_login(struct peer *peer, const char *name);
void initiator_answer_probes(struct peer *peer);
void initiator_run(struct peer *peer, u64 ios);
struct peer *with_initiator(struct kunit *test, u64 ios);
struct cqs_task *initiator_task(struct peer *peer);
struct cqs_pdu *initiator_reply(struct peer *peer, u8 opcode);
struct cqs_pdu *initiator_response(struct peer *peer);

#endif
