/* SPDX-License-Identifier: GPL-2.0 */
/* CO-RE relocations: the instructions that a BPF loader fits to the types of the running kernel. */
#ifndef CQS_CORE_H
#define CQS_CORE_H

#include "objdiff/btf.h"

/* Gives each section its relocations, and makes each a part of its instruction's shape. */
void cqs_core_attach(struct cqs_object *object, const struct cqs_btf *btf);

#endif
