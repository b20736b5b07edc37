/* SPDX-License-Identifier: GPL-2.0 */
/* Why the kernel refused the module. */
#ifndef CQS_REFUSAL_H
#define CQS_REFUSAL_H

#include "util/base.h"

#define CQS_HOW_TO_NAME_A_STACK                                                        \
	"for a vendor's stack, name the folder with its headers and Module.symvers:\n" \
	"make install RDMA_DIR=/usr/src/ofa_kernel/default"

struct cqs_refusal {
	int error;
	const char *log; /* what the kernel logged meanwhile, a message on each line */
	const char *file;
	const char *built_for; /* NULL if the file does not say */
	const char *running;
	const char *signer; /* NULL if it is unsigned */
	const char *stack; /* the file of ib_core; NULL if there is none */
	bool is_privileged;
	bool is_sealed;
	bool is_locked_down;
	bool has_secure_boot;
};

/* The cause and, on further lines, the way out. */
char *cqs_refusal_explain(const struct cqs_refusal *refusal);

#endif
