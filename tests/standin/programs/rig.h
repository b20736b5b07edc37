/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs on the stand-in share. A verb that fails unexpectedly aborts the program. */
#ifndef CQS_STANDIN_RIG_H
#define CQS_STANDIN_RIG_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "standin.h"

#define BUFFER_SIZE 8192
#define ALL_ACCESS                                                                   \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | \
	 IBV_ACCESS_REMOTE_ATOMIC)

#ifndef noinline
#define noinline __attribute__((__noinline__))
#endif

#define must(condition)                                                                         \
	({                                                                                      \
		__auto_type result_ = (condition);                                              \
		if (!result_) {                                                                 \
			fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                                \
		}                                                                               \
		result_;                                                                        \
	})

struct rig {
	struct standin *standin;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_cq_ex *cq_ex; /* if set, it is @cq */
	struct ibv_ah *ah;
	struct ibv_mr *mr; /* of BUFFER_SIZE */
};

/* With zeroes, an RC QP of 64 sends and 64 receives. */
struct shape {
	enum ibv_qp_type type;
	unsigned int depth;
	bool has_builders;
	bool is_vendors; /* made by a call of the provider's own */
	bool signals_all;
	struct ibv_srq *srq;
};

struct pair {
	struct ibv_qp *near, *far;
};

/* A program is a set of scenes, of which its first argument chooses one. */
struct scene {
	const char *name;
	void (*play)(char **args);
};

#define SCENE(name)                                                                         \
	static void scene_##name(char **args);                                              \
	static const struct scene entry_##name                                              \
		__attribute__((__used__, __section__("scenes"))) = { #name, scene_##name }; \
	static void scene_##name(char **args)

int play(char **args);

/* The device standin0 or standin1. */
struct standin *load_standin(int number);
struct rig *rig_open(int number);
struct rig *rig_of(struct standin *standin, struct ibv_context *context);
void rig_new_cq(struct rig *rig, int size);
void rig_extend_cq(struct rig *rig, uint64_t wc_flags);
void rig_close(struct rig *rig);

struct ibv_qp *try_qp(const struct rig *rig, struct shape shape);
int move_qp(struct ibv_qp *qp, enum ibv_qp_state state, uint32_t peer);
void connect_qp(struct ibv_qp *qp, uint32_t peer);
struct pair new_pair(const struct rig *rig, struct shape shape);
void destroy_pair(struct pair pair);

struct ibv_sge part_of(const struct ibv_mr *mr, uint32_t offset, uint32_t length);
/* A signalled request from @pair's near QP, aimed at the second half of the rig's buffer. */
struct ibv_send_wr request(const struct rig *rig, struct pair pair, enum ibv_wr_opcode opcode,
			   struct ibv_sge *sge);
void post(struct ibv_qp *qp, struct ibv_send_wr wr);
void post_receive(struct ibv_qp *qp, struct ibv_sge sge);

/* Polls until the CQ is empty, and returns how many completions there were. */
int drain(const struct rig *rig);
/* So many times: a receive, a send of 100 bytes, and both completions. */
void exchange(const struct rig *rig, struct pair pair, int times);
/* Prints "ready" and its pid, and polls until it is killed. */
__attribute__((__noreturn__)) void hang(const struct rig *rig);

#endif
