/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of each instruction set as it takes to find the addresses in code. Relocations are not
 * enough: the assembler fills in a call within a section itself, and that changes when code moves.
 */
#ifndef CQS_ARCH_H
#define CQS_ARCH_H

#include "objdiff/object.h"

struct cqs_arch {
	const char *name;
	u16 machine;
	const char *disassemblers[4];
	const char *comment; /* how these begin a remark */
	/* Classifies a relocation, and takes any addend out of the section's bytes. */
	void (*relocate)(struct cqs_section *section, struct cqs_ref *ref);
	/* Appends to the section's instructions, and to what it has found. */
	void (*decode)(struct cqs_section *section, u64 start, u64 end);
};

extern const struct cqs_arch cqs_x86_64, cqs_arm64, cqs_bpf;

#endif
